import { describe, expect, test, vi } from "vitest";
import { z } from "zod";
import { modelRunner } from "../../src/agents/runner.ts";
import { chooseModel } from "../../src/models/choice.ts";
import { resolveEndpoint } from "../../src/models/endpoint.ts";
import { portableSchemaOf } from "../../src/models/schema.ts";
import { toCallOptions } from "../../src/models/wire.ts";
import { Recipe } from "../../src/workspace/recipe/schema.ts";
import { startModelServer } from "../support/model-server.ts";
import { STRICT_PROVIDERS, startStrict } from "./strict-providers.ts";
import { askForText, gemini, openai, startProvider, withModels } from "./support.ts";

const waits = vi.hoisted((): number[] => []);
vi.mock("node:timers/promises", async (original) => ({
  ...(await original()),
  setTimeout: async (ms) => void waits.push(ms),
}));

const opening = [{ role: "user", content: "Go on." }];
const turnWith = (schema, messages = opening) => {
  const tools = [{ name: "give", description: "Takes it.", schema }];
  return (models, run) => models.turn(run, "1", { messages, tools });
};
const chatReply = (content) => [200, { choices: [{ message: { content }, finish_reason: "stop" }] }];

describe.each(Object.entries(STRICT_PROVIDERS))("%s", (_, provider) => {
  const Awkward = z.object({
    site: z.url(),
    code: z
      .string()
      .regex(/^(?!x)\w+$/)
      .regex(/\d/),
    notes: z.array(z.object({ text: z.string().max(2000) })).max(3),
    both: z.intersection(z.object({ a: z.int() }), z.object({ b: z.int() })),
    recipe: Recipe,
  });
  const input = {
    site: "https://example.com",
    code: "a1",
    notes: [],
    both: { a: 1, b: 2 },
    recipe: { test: { command: "make", format: "tap" }, env: [{ name: "MODE", value: "test" }] },
  };

  test("takes an awkward schema, is told its limits, and can fill a record", async () => {
    const answer = (number) =>
      number === 1 ? { calls: [{ id: "c1", name: "give", input }] } : { text: JSON.stringify(input) };
    const { env, refusals, bodies } = await startStrict(provider, answer);
    const { output } = await withModels(env, async (models, run) => [
      Awkward.parse((await turnWith(Awkward)(models, run)).value.toolCalls[0].input),
      (await models.object(run, "2", { prompt: "Go on.", schema: Awkward })).value,
    ]);
    expect(refusals).toEqual([]);
    expect(output.map(({ recipe }) => recipe.env)).toEqual([{ MODE: "test" }, { MODE: "test" }]);
    expect(JSON.stringify(bodies[0])).toMatch(/Format: uri.*\(\?!x\).*At most 2000 characters/);
    expect(JSON.stringify(bodies[0])).toContain("At most 3 items");
  });

  test("goes on with a conversation that had to be shortened", async () => {
    const { env, refusals, bodies } = await startStrict(provider, (number) => ({
      calls: [{ id: `c${number}`, name: number < 8 ? "page" : "finish", input: { number } }],
    }));
    const input = z.object({ number: z.int() });
    const page = { name: "page", description: "A page.", input, execute: async () => "Many words. ".repeat(700) };
    const agent = { key: "a", prompt: { agent: "a/b", text: "Read." }, task: "Read.", tools: [page], result: input };
    const run = await withModels({ ...env, CONDUCTOR_MODEL_CONTEXT: "16000" }, (models, handle) =>
      modelRunner(models, {}).run(handle, agent),
    );
    expect(refusals).toEqual([]);
    expect(run.output).toEqual({ ok: true, value: { number: 8 } });
    expect(JSON.stringify(bodies.at(-1))).toContain("removed to save room");
  });
});

test.each([
  ["google", {}, false],
  ["anthropic", {}, false],
  ["openai", {}, false],
  ["openai", { CONDUCTOR_MODEL_URL: "http://127.0.0.1:1/v1" }, true],
  ["ollama:small", {}, true],
])("%s with %o gets a reply's schema in the prompt too: %s", (model, settings, isRepeated) => {
  const endpoint = resolveEndpoint(chooseModel(settings, model), "main", settings);
  const format = { name: "reply", schema: portableSchemaOf(z.object({ city: z.string() })) };
  const sent = (dialect) => toCallOptions({ ...endpoint, dialect }, { messages: opening, format }, 100);
  expect(sent(endpoint.dialect).responseFormat).toMatchObject(format);
  expect(JSON.stringify(sent(endpoint.dialect).prompt).includes("city")).toBe(isRepeated);
  expect(JSON.stringify(sent({ ...endpoint.dialect, noSchema: true }).prompt)).toContain("city");
});

test("a server that refuses a tool's schema gets it as a description, and its calls are read as usual", async () => {
  const server = await startModelServer(({ body }) =>
    body.tools[0].function.parameters.properties.city
      ? { status: 400, error: "Failed to initialize samplers: failed to parse grammar" }
      : { toolCalls: [{ name: "give", input: { json: '{"city":"Oslo"}' } }] },
  );
  const City = z.object({ city: z.string() });
  const run = await withModels(server.env, async (models, handle) => {
    const { message, toolCalls } = (await turnWith(City)(models, handle)).value;
    const results = [{ id: toolCalls[0].id, name: "give", content: "Taken." }];
    await turnWith(City, [...opening, message, { role: "tool", results }])(models, handle.child("next"));
    return toolCalls;
  });
  expect(run.output).toMatchObject([{ input: { city: "Oslo" } }]);
  const { tools, messages } = server.requests[2].body;
  expect(tools[0].function.description).toContain('"city"');
  expect(JSON.parse(messages[1].tool_calls[0].function.arguments)).toEqual({ json: '{"city":"Oslo"}' });
});

