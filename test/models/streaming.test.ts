import { json } from "node:stream/consumers";
import { expect, test } from "vitest";
import { startServer } from "../support/http.ts";
import { startModelServer } from "../support/model-server.ts";
import { anthropic, KEY, openai, startProvider, withModels } from "./support.ts";

const PIECES = ["One\nTw", "o\n", "Three"];

/** Asks for prose, and gives the reply with the previews of it. */
async function streamed(env) {
  const previews = [];
  const run = await withModels(env, (models, handle) =>
    models.text(handle, "ask", { prompt: "Hello", onText: (soFar) => previews.push(soFar) }),
  );
  return { ...run, previews };
}

const EVENTS = {
  "google:gemini-3.5-flash": [
    ...PIECES.map((text) => ({ candidates: [{ content: { role: "model", parts: [{ text }] } }] })),
    { candidates: [{ finishReason: "STOP" }], usageMetadata: { promptTokenCount: 70, candidatesTokenCount: 9 } },
  ],
  "anthropic:claude-sonnet-5-5": [
    { type: "message_start", message: { id: "m", model: "claude-sonnet-5-5", usage: { input_tokens: 70 } } },
    { type: "content_block_start", index: 0, content_block: { type: "text", text: "" } },
    ...PIECES.map((text) => ({ type: "content_block_delta", index: 0, delta: { type: "text_delta", text } })),
    { type: "content_block_stop", index: 0 },
    { type: "message_delta", delta: { stop_reason: "end_turn" }, usage: { output_tokens: 9 } },
    { type: "message_stop" },
  ],
  "openai:gpt-6.1-terra": [
    { type: "response.created", response: { id: "r", created_at: 1, model: "gpt-6.1-terra" } },
    { type: "response.output_item.added", output_index: 0, item: { type: "message", id: "m" } },
    ...PIECES.map((delta) => ({ type: "response.output_text.delta", item_id: "m", delta })),
    { type: "response.output_item.done", output_index: 0, item: { type: "message", id: "m" } },
    { type: "response.completed", response: { usage: { input_tokens: 70, output_tokens: 9 } } },
  ],
  "compatible:m": [
    ...PIECES.map((content) => ({ choices: [{ delta: { content } }] })),
    { choices: [{ delta: {}, finish_reason: "stop" }] },
    { choices: [], usage: { prompt_tokens: 70, completion_tokens: 9 } },
  ],
};

async function startStreamer(model, events) {
  const bodies = [];
  const { url } = await startServer(async (request, response) => {
    bodies.push(await json(request));
    response.writeHead(200, { "content-type": "text/event-stream" });
    response.end(events.map((data) => `data: ${JSON.stringify(data)}\n\n`).join(""));
  });
  const keys = { GEMINI_API_KEY: KEY, ANTHROPIC_API_KEY: KEY, OPENAI_API_KEY: KEY };
  return { bodies, env: { ...keys, CONDUCTOR_MODEL: model, CONDUCTOR_MODEL_URL: url, CONDUCTOR_MODEL_RETRIES: "0" } };
}

test.each(Object.entries(EVENTS))("%s streams whole lines, and its usage is counted", async (model, events) => {
  const { output, previews, usage } = await streamed((await startStreamer(model, events)).env);
  expect({ output, previews }).toEqual({
    output: { ok: true, value: "One\nTwo\nThree" },
    previews: ["One", "One\nTwo"],
  });
  expect(usage).toMatchObject({ model_calls: 1, input_tokens: 70, output_tokens: 9 });
});

test.each(Object.entries(EVENTS))("a stream of %s that stops early is no reply", async (model, events) => {
  expect((await streamed((await startStreamer(model, events.slice(0, 3))).env)).status).toBe("failed");
});

test("Gemini is sent no second request to continue a stream, since none was reserved", async () => {
  const model = "google:gemini-3.5-flash";
  const unfinished = { candidates: [{ finishReason: "CONTINUATION", continuationToken: "more" }] };
  const { env, bodies } = await startStreamer(model, [EVENTS[model][0], unfinished]);
  expect((await streamed(env)).status).toBe("failed");
  expect(bodies).toHaveLength(1);
});

test("thinking is kept out of a preview", async () => {
  const { env } = await startModelServer([{ pieces: ["<think>\n## Plan\n", "</think>\nOne\n", "Two"] }]);
  expect((await streamed(env)).previews).toEqual(["", "One"]);
});

test("a compatible server that never streams is asked once", async () => {
  const { env, requests } = await startModelServer(["One\nTwo"]);
  expect((await streamed(env)).output.value).toBe("One\nTwo");
  expect(requests).toHaveLength(1);
});

test("after a stream is refused, or answered whole by a proxy, the reply is asked for whole", async () => {
  const whole = anthropic.reply([{ type: "text", text: "Hi" }]);
  const refusal = openai.error(400, "unsupported_value", "Your organization must be verified to stream this model.");
  for (const provider of [
    await startProvider("anthropic:claude-sonnet-5-5", whole),
    await startProvider("openai:gpt-6.1-terra", refusal, openai.reply([openai.message("Hi")])),
  ]) {
    expect((await streamed(provider.env)).output.value).toBe("Hi");
    expect(provider.requests.map(({ body }) => body.stream)).toEqual([true, undefined]);
  }
});

test("an error sent after a 200 keeps its meaning", async () => {
  const { env } = await startStreamer("compatible:m", [{ error: { message: "No credit", code: 402 } }]);
  expect((await streamed(env)).errorMessage).toContain("has no credit left");
});
