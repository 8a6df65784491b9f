import { expect, test } from "vitest";
import { z } from "zod";
import { chooseModel } from "../../src/models/choice.ts";
import { registerModel } from "../../src/models/custom.ts";
import { resolveEndpoint } from "../../src/models/endpoint.ts";
import { costOf, findPrice } from "../../src/models/prices.ts";
import { loadSettings } from "../../src/settings.ts";
import { tempFolder } from "../support/folders.ts";
import { startModelServer } from "../support/model-server.ts";
import { anthropic, askForText, KEY, startProvider, withModels } from "./support.ts";

const times = (count, call) => Promise.allSettled(Array.from({ length: count }, (_, index) => call(`call-${index}`)));

test.each([
  ["tokens", { tokens: 60_000 }],
  ["cost", { cost_usd: 0.2 }],
])("parallel calls never pass the cap on %s, even if every byte is a token", async (cap, budget) => {
  const server = await startModelServer([{ text: "x".repeat(100_000), delayMs: 5 }], {
    countTokens: Buffer.byteLength,
  });
  const schema = z.object({ answer: z.string().describe("答案".repeat(100)) });
  const prompt = "这是一个很长的问题😀".repeat(100);
  const run = await withModels(
    { ...server.env, CONDUCTOR_MODEL_PRICE: "2,10" },
    (models, handle) => times(20, (key) => models.object(handle, key, { prompt, schema })).then(() => null),
    budget,
  );
  const cost = server.completed.reduce(
    (sum, { usage }) => sum + usage.prompt_tokens * 2 + usage.completion_tokens * 10,
    0,
  );
  const share = cap === "cost" ? cost / 1e6 / budget.cost_usd : server.tokensServed() / budget.tokens;
  expect(share).toBeLessThanOrEqual(1);
  expect(share).toBeGreaterThan(0.85);
  expect(run.stoppedBy).toBe(cap);
  expect(run.usage.input_tokens + run.usage.output_tokens).toBe(server.tokensServed());
});

test("the output limit shrinks to what is left, and a larger budget asks again", async () => {
  const server = await startModelServer(["word ".repeat(3000)]);
  const run = await withModels(server.env, askForText, { tokens: 2000 });
  expect(server.tokensServed()).toBeLessThanOrEqual(2000);
  expect(run).toMatchObject({ stoppedBy: "tokens", output: { truncated: true } });
  expect((await run.resume({ budget: { tokens: 50_000 } })).output.truncated).toBeUndefined();
});

const HELLO = [{ type: "text", text: "Hello there" }];

test("the cost cap stops a hosted model that has no known price", async () => {
  const reply = anthropic.reply(HELLO, "end_turn", { input_tokens: 100, output_tokens: 1000 });
  const server = await startProvider("anthropic:claude-unheard-of-9", reply);
  const askOften = (models, run) => times(40, (key) => askForText(models, run.child(key))).then(() => null);
  const run = await withModels(server.env, askOften, { cost_usd: 0.2 });
  expect(run.stoppedBy).toBe("cost");
  expect(run.usage.cost_usd).toBeCloseTo((server.requests.length * (100 * 4 + 1000 * 20)) / 1e6);
  expect(run.warnings).toMatchObject([{ text: expect.stringContaining("counted at $4 and $20") }]);
});

const registered = (provider, modelId) => registerModel({ provider, modelId } as never);

