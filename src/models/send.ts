import type { LanguageModelV3Content, LanguageModelV3GenerateResult } from "@ai-sdk/provider";
import { withDeadline } from "../engine/deadline.ts";
import { PROVIDERS } from "./catalog.ts";
import { type Dialect, imagesIn } from "./dialect.ts";
import type { Endpoint } from "./endpoint.ts";
import { ModelFailure, toFailure } from "./failures.ts";
import { parseArguments } from "./parse.ts";
import type { TokenCounts } from "./prices.ts";
import { receivedReasoning, stripReasoning } from "./reasoning.ts";
import type { ModelRequest } from "./request.ts";
import { readStream } from "./streams.ts";
import { estimateTokens, FRAMING } from "./tokens.ts";
import type { AssistantPart, TextListener } from "./types.ts";
import { toCallOptions } from "./wire.ts";

/** A model's answer, as the journal keeps it. */
export interface Completion {
  /** The model that answered, as the server names it. */
  model: string;
  finish: "complete" | "cut-off" | "blocked" | "invalid";
  /** The server's own word for an unusual finish. */
  reason?: string;
  text: string;
  /** Some of its output went on thinking. */
  thought: boolean;
  /** The request held images, and the server takes none. */
  blind?: boolean;
  /** Only in a tool loop. */
  parts?: AssistantPart[];
}

interface SendOptions {
  outputLimit: number;
  promptTokens: number;
  signal: AbortSignal;
  /** With one, the reply is streamed. */
  onText?: TextListener;
}

/** Sends one request. Throws a `ModelFailure`, or the reason of `signal`. */
export async function send(
  endpoint: Endpoint,
  request: ModelRequest,
  { outputLimit, promptTokens, signal, onText }: SendOptions,
): Promise<{ completion: Completion; tokens: TokenCounts }> {
  const options = toCallOptions(endpoint, request, outputLimit);
  const { loadGenerator } = await import("./providers.ts");
  const generator = await loadGenerator(endpoint);
  const lateness = () => new ModelFailure(endpoint, { kind: "timeout" }, { said: "", unbilled: false });
  return withDeadline({ ms: endpoint.timeoutSeconds * 1000, lateness, follows: [signal] }, async (abortSignal) => {
    try {
      const result =
        onText && generator.doStream
          ? await readStream(await generator.doStream({ ...options, abortSignal }), request.format ? "}" : "\n", onText)
          : await generator.doGenerate({ ...options, abortSignal });
      return {
        completion: toCompletion(endpoint, request, result),
        tokens: countTokens(result, promptTokens, outputLimit),
      };
    } catch (error) {
      abortSignal.throwIfAborted();
      throw toFailure(endpoint, error, promptTokens);
    }
  });
}

function toCompletion(endpoint: Endpoint, request: ModelRequest, result: LanguageModelV3GenerateResult): Completion {
  const finish = finishOf(endpoint, result);
  const geminiBody = result.response?.body as { modelVersion?: string } | undefined;
  const said = result.content.map((part) => (part.type === "text" ? part.text : "")).join("");
  const text = stripReasoning(said);
  return {
    model: result.response?.modelId ?? geminiBody?.modelVersion ?? endpoint.id,
    finish,
    reason: finish === "complete" ? undefined : result.finishReason.raw?.replaceAll(/\W/g, "").slice(0, 60),
    text,
    thought: text !== said.trim() || thoughtApart(result),
    blind: (endpoint.dialect.mostImages === 0 && imagesIn(request).length > 0) || undefined,
    parts: request.tools && partsIn(endpoint, result),
  };
}

/** Some servers hide the thinking, which then shows only as more tokens than the reply has bytes. */
function thoughtApart({ content, usage: { outputTokens } }: LanguageModelV3GenerateResult): boolean {
  if (outputTokens.reasoning || content.some(({ type }) => type === "reasoning")) return true;
  return (outputTokens.total ?? 0) > Buffer.byteLength(writtenIn(content)) + FRAMING.message;
}

function writtenIn(content: LanguageModelV3Content[]): string {
  return content.map((part) => ("text" in part ? part.text : "input" in part ? part.input : "")).join("");
}

function finishOf({ provider }: Endpoint, { finishReason }: LanguageModelV3GenerateResult): Completion["finish"] {
  switch (finishReason.unified) {
    case "stop":
    case "tool-calls":
      return "complete";
    case "length":
      return "cut-off";
    case "content-filter":
      return "blocked";
    case "error":
      return "invalid";
    case "other":
      // Hosted providers add reasons for bad endings. Small servers have their own words for a good one.
      return PROVIDERS[provider].hosted || finishReason.raw === "error" ? "invalid" : "complete";
  }
}

function partsIn({ provider, dialect }: Endpoint, result: LanguageModelV3GenerateResult): AssistantPart[] {
  const parts = result.content.flatMap((part) => toPart(part, dialect));
  if (provider !== "compatible") return parts;
  return [...receivedReasoning(result.response?.body), ...parts.filter(({ type }) => type !== "reasoning")];
}

function toPart(part: LanguageModelV3Content, { plainTools }: Dialect): AssistantPart[] {
  const metadata = part.providerMetadata;
  if (part.type === "tool-call") {
    const given = parseArguments(part.input) as { json?: unknown };
    const input = plainTools && typeof given.json === "string" ? parseArguments(given.json) : given;
    return [{ type: part.type, id: part.toolCallId, name: part.toolName, input, metadata }];
  }
  const worthKeeping = part.type === "reasoning" || (part.type === "text" && part.text !== "");
  return worthKeeping ? [{ type: part.type, text: part.text, metadata }] : [];
}

/** A server that reports no usage, or counts that cannot be true, is charged an estimate, so that the caps still bite. */
function countTokens({ usage, content }: LanguageModelV3GenerateResult, prompt: number, limit: number): TokenCounts {
  const { total, noCache, cacheRead, cacheWrite } = usage.inputTokens;
  const output = usage.outputTokens.total;
  const isInputCredible = total && [total, noCache, cacheRead, cacheWrite].every((count) => isCount(count ?? 0));
  return {
    ...(isInputCredible ? { input: total, cacheRead, cacheWrite } : { input: prompt }),
    output: output && isCount(output) ? output : Math.min(limit, estimateTokens(writtenIn(content))),
  };
}

/** No model takes or writes this many tokens in one call. */
const MOST_TOKENS = 1e8;
const isCount = (count: number): boolean => Number.isInteger(count) && count >= 0 && count < MOST_TOKENS;
