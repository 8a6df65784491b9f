import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import { expect, test } from "vitest";
import { z } from "zod";
import { registerModel } from "../../src/models/custom.ts";
import { startModelServer } from "../support/model-server.ts";
import { anthropic, askForText, gemini, KEY, ollama, openai, startProvider, withModels } from "./support.ts";

const image = { type: "image", mediaType: "image/png", data: "iVBORw0KGgo=" };
const tools = [{ name: "look", description: "Takes a screenshot.", schema: z.object({ page: z.string().optional() }) }];
const schema = z.object({ city: z.string(), note: z.string().optional() });
const askForCity = (models, run) => models.object(run, "ask", { prompt: "Where?", schema });
const CITY = '{"city":"Oslo"}';

/** Two turns, with the conversation passing through JSON as it does in the journal. */
async function lookTwice(models, run) {
  const messages = [{ role: "user", content: "Opening words" }];
  const { value } = await models.turn(run, "1", { system: "Be brief.", messages, tools });
  const [{ id, name }] = value.toolCalls;
  const result = { id, name, content: [{ type: "text", text: "Shot taken" }, image] };
  messages.push(JSON.parse(JSON.stringify(value.message)), { role: "tool", results: [result] });
  await models.turn(run, "2", { system: "Be brief.", messages, tools });
  return value.toolCalls;
}

test.each([
  ["google", gemini.reply([{ text: CITY }]), (body) => body.generationConfig.responseSchema, 0.00013],
  ["anthropic", anthropic.reply([{ type: "text", text: CITY }]), (body) => body.output_config.format.schema, 0.0006],
  ["openai", openai.reply([openai.message(CITY)]), (body) => body.text.format.schema, 0.0003],
  ["ollama:small", ollama.reply({ content: CITY }), (body) => body.format, 0],
])("%s is sent the schema and the key, and its reply is priced", async (model, reply, schemaIn, cost) => {
  const { env, requests } = await startProvider(model, reply);
  const run = await withModels(env, askForCity);
  expect(run.output).toEqual({ ok: true, value: { city: "Oslo" } });
  expect(schemaIn(requests[0].body).required).toEqual(["city"]);
  expect(JSON.stringify(requests[0].headers)).toContain(KEY);
  expect(JSON.stringify(requests[0].body)).not.toContain("temperature");
  expect(run.usage.cost_usd).toBeCloseTo(cost, 9);
  expect(run.warnings).toEqual([]);
});

test("Gemini gets its thought signature back on the part that it came on", async () => {
  const call = { functionCall: { name: "look", args: { page: "/" } }, thoughtSignature: "signed" };
  const { env, requests } = await startProvider("google", gemini.reply([call]));
  expect((await withModels(env, lookTwice)).output).toMatchObject([{ name: "look", input: { page: "/" } }]);
  expect(requests[1].body.contents[1].parts).toMatchObject([call]);
  expect(JSON.stringify(requests[1].body.contents[2])).toContain(`"inlineData"`);
});

test("Anthropic gets its thinking back, and a conversation is cached and priced as cached", async () => {
  const thinking = { type: "thinking", thinking: "", signature: "signed" };
  const usage = { input_tokens: 10, cache_read_input_tokens: 1000, cache_creation_input_tokens: 100, output_tokens: 5 };
  const content = [thinking, { type: "tool_use", id: "toolu_1", name: "look", input: {} }];
  const { env, requests } = await startProvider("anthropic", anthropic.reply(content, "tool_use", usage));
  const run = await withModels(env, lookTwice);
  const { system, messages } = requests[1].body;
  expect(messages[1].content).toMatchObject(content);
  expect(messages[2].content[0].content[1]).toMatchObject({ type: "image", source: { data: image.data } });
  expect([system[0].cache_control, messages[2].content[0].cache_control]).toEqual(Array(2).fill({ type: "ephemeral" }));
  expect(run.usage.input_tokens).toBe(2220);
  expect(run.usage.cost_usd).toBeCloseTo((2 * (10 * 2 + 1000 * 0.1 + 100 * 2.5 + 5 * 10)) / 1e6, 9);
});

test("OpenAI stores nothing, and gets its encrypted reasoning back", async () => {
  const reasoning = { type: "reasoning", id: "rs_1", encrypted_content: "sealed", summary: [] };
  const call = { type: "function_call", id: "fc_1", call_id: "call_1", name: "look", arguments: "{}" };
  const { env, requests } = await startProvider("openai", openai.reply([reasoning, call]));
  await withModels(env, lookTwice);
  const { store, input } = requests[1].body;
  expect(store).toBe(false);
  expect(input).toContainEqual(expect.objectContaining({ encrypted_content: "sealed" }));
  expect(input.at(-1).output[1].type).toBe("input_image");
});

