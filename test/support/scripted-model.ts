import type { IncomingHttpHeaders, IncomingMessage, OutgoingHttpHeaders, ServerResponse } from "node:http";
import { json } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { listen } from "./loopback.ts";

const fourCharactersEach = (text: string) => Math.ceil(text.length / 4);

/** What a script is asked. `prompt` is the first user message, and `turn` the number of earlier assistant messages. */
export type ModelRequest = ReturnType<typeof describe>;

export interface ToolCall {
  name: string;
  /** A string is sent as it is, valid JSON or not. */
  input?: unknown;
}

interface ReplyFields {
  text?: string;
  json?: unknown;
  toolCalls?: ToolCall[];
  finish?: string;
  usage?: { input?: number; output?: number };
  /** An HTTP error, with `error` as its message or with a `body` of its own. */
  status?: number;
  error?: string;
  body?: unknown;
  headers?: OutgoingHttpHeaders;
  delayMs?: number;
  /** No answer comes. */
  hang?: boolean;
  /** The connection drops halfway through the reply. */
  cutOff?: boolean;
  /** The text as an event stream. A function among them is awaited, and the connection drops if it throws. */
  pieces?: (string | (() => unknown))[];
}

export type ScriptedReply = string | ReplyFields | undefined;

/** A list is played in order, and its last entry repeats. */
export type Script = ScriptedReply[] | ((request: ModelRequest) => ScriptedReply | Promise<ScriptedReply>);

interface Message {
  role: string;
  content: string | null | { text?: string; image_url?: { url: string } }[];
  tool_calls?: unknown;
}

interface ChatBody {
  model: string;
  messages: Message[];
  response_format?: { json_schema?: { name: string; schema: unknown } };
  tools?: { function: { name: string } }[];
  max_tokens?: number;
  max_completion_tokens?: number;
}

/** A scripted OpenAI-compatible server on loopback. It needs no test runner; tests use `startModelServer`. */
export async function serveScriptedModel(script: Script, { countTokens = fourCharactersEach } = {}) {
  const requests: ModelRequest[] = [];
  /** The replies sent in full. */
  const completed: { request: ModelRequest; reply: ReplyFields; usage: ReturnType<typeof completion>["usage"] }[] = [];
  /** What the script threw. The client got a 400. */
  const errors: Error[] = [];
  const replyTo = Array.isArray(script)
    ? ({ number }: ModelRequest) => script[Math.min(number, script.length) - 1]
    : script;

  async function answer(incoming: IncomingMessage, response: ServerResponse) {
    if (incoming.method === "GET") return send(response, 200, { object: "list", data: [{ id: "scripted" }] });
    const request = describe((await json(incoming)) as ChatBody, incoming.headers, requests.length + 1);
    requests.push(request);
    const scripted = await replyTo(request);
    if (scripted === undefined) throw new Error(`The script has no reply to: ${request.last.slice(0, 200)}`);
    const reply: ReplyFields = typeof scripted === "string" ? { text: scripted } : scripted;
    if (reply.delayMs) await sleep(reply.delayMs);
    if (reply.hang || response.destroyed) return;
    if (reply.status) {
      const body = reply.body ?? { error: { message: reply.error ?? "Scripted failure" } };
      return send(response, reply.status, body, reply.headers);
    }
    const text = reply.pieces?.filter((piece) => typeof piece === "string").join("") ?? reply.text;
    const body = completion(request, { ...reply, text }, countTokens);
    if (reply.pieces && !(await sendPieces(response, reply.pieces))) return;
    if (reply.cutOff) return sendHalf(response, JSON.stringify(body));
    completed.push({ request, reply, usage: body.usage });
    if (reply.pieces) response.end(event({ choices: [{ delta: {}, finish_reason: "stop" }], usage: body.usage }));
    else send(response, 200, body);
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

function send(response: ServerResponse, status: number, body: unknown, headers: OutgoingHttpHeaders = {}) {
  response.writeHead(status, { "content-type": "application/json", ...headers });
  response.end(typeof body === "string" ? body : JSON.stringify(body));
}

const event = (chunk: object) => `data: ${JSON.stringify(chunk)}\n\n`;

async function sendPieces(response: ServerResponse, pieces: NonNullable<ReplyFields["pieces"]>): Promise<boolean> {
  response.writeHead(200, { "content-type": "text/event-stream" });
  try {
    for (const piece of pieces) {
      if (typeof piece === "string") response.write(event({ choices: [{ delta: { content: piece } }] }));
      else await piece();
    }
  } catch {
    response.destroy();
  }
  return !response.destroyed;
}

function sendHalf(response: ServerResponse, text: string) {
  response.writeHead(200, { "content-type": "application/json" });
  response.write(text.slice(0, text.length / 2), () => response.destroy());
}

const partsOf = ({ content }: Message) => (Array.isArray(content) ? content : [{ text: content ?? "" }]);
const textOf = (message: Message) =>
  partsOf(message)
    .flatMap((part) => part.text ?? [])
    .join("\n");

function describe(body: ChatBody, headers: IncomingHttpHeaders, number: number) {
  const { messages } = body;
  const textsOf = (role: string) => messages.filter((message) => message.role === role).map(textOf);
  return {
    number,
    model: body.model,
    system: textsOf("system").join("\n"),
    prompt: textsOf("user")[0] ?? "",
    last: messages.map(textOf).at(-1) ?? "",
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

function completion(request: ModelRequest, reply: ReplyFields, countTokens: (text: string) => number) {
  let content = reply.json === undefined ? (reply.text ?? "") : JSON.stringify(reply.json);
  let calls = reply.toolCalls?.map(({ name, input = {} }, index) => ({
    id: `call_${request.turn}_${index}`,
    type: "function",
    function: { name, arguments: typeof input === "string" ? input : JSON.stringify(input) },
  }));
  let finish = reply.finish ?? (calls ? "tool_calls" : "stop");
  let output = countTokens(content + (calls ? JSON.stringify(calls) : ""));
  if (request.maxTokens !== undefined && output > request.maxTokens) {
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
