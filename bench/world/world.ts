// One simulated world on loopback: a model, a search engine and pages. It does not know which system is asking.
import type { IncomingMessage, ServerResponse } from "node:http";
import { json } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { loadPages } from "./pages.ts";
import { factOf, replyTo, topicOf } from "./replies.ts";
import { listen, openWeb, SEARCH_MS } from "./web.ts";

export const modelMs = (outputTokens: number): number => 500 + (outputTokens / 80) * 1000;
export const tokensIn = (text: string): number => Math.ceil(text.length / 4);

export interface Conditions {
  /** Chooses the pages for each question, and their delays. */
  seed: number;
  /** Nothing is delayed, and no page hangs. */
  instant?: boolean;
  /** The pages stand for files, so only the model is delayed. */
  local?: boolean;
  /** The topic asks for one fact. */
  fact?: boolean;
  /** Prompts that get no answer. */
  holds?: (prompt: string) => boolean;
}

export interface ModelCall {
  kind: string;
  /** Since the conditions were set. */
  atMs: number;
  input: number;
  output: number;
}

interface ChatRequest {
  model: string;
  stream?: boolean;
  messages: { role: string; content: string | { text: string }[] | null; tool_calls?: object[] }[];
  tools?: object[];
  response_format?: { json_schema?: { name: string; schema: object } };
}

export type World = Awaited<ReturnType<typeof openWorld>>;

export async function openWorld(dataFolder?: string) {
  let conditions: Conditions = { seed: 1 };
  let setAt = 0;
  const calls: ModelCall[] = [];
  const errors: Error[] = [];

  async function wait(ms: number): Promise<void> {
    if (!conditions.instant) await (ms === Infinity ? new Promise(() => {}) : sleep(ms));
  }
  const waitForWeb = async (ms: number) => conditions.local || wait(ms);
  const web = await openWeb(loadPages(dataFolder), waitForWeb);

  async function chat({ model, stream, messages, tools, response_format }: ChatRequest, response: ServerResponse) {
    const arrivedAt = performance.now();
    const parts = messages.flatMap(({ content }) =>
      typeof content === "string" ? [{ text: content }] : (content ?? []),
    );
    const text = parts.map((part) => part.text).join("\n");
    if (conditions.holds?.(text)) return;
    const turn = messages.filter(({ role }) => role === "assistant").length;
    const { content, toolCalls } = replyTo({ text, turn }, web);
    const tool_calls = toolCalls.map(({ name, input }, index) => {
      return {
        index,
        id: `call_${turn}_${index}`,
        type: "function",
        function: { name, arguments: JSON.stringify(input) },
      };
    });
    const [called, finish_reason] = tool_calls.length > 0 ? [{ tool_calls }, "tool_calls"] : [{}, "stop"];
    const written = content + (toolCalls.length > 0 ? JSON.stringify(toolCalls) : "");
    const besides = [response_format?.json_schema?.schema, tools, ...messages.map((message) => message.tool_calls)];
    const input = tokensIn(text + besides.map((part) => JSON.stringify(part) ?? "").join(""));
    const output = tokensIn(written);
    calls.push({ kind: /^Agent: (\S+)/.exec(text)?.[1] ?? "peer", atMs: arrivedAt - setAt, input, output });

    const usage = { prompt_tokens: input, completion_tokens: output, total_tokens: input + output };
    const until = (soFar: string) => wait(arrivedAt + modelMs(tokensIn(soFar)) - performance.now());
    if (!stream) {
      await until(written);
      const choices = [{ index: 0, message: { role: "assistant", content, ...called }, finish_reason }];
      return send(response, { id: "simulated", object: "chat.completion", model, choices, usage });
    }
    response.writeHead(200, { "content-type": "text/event-stream" });
    const event = (choice: object, more = {}) => {
      const chunk = { id: "simulated", object: "chat.completion.chunk", model, choices: [{ index: 0, ...choice }] };
      response.write(`data: ${JSON.stringify({ ...chunk, ...more })}\n\n`);
    };
    for (const piece of content.matchAll(/.{1,40}/gsu)) {
      await until(content.slice(0, piece.index + piece[0].length));
      event({ delta: { role: "assistant", content: piece[0] } });
    }
    await until(written);
    event({ delta: called, finish_reason }, { usage });
    response.end("data: [DONE]\n\n");
  }

  /** Tavily is asked with a POST and SearXNG with a GET. Their results have the same fields. */
  async function route(request: IncomingMessage, response: ServerResponse) {
    const { pathname, searchParams } = new URL(request.url ?? "", "http://world");
    if (pathname === "/v1/chat/completions") return chat((await json(request)) as ChatRequest, response);
    if (pathname !== "/search") throw new Error(`The world has no ${request.method} ${request.url}`);
    const asked = request.method === "POST" ? await json(request) : { query: searchParams.get("q") };
    const { query, max_results } = asked as { query: string; max_results?: number };
    await waitForWeb(SEARCH_MS);
    send(response, { results: web.search(query, max_results) });
  }

  const server = await listen((request, response) => {
    route(request, response).catch((error) => {
      errors.push(error);
      response.writeHead(400).end();
    });
  });

  return {
    url: server.origin,
    hosts: web.sites.map(({ url }) => new URL(url).host),
    /** The pages as a folder would hold them. */
    files: Object.fromEntries(web.sites.map(({ keyword, html }) => [`${keyword}.html`, html])),
    calls,
    /** Forgets the calls so far, and gives the topic to research. */
    set(next: Conditions): string {
      [conditions, setAt, calls.length] = [next, performance.now(), 0];
      web.deal(next.seed);
      return next.fact ? factOf(web) : topicOf(web);
    },
    /** A request that the world could not answer spoils the measurement. */
    check(): void {
      if (errors[0]) throw errors[0];
    },
    close(): void {
      server.close();
      web.close();
    },
  };
}

function send(response: ServerResponse, body: object): void {
  response.writeHead(200, { "content-type": "application/json" }).end(JSON.stringify(body));
}
