import { expect, test } from "vitest";
import { z } from "zod";
import { startServer } from "../support/http.ts";
import { startModelServer } from "../support/model-server.ts";
import { askForText, withModels } from "./support.ts";

async function askTwice(models, run) {
  const ask = (key) => models.text(run, key, { prompt: "Hello", maxOutputTokens: 600 });
  return [await ask("first"), await ask("second")];
}

test("a model that never thinks gets no room for thinking to ramble in", async () => {
  const server = await startModelServer(["word ".repeat(5000)]);
  await withModels(server.env, askTwice);
  expect(server.requests.map(({ maxTokens }) => maxTokens)).toEqual([600, 600]);
});

test("a short object that is laid out at length still fits", async () => {
  const numbers = Array.from({ length: 100 }, (_, index) => index);
  const server = await startModelServer([JSON.stringify({ numbers }, null, 4)]);
  const request = { prompt: "Count", schema: z.object({ numbers: z.array(z.number()) }), maxOutputTokens: 100 };
  const run = await withModels(server.env, (models, handle) => models.object(handle, "ask", request));
  expect(run.output).toEqual({ ok: true, value: { numbers } });
});

test.each([
  ["in tags", { text: `<think>${"hm ".repeat(2000)}</think>Hi` }],
  ["out of sight", { text: "Hi", usage: { output: 1500 } }],
])("a model that is cut off while it thinks %s gets room from then on", async (_, reply) => {
  const server = await startModelServer(({ maxTokens }) => ({
    ...reply,
    finish: maxTokens < 1500 ? "length" : "stop",
  }));
  const run = await withModels(server.env, askTwice);
  expect(run.output.map(({ value }) => value)).toEqual(["Hi", "Hi"]);
  expect(server.requests.map(({ maxTokens }) => maxTokens)).toEqual([600, 4696, 4696]);
  expect(run.usage.input_tokens + run.usage.output_tokens).toBe(server.tokensServed());
});

test("a small budget still buys the start of a long text", async () => {
  const server = await startModelServer(["Hi"]);
  const ask = (models, run) => models.text(run, "ask", { prompt: "Hello", maxOutputTokens: 8000 });
  expect((await withModels(server.env, ask, { tokens: 1000 })).output).toEqual({ ok: true, value: "Hi" });
});

test.each([
  ["a whole reply", "Hi. ".repeat(100), { stoppedBy: null, calls: 1, events: 1 }],
  ["a reply that was cut off", "Hi. ".repeat(1000), { stoppedBy: "tokens", calls: 2, events: 2 }],
])("after a tight budget, a larger one redoes a step only if it lost something: %s", async (_, reply, expected) => {
  const server = await startModelServer([reply]);
  const write = (models, run) =>
    run.step("write", async (step) => {
      await models.text(step, "ask", { prompt: "Hello", maxOutputTokens: 8000 });
      step.emit("written", "");
    });
  const { stoppedBy, resume } = await withModels(server.env, write, { tokens: 850 });
  const events = (await resume({ budget: { tokens: 100_000 } })).events.filter(({ type }) => type === "written");
  expect({ stoppedBy, calls: server.requests.length, events: events.length }).toEqual(expected);
});

async function startStreamer(deltas, ending) {
  const events = [...deltas.map((delta) => JSON.stringify({ choices: [{ delta }] })), ...ending];
  const { url } = await startServer((_, response) => {
    response.writeHead(200, { "content-type": "text/event-stream" });
    response.end(events.map((data) => `data: ${data}\r\n\r\n`).join(""));
  });
  return { CONDUCTOR_MODEL: "compatible:streamer", CONDUCTOR_MODEL_URL: url };
}

test("a server that only streams is understood, with its tool calls and usage", async () => {
  const deltas = [
    { content: "Look" },
    { content: "ing." },
    { tool_calls: [{ index: 0, id: "a", function: { name: "read", arguments: '{"pa' } }] },
    { tool_calls: [{ index: 0, function: { arguments: 'th":"x"}' } }] },
  ];
  const usage = JSON.stringify({ choices: [], usage: { prompt_tokens: 70, completion_tokens: 9 } });
  const tools = [{ name: "read", description: "Reads.", schema: z.object({ path: z.string() }) }];
  const run = await withModels(await startStreamer(deltas, [usage, "[DONE]"]), (models, handle) =>
    models.turn(handle, "turn", { messages: [{ role: "user", content: "Hello" }], tools }),
  );
  expect(run.output.value).toMatchObject({ text: "Looking.", toolCalls: [{ name: "read", input: { path: "x" } }] });
  expect(run.usage).toMatchObject({ input_tokens: 70, output_tokens: 9 });
});

test("a stream that just stops is not taken for a whole reply", async () => {
  const run = await withModels(await startStreamer([{ content: "Half" }], []), askForText);
  expect(run.output).toMatchObject({ ok: false, reason: "invalid" });
});

test("HTTPS_PROXY carries calls to https addresses, except those in NO_PROXY", async () => {
  const tunnels = [];
  const proxy = await startServer();
  proxy.server.on("connect", (request, socket) => {
    tunnels.push(request.url);
    socket.end("HTTP/1.1 403 Forbidden\r\n\r\n");
  });
  const server = await startModelServer(["Hi"]);
  const plain = { ...server.env, HTTPS_PROXY: proxy.host, CONDUCTOR_MODEL_RETRIES: "0" };
  const secure = { ...plain, CONDUCTOR_MODEL_URL: server.url.replace("http:", "https:") };

  expect((await withModels(plain, askForText)).output.value).toBe("Hi");
  await withModels({ ...secure, NO_PROXY: "127.0.0.1" }, askForText);
  expect(tunnels).toEqual([]);
  expect((await withModels(secure, askForText)).errorMessage).toMatch(/proxy/i);
  expect(tunnels).toEqual([new URL(server.url).host]);
});
