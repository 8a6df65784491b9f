import { json } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { listen } from "./loopback.ts";

const fourCharactersEach = (text) => Math.ceil(text.length / 4);

/**
 * A scripted OpenAI-compatible server on loopback. It needs no test runner; tests use `startModelServer`.
 *
 * `script(request)`, which may be async, gets
 *   {number, model, system, prompt, last, text, schemaName, schema, tools, toolResults, turn, images, maxTokens,
 *    messages, body, headers}
 * where `prompt` is the first user message, `last` the last message, `text` all messages, `tools` their names,
 * `toolResults` the texts of all tool messages, and `turn` the number of earlier assistant messages. It returns
 *   "text" | {text} | {json} | {toolCalls: [{name, input}], text?}    with optional finish, usage: {input, output}
 *   {status, error?, body?, headers?}                                 an HTTP error; `error` is its message
 *   {hang: true}                                                      no answer
 * and any object may add `delayMs`, or `cutOff: true` to drop the connection halfway through the reply.
 * A list in place of the function is played in order, and its last entry repeats.
 */
export async function serveScriptedModel(script, { countTokens = fourCharactersEach } = {}) {
  const requests = [];
  /** The replies sent in full: {request, reply, usage}. */
  const completed = [];
  /** What the script threw. The client got a 400. */
  const errors = [];
  const replyTo = Array.isArray(script) ? ({ number }) => script[Math.min(number, script.length) - 1] : script;

  async function answer(incoming, response) {
    if (incoming.method === "GET") return send(response, 200, { object: "list", data: [{ id: "scripted" }] });
    const request = describe(await json(incoming), incoming.headers, requests.length + 1);
    requests.push(request);
    const scripted = await replyTo(request);
    if (scripted === undefined) throw new Error(`The script has no reply to: ${request.last.slice(0, 200)}`);
    const reply = typeof scripted === "string" ? { text: scripted } : scripted;
    if (reply.delayMs) await sleep(reply.delayMs);
    if (reply.hang || response.destroyed) return;
    if (reply.status) {
      const body = reply.body ?? { error: { message: reply.error ?? "Scripted failure" } };
      return send(response, reply.status, body, reply.headers);
    }
    const body = completion(request, reply, countTokens);
    if (reply.cutOff) return sendHalf(response, JSON.stringify(body));
    completed.push({ request, reply, usage: body.usage });
    send(response, 200, body);
  }

  const { url: origin, close } = await listen((incoming, response) => {
    answer(incoming, response).catch((error) => {
      if (!incoming.complete) return;
      errors.push(error);
      send(response, 400, { error: { message: `The test's script failed: ${error.message}` } });
    });
  });

  const url = `${origin}/v1`;
  return {
    url,
    requests,
    completed,
    errors,
    /** Settings, or environment variables, that select this server. Add CONDUCTOR_MODEL_PRICE: "1,5" for costs. */
    env: { CONDUCTOR_MODEL: "compatible:scripted", CONDUCTOR_MODEL_URL: url },
    choice: { model: "compatible:scripted", fastModel: "compatible:scripted", baseUrl: url, guessed: false },
    tokensServed: () => completed.reduce((sum, { usage }) => sum + usage.total_tokens, 0),
    close,
  };
}

function send(response, status, body, headers = {}) {
  response.writeHead(status, { "content-type": "application/json", ...headers });
  response.end(typeof body === "string" ? body : JSON.stringify(body));
}

function sendHalf(response, text) {
  response.writeHead(200, { "content-type": "application/json" });
  response.write(text.slice(0, text.length / 2), () => response.destroy());
}

const partsOf = ({ content }) => (Array.isArray(content) ? content : [{ text: content ?? "" }]);
const textOf = (message) =>
  partsOf(message)
    .flatMap((part) => part.text ?? [])
    .join("\n");

function describe(body, headers, number) {
  const { messages } = body;
  const textsOf = (role) => messages.filter((message) => message.role === role).map(textOf);
  return {
    number,
    model: body.model,
    system: textsOf("system").join("\n"),
    prompt: textsOf("user")[0] ?? "",
    last: textOf(messages.at(-1)),
    text: messages.map(textOf).join("\n"),
    schemaName: body.response_format?.json_schema?.name,
    schema: body.response_format?.json_schema?.schema,
    tools: (body.tools ?? []).map((tool) => tool.function.name),
    toolResults: textsOf("tool"),
    turn: textsOf("assistant").length,
    images: messages.flatMap(partsOf).flatMap((part) => part.image_url?.url ?? []),
    maxTokens: body.max_tokens ?? body.max_completion_tokens,
    messages,
    body,
    headers,
  };
}

function completion(request, reply, countTokens) {
  let content = reply.json === undefined ? (reply.text ?? "") : JSON.stringify(reply.json);
  let calls = reply.toolCalls?.map(({ name, input = {} }, index) => ({
    id: `call_${request.turn}_${index}`,
    type: "function",
    function: { name, arguments: typeof input === "string" ? input : JSON.stringify(input) },
  }));
  let finish = reply.finish ?? (calls ? "tool_calls" : "stop");
  let output = countTokens(content + (calls ? JSON.stringify(calls) : ""));
  if (output > request.maxTokens) {
    content = content.slice(0, Math.floor((content.length * request.maxTokens) / output));
    [calls, finish, output] = [undefined, "length", request.maxTokens];
  }
  const structure = [request.body.tools, request.schema, ...request.messages.map((message) => message.tool_calls)];
  const read = [request.text, ...structure.filter(Boolean).map((item) => JSON.stringify(item))].join("");
  const prompt_tokens = reply.usage?.input ?? countTokens(read) + 1000 * request.images.length;
  const completion_tokens = Math.min(reply.usage?.output ?? output, request.maxTokens ?? Infinity);
  return {
    id: `scripted-${request.number}`,
    object: "chat.completion",
    model: request.model,
    choices: [{ index: 0, message: { role: "assistant", content, tool_calls: calls }, finish_reason: finish }],
    usage: { prompt_tokens, completion_tokens, total_tokens: prompt_tokens + completion_tokens },
  };
}
