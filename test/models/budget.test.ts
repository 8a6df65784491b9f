import { expect, test } from "vitest";
import { z } from "zod";
import { costOf, findPrice } from "../../src/models/prices.ts";
import { startModelServer } from "../support/model-server.ts";
import { askForText, withModels } from "./support.ts";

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

test("an unknown price gives no cost and one warning", async () => {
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