test("Ollama is told the context size, and to refuse what does not fit", async () => {
  const reply = ollama.reply({ content: "", tool_calls: [{ function: { name: "look", arguments: { page: "/" } } }] });
  const { env, url, requests } = await startProvider("ollama:qwen3:8b", reply);
  await withModels({ ...env, CONDUCTOR_MODEL_URL: `${url}/v1`, CONDUCTOR_MODEL_CONTEXT: "9000" }, lookTwice);
  const { path, body } = requests[1];
  expect(path).toBe("/api/chat");
  expect(body).toMatchObject({ model: "qwen3:8b", truncate: false, shift: false, options: { num_ctx: 9000 } });
  expect(body.options.num_predict).toBeLessThan(9000);
  expect(body.messages.slice(-2)).toMatchObject([{ role: "tool", tool_name: "look" }, { images: [image.data] }]);
});

test("a compatible server needs no key, and sees the schema in the request and in the prompt", async () => {
  const server = await startModelServer([CITY]);
  await withModels({ ...server.env, OPENAI_API_KEY: KEY }, askForCity);
  const [{ headers, schema: sent, system }] = server.requests;
  expect(headers.authorization).toBeUndefined();
  expect(system).toContain(JSON.stringify(sent));
});

test("a compatible server sees a tool's image, and the timeline keeps only new messages", async () => {
  const server = await startModelServer([{ toolCalls: [{ name: "look" }] }]);
  const run = await withModels(server.env, lookTwice);
  expect(server.requests[1].images).toEqual([`data:image/png;base64,${image.data}`]);
  expect(run.steps.map(({ prompt }) => prompt)).toEqual(["Be brief.\n\nOpening words", "Shot taken\n[image]"]);
});

test("Gemini behind a compatible address gets its thought signature back", async () => {
  const extra_content = { google: { thought_signature: "signed" } };
  const tool_calls = [{ id: "c1", type: "function", function: { name: "look", arguments: "{}" }, extra_content }];
  const reply = [200, { choices: [{ message: { tool_calls }, finish_reason: "tool_calls" }] }];
  const { env, requests } = await startProvider("compatible:gemini", reply);
  const run = await withModels(env, lookTwice);
  expect(requests[1].body.messages[2].tool_calls).toEqual(tool_calls);
  expect(run.usage.input_tokens, "an estimate, since the server reported none").toBeGreaterThan(1600);
});

test.each([
  ["a schema", "This response_format type is unavailable now", (body) => body.response_format],
  ["max_tokens", "'max_tokens' is not supported. Use 'max_completion_tokens' instead.", (body) => body.max_tokens],
  ["a long reply", "The valid range of max_tokens is [1, 2048]", (body) => body.max_tokens > 2048],
  [
    "a reply beyond its window",
    "This model's maximum context length is 4096 tokens.",
    (body) => body.max_tokens > 4000,
  ],
])("a server that refuses %s is not sent it again", async (_, error, offends) => {
  const server = await startModelServer(({ body }) => (offends(body) ? { status: 400, error } : CITY));
  const run = await withModels(server.env, async (models, handle) => [
    await askForCity(models, handle),
    await askForCity(models, handle.child("again")),
  ]);
  expect(run.output).toMatchObject([{ ok: true }, { ok: true }]);
  expect(server.requests).toHaveLength(3);
});

test("a model that cannot see images works without them, and the run says so", async () => {
  const refusal = { status: 500, error: "image input is not supported" };
  const server = await startModelServer(({ images }) => (images.length ? refusal : { toolCalls: [{ name: "look" }] }));
  const run = await withModels({ ...server.env, CONDUCTOR_MODEL_PRICE: "0,0" }, lookTwice);
  expect(server.requests.at(-1).last).toContain("cannot see images");
  expect(run.warnings).toMatchObject([{ text: "compatible:scripted cannot see images, so it worked without them." }]);
});

test("the fast tier goes to the fast model", async () => {
  const server = await startModelServer(({ model }) => model);
  const run = await withModels({ ...server.env, CONDUCTOR_FAST_MODEL: "compatible:small" }, async (models, handle) => [
    (await models.text(handle, "a", { prompt: "?", tier: "fast" })).value,
    (await models.text(handle, "b", { prompt: "?" })).value,
  ]);
  expect(run.output).toEqual(["small", "scripted"]);
});

test("a program can bring its own AI SDK model", async () => {
  const server = await startModelServer([{ text: "Hi", usage: { input: 10, output: 10 } }]);
  const name = registerModel(createOpenAICompatible({ name: "mine", baseURL: server.url })("m"), {
    input: 1,
    output: 2,
  });
  const run = await withModels({ CONDUCTOR_MODEL: name }, askForText);
  expect(run.output).toEqual({ ok: true, value: "Hi" });
  expect(run.usage.cost_usd).toBeCloseTo(0.00003, 9);
});
