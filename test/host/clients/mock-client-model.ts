// The model behind a real Claude Code or Codex. Each conversation is played by an async function, whose calls become
// the model's replies.
import { json } from "node:stream/consumers";
import { onTestFinished } from "vitest";
import { listen } from "../../support/loopback.ts";

/** Lets a function take turns with a client. `say(move)` resolves with the client's next request. */
function conversation(play, errors) {
  let reply;
  let resume;
  const say = (move) =>
    new Promise((resolve) => {
      resume = resolve;
      reply(move);
    });
  return (request) =>
    new Promise((resolve) => {
      reply = resolve;
      if (resume) return resume(request);
      resume = () => reply({ text: "Nothing more." });
      play(say, request)
        .catch((error) => errors.push(error))
        .then(() => {
          resume = () => reply({ text: "Nothing more." });
          reply({ text: "Done." });
        });
    });
}

/** `dialect` names a request's conversation and encodes a move. `playerFor(request)` gives its function. */
export async function startClientModel(dialect, playerFor) {
  const conversations = new Map();
  const errors = [];
  const server = await listen(async (incoming, response) => {
    if (incoming.method !== "POST" || incoming.url.includes("count_tokens")) return response.writeHead(404).end();
    // A refusal ends the client, which would otherwise try for ever.
    if (errors.length > 0) return response.writeHead(400).end(String(errors[0].stack));
    const request = await json(incoming);
    const key = dialect.conversationOf(request);
    if (key && !conversations.has(key)) conversations.set(key, conversation(playerFor(request), errors));
    const move = key ? await conversations.get(key)(request) : { text: "A side request." };
    response.writeHead(200, { "content-type": "text/event-stream" });
    response.end(
      dialect
        .eventsOf(move)
        .map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`)
        .join(""),
    );
  });
  onTestFinished(server.close);
  return { url: server.url, errors };
}

export const taskIdIn = (value) => /\b[0-9a-f]{16}-[0-9a-f]{6}\b/.exec(JSON.stringify(value))?.[0];

let count = 0;

/** A move is `{text}` or `{calls: [{name, input}]}`. */
export const ANTHROPIC = {
  conversationOf: ({ messages, tools }) => tools?.length > 0 && (taskIdIn(messages[0]) ?? "main"),
  eventsOf({ text, calls }) {
    const blocks = calls?.map(({ name, input }) => [
      { type: "tool_use", id: `toolu_${++count}`, name, input: {} },
      { type: "input_json_delta", partial_json: JSON.stringify(input) },
    ]) ?? [
      [
        { type: "text", text: "" },
        { type: "text_delta", text },
      ],
    ];
    const usage = { input_tokens: 1, output_tokens: 1 };
    return [
      {
        type: "message_start",
        message: { id: `msg_${++count}`, role: "assistant", model: "mock", content: [], usage },
      },
      ...blocks.flatMap(([content_block, delta], index) => [
        { type: "content_block_start", index, content_block },
        { type: "content_block_delta", index, delta },
        { type: "content_block_stop", index },
      ]),
      { type: "message_delta", delta: { stop_reason: calls ? "tool_use" : "end_turn" }, usage },
      { type: "message_stop" },
    ];
  },
};

/** A move is `{text}`, `{code}` for the tool that runs scripts, or `{calls: [{namespace, name, input}]}`. */
export const OPENAI = {
  conversationOf: ({ client_metadata }) => client_metadata?.thread_id,
  eventsOf({ text, code, calls }) {
    const items = calls?.map(({ input, ...tool }) => ({
      type: "function_call",
      ...tool,
      arguments: JSON.stringify(input),
    })) ?? [
      code
        ? { type: "custom_tool_call", name: "exec", input: code }
        : { type: "message", role: "assistant", content: [{ type: "output_text", text }] },
    ];
    const response = { id: `resp_${++count}` };
    return [
      { type: "response.created", response },
      ...items.map((item) => ({ type: "response.output_item.done", item: { ...item, call_id: `call_${++count}` } })),
      { type: "response.completed", response },
    ];
  },
};