test.each([
  ["compatible:llama-3.3-70b-versatile", "https://api.groq.com/openai/v1", KEY, 0.79],
  ["compatible:meta-llama/llama-3.3-70b-instruct:free", "https://openrouter.ai/api/v1", KEY, 0],
  ["compatible:unheard-of", "https://models.example/v1", KEY, 50],
  ["compatible:unheard-of", "https://models.example/v1", undefined, undefined],
  ["compatible:gpt-4o", "http://127.0.0.1:8080/v1", KEY, undefined],
  [registered("anthropic.messages", "claude-sonnet-5-5"), undefined, undefined, 10],
  [registered("google.generative-ai", "unheard-of"), undefined, undefined, 20],
  [registered("in-house", "gpt-4o"), undefined, undefined, undefined],
])("the price of %s at %s, with the key %s", (model, CONDUCTOR_MODEL_URL, CONDUCTOR_MODEL_KEY, output) => {
  const env = { CONDUCTOR_HOME: tempFolder(), CONDUCTOR_MODEL: model, CONDUCTOR_MODEL_URL, CONDUCTOR_MODEL_KEY };
  const settings = loadSettings(env);
  expect(resolveEndpoint(chooseModel(settings), "main", settings).price?.output).toBe(output);
});

test.each([
  { input_tokens: -5000, output_tokens: -5000 },
  { input_tokens: 9000, cache_creation_input_tokens: -8999, output_tokens: 0.5 },
  { input_tokens: 1e30, output_tokens: 1e30 },
])("impossible usage is counted as if none was reported: %j", async (usage) => {
  const usageOf = async (reported) => {
    const { env } = await startProvider("anthropic:claude-sonnet-5-5", anthropic.reply(HELLO, "end_turn", reported));
    return (await withModels(env, askForText)).usage;
  };
  const estimated = await usageOf({ input_tokens: 0, output_tokens: 0 });
  expect(estimated.cost_usd).toBeGreaterThan(0);
  expect(await usageOf(usage)).toEqual(estimated);
});

test("a server of one's own has no cost, and one warning", async () => {
  const server = await startModelServer(["Hi"]);
  const run = await withModels(server.env, (models, handle) =>
    times(3, (key) => askForText(models, handle.child(key))),
  );
  expect(run.usage).toMatchObject({ model_calls: 3, cost_usd: null });
  expect(run.warnings).toMatchObject([{ text: expect.stringContaining("CONDUCTOR_MODEL_PRICE") }]);
});

test("prices follow long prompts, rerouted ids and the published list", () => {
  expect(costOf(findPrice("anthropic:claude-haiku-5-5"), { input: 200_000, output: 0 })).toBeCloseTo(0.1);
  expect(findPrice("google:gemini-2.5-pro")).toBe(findPrice("google:gemini-3.8-flash"));
  expect(findPrice("openai:gpt-4o")).toMatchObject({ input: 2.5, output: 10 });
  expect(findPrice("anthropic:not-a-model")).toBeUndefined();
});

test("runs share the limit on calls in flight", async () => {
  let [inFlight, most] = [0, 0];
  const server = await startModelServer(async () => {
    most = Math.max(most, ++inFlight);
    await new Promise((resolve) => setTimeout(resolve, 60));
    inFlight--;
    return "Hi";
  });
  const env = { ...server.env, CONDUCTOR_MODEL_CONCURRENCY: "2" };
  await times(2, () => withModels(env, (models, run) => times(4, (key) => askForText(models, run.child(key)))));
  expect(server.completed).toHaveLength(8);
  expect(most).toBeLessThanOrEqual(2);
});

test("one run's rate limit holds back the others, which still stop at their time cap", async () => {
  const server = await startModelServer([{ status: 429, headers: { "retry-after": "60" } }]);
  const first = await withModels(server.env, askForText, { seconds: 1.5 });
  const second = await withModels(server.env, askForText, { seconds: 0.2 });
  expect([first.stoppedBy, second.stoppedBy]).toEqual(["time", "time"]);
  expect(server.requests).toHaveLength(1);
});

test("a limit on requests a minute spaces the calls out", async () => {
  const server = await startModelServer(["Hi"]);
  const started = Date.now();
  const env = { ...server.env, CONDUCTOR_MODEL_RPM: "300" };
  await withModels(env, (models, run) => times(3, (key) => askForText(models, run.child(key))));
  expect(Date.now() - started).toBeGreaterThanOrEqual(400);
});
