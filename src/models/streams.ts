// Replies that arrive as a stream of events.
import { APICallError, type LanguageModelV3GenerateResult, type LanguageModelV3StreamResult } from "@ai-sdk/provider";
import { stripReasoning } from "./reasoning.ts";
import type { TextListener } from "./types.ts";

interface Delta {
  content?: string | null;
  reasoning_content?: string | null;
  reasoning?: string | null;
  tool_calls?: { index?: number; id?: string; function?: { name?: string; arguments?: string } }[];
}

interface Chunk {
  model?: string;
  choices?: { delta?: Delta; finish_reason?: string | null }[];
  usage?: object | null;
  error?: unknown;
}

export const EVENT_STREAM = "text/event-stream";
export const isStream = ({ headers }: Response): boolean =>
  Boolean(headers.get("content-type")?.includes(EVENT_STREAM));

/** Gathers streamed text into the result that a whole reply would have given. Each preview ends at a `boundary`. */
export async function readStream(
  { stream }: LanguageModelV3StreamResult,
  boundary: string,
  onText: TextListener,
): Promise<LanguageModelV3GenerateResult> {
  const written = { text: "", reasoning: "" };
  let modelId: string | undefined;
  for await (const part of stream) {
    if (part.type === "error") throw errorInStream(part.error);
    if (part.type === "response-metadata") modelId = part.modelId;
    if (part.type === "reasoning-delta") written.reasoning += part.delta;
    if (part.type === "text-delta") {
      written.text += part.delta;
      if (part.delta.includes(boundary))
        onText(stripReasoning(written.text.slice(0, written.text.lastIndexOf(boundary) + 1)));
    }
    // The SDK sends a finish even for a stream that merely stopped.
    if (part.type === "finish" && (part.finishReason.unified !== "other" || part.finishReason.raw)) {
      const content = (["reasoning", "text"] as const).flatMap((type) =>
        written[type] ? { type, text: written[type] } : [],
      );
      return { content, finishReason: part.finishReason, usage: part.usage, response: { modelId }, warnings: [] };
    }
  }
  throw new Error("The reply broke off.");
}

/** A provider's own error, sent after its 200, is read like any refusal. */
function errorInStream(error: unknown): Error {
  if (error instanceof Error) return error;
  const responseBody = JSON.stringify({ error });
  return new APICallError({ message: responseBody, url: "", requestBodyValues: {}, statusCode: 200, responseBody });
}

/** Some OpenAI-compatible servers always answer with an event stream, and some never do. */
export function inFormAskedFor(send: typeof fetch): typeof fetch {
  return async (url, init) => {
    const response = await send(url, init);
    const wantsStream = String(init?.body).includes('"stream":true');
    if (!response.ok || isStream(response) === wantsStream) return response;
    return wantsStream ? asStream(await response.json()) : asWhole(await response.text());
  };
}

function asStream({ choices, ...rest }: { choices?: { message?: Delta }[] }): Response {
  const chunk = {
    ...rest,
    choices: choices?.map(({ message, ...choice }) => ({ finish_reason: "stop", ...choice, delta: message })),
  };
  return new Response(`data: ${JSON.stringify(chunk)}\n\n`, { headers: { "content-type": EVENT_STREAM } });
}

function asWhole(stream: string): Response {
  const events = [...stream.matchAll(/^data: ?(.*)/gm)].map(([, data = ""]) => data.trim());
  const chunks = events.filter((data) => data.startsWith("{")).map((data): Chunk => JSON.parse(data));
  return Response.json(chunks.find(({ error }) => error) ?? completionOf(chunks, events.includes("[DONE]")));
}

function completionOf(chunks: Chunk[], isDone: boolean): object {
  const choices = chunks.flatMap((chunk) => chunk.choices?.[0] ?? []);
  const deltas = choices.flatMap(({ delta }) => delta ?? []);
  const joined = (field: Exclude<keyof Delta, "tool_calls">) => deltas.map((delta) => delta[field] ?? "").join("");
  const message = {
    role: "assistant",
    content: joined("content"),
    reasoning_content: joined("reasoning_content") || undefined,
    reasoning: joined("reasoning") || undefined,
    tool_calls: toolCallsOf(deltas),
  };
  // A stream that just stops has lost its end.
  const finish_reason =
    choices.findLast((choice) => choice.finish_reason)?.finish_reason ?? (isDone ? "stop" : "error");
  const usage = chunks.findLast((chunk) => chunk.usage)?.usage;
  return { model: chunks[0]?.model, choices: [{ message, finish_reason }], usage };
}

function toolCallsOf(deltas: Delta[]): object[] {
  const calls = new Map<number, { id?: string; function: { name: string; arguments: string } }>();
  for (const { index = calls.size, id, function: piece } of deltas.flatMap(({ tool_calls }) => tool_calls ?? [])) {
    const call = calls.get(index) ?? { id, function: { name: piece?.name ?? "", arguments: "" } };
    call.function.arguments += piece?.arguments ?? "";
    calls.set(index, call);
  }
  return [...calls.values()];
}