test("a server that refuses its own thinking is not sent it again", async () => {
  const parts = [
    { type: "reasoning", text: "", metadata: { received: { reasoning_content: "Hm." } } },
    { type: "text", text: "Well." },
  ];
  const refusal = { status: 400, error: "property 'reasoning_content' is unsupported" };
  const server = await startModelServer(({ messages }) => (messages[1].reasoning_content ? refusal : "Hi"));
  const run = await withModels(
    server.env,
    turnWith(z.object({}), [...opening, { role: "assistant", parts }, ...opening]),
  );
  expect(run.output).toMatchObject({ ok: true });
  expect(server.requests).toHaveLength(2);
});

test.each([
  [404, "No endpoints found that support image input", [], /cannot see images/],
  [400, "messages[0].content must be a string", [], /cannot see images/],
  [400, "Too many images provided. This model supports up to 2 images", ["BBBB", "CCCC"], /only the newest/],
])("HTTP %i, %s: the images that fit are sent", async (status, error, kept, warning) => {
  const prompt = ["AAAA", "BBBB", "CCCC"].map((data) => ({ type: "image", mediaType: "image/png", data }));
  const server = await startModelServer(({ images }) => (images.length > kept.length ? { status, error } : "Hi"));
  const env = { ...server.env, CONDUCTOR_MODEL_PRICE: "0,0" };
  const run = await withModels(env, (models, handle) => models.text(handle, "ask", { prompt }));
  expect(run.output).toEqual({ ok: true, value: "Hi" });
  expect(server.requests[1].images.map((url) => url.slice(-4))).toEqual(kept);
  expect(run.warnings).toMatchObject([{ text: expect.stringMatching(warning) }]);
});

const relayed = (code, raw) => [code, { error: { code, message: "Provider returned error", metadata: { raw } } }];

test.each([
  ["blocked", "openai", openai.error(400, "cyber_policy", "This request was flagged.")],
  ["blocked", "compatible:m", [403, { error: { code: 403, message: 'Your input was flagged for "violence"' } }]],
  ["too-large", "compatible:m", relayed(400, '{"error":{"code":"context_length_exceeded","message":"No."}}')],
  ["invalid", "compatible:m", openai.error(400, "tool_use_failed", "The parameters did not match schema")],
])("%s from %s is a value that the workflow carries on from", async (reason, model, reply) => {
  const { env, requests } = await startProvider(model, reply);
  expect((await withModels(env, turnWith(z.object({})))).output).toMatchObject({ ok: false, reason });
  expect(requests).toHaveLength(1);
});

test("OpenRouter's error names the cause that its host gave", async () => {
  const { env } = await startProvider("compatible:m", relayed(400, "The moon is full"));
  expect((await withModels(env, askForText)).errorMessage).toContain("Provider returned error: The moon is full");
});

test("credit that OpenRouter holds for calls in flight is waited for", async () => {
  const error = { code: 402, message: "Retry later.", metadata: { reason: "in_flight_budget_exhausted" } };
  const { env } = await startProvider("compatible:m", [402, { error }, { "retry-after": "0.01" }], chatReply("Hi"));
  expect((await withModels(env, askForText)).output).toEqual({ ok: true, value: "Hi" });
});

test("high demand is waited out for minutes", async () => {
  const { env } = await startProvider("google", gemini.error(503, "UNAVAILABLE", "This model is in high demand."));
  waits.length = 0;
  expect((await withModels(env, askForText)).errorMessage).toContain("is overloaded");
  expect(waits.reduce((sum, ms) => sum + ms)).toBeGreaterThan(200_000);
});

test("a retry delay of zero is not taken at its word", async () => {
  const limited = gemini.quota("GenerateRequestsPerMinutePerProject", "15", "0s");
  const { env } = await startProvider("google", limited, gemini.reply([{ text: "Hi" }]));
  waits.length = 0;
  expect((await withModels(env, askForText)).output).toEqual({ ok: true, value: "Hi" });
  expect(waits[0]).toBeGreaterThan(300);
});

test("Ollama behind its compatible address is called through its own API, which does not cut prompts", () => {
  const settings = { CONDUCTOR_MODEL: "compatible:small", CONDUCTOR_MODEL_URL: "http://localhost:11434/v1/" };
  expect(resolveEndpoint(chooseModel(settings), "main", settings)).toMatchObject({ provider: "ollama", id: "small" });
});

test("a reply that llama.cpp could not parse is asked for again, and does not fail the run", async () => {
  const server = await startModelServer([{ status: 500, error: "Failed to parse input at pos 22: Hello" }]);
  expect((await withModels(server.env, askForText)).output).toMatchObject({ ok: false, reason: "invalid" });
  expect(server.requests).toHaveLength(3);
});
