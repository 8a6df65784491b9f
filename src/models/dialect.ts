import type { ModelFailure } from "./failures.ts";
import { type ModelRequest, sentParts } from "./request.ts";
import type { ContentPart } from "./types.ts";

/** What a server accepts. Servers differ and few say how, so this is learned from their answers. */
export interface Dialect {
  /** The most tokens of prompt and reply in one request. */
  window: number;
  maxOutputTokens?: number;
  /** The model spends output tokens on thinking, so its limit needs room for that. */
  thinks?: boolean;
  /** The server shows the model a reply's schema, so the prompt need not. */
  showsSchema?: boolean;
  noSchema?: boolean;
  /** Each tool takes one text, which holds its arguments as JSON, and its description gives the schema. */
  plainTools?: boolean;
  /** The newest images that one request may hold. */
  mostImages?: number;
  /** The model's earlier thinking is not sent back. */
  noReasoning?: boolean;
  noThinkingLevel?: boolean;
  /** Every reply is asked for whole. */
  noStream?: boolean;
  /** The output limit goes in `max_completion_tokens`. */
  renamedLimit?: boolean;
}

const TOOL_SCHEMA = /schema|grammar|function_?declarations|\.parameters/i;
/** Not as part of a model's name. */
const REASONING = /(?<![-\w])(reasoning|thinking|encrypted.content)/i;
const IMAGE_COUNT = /(?:up to|at most|maximum of|more than) (\d+) image/i;
const OUTPUT_LIMIT_NAME = /max_?(completion_|output_?)?tokens/i;

/** The change that answers a server's complaint about a request sent in the dialect `used`, if there is one. */
export function adaptTo(
  { why, facts: { said: complaint, unbilled } }: ModelFailure,
  used: Dialect,
  request: ModelRequest,
  outputLimit: number,
): Partial<Dialect> | undefined {
  // OpenRouter answers 404 when none of a model's hosts takes a part of the request.
  if (!unbilled || !["rejected", "outage", "unknown-model"].includes(why.kind)) return undefined;
  if (!used.renamedLimit && /use .?max_completion_tokens/i.test(complaint)) return { renamedLimit: true };
  if (OUTPUT_LIMIT_NAME.test(complaint)) {
    const named = (complaint.match(/\b\d{4,6}\b/g) ?? []).map(Number).filter((number) => number < outputLimit);
    if (named.length > 0) return { maxOutputTokens: Math.max(...named) };
  }
  if (!used.noThinkingLevel && /thinking.?level|effort/i.test(complaint)) return { noThinkingLevel: true };
  if (!used.noReasoning && hasReasoning(request) && REASONING.test(complaint)) {
    return { noReasoning: true };
  }
  if (!used.plainTools && request.tools?.length && TOOL_SCHEMA.test(complaint)) return { plainTools: true };
  if (!used.noSchema && request.format && /response_?format|schema|grammar|json mode/i.test(complaint)) {
    return { noSchema: true };
  }
  const mostImages = Number(IMAGE_COUNT.exec(complaint)?.[1] ?? (refusesImages(complaint) ? 0 : Infinity));
  return mostImages < Math.min(imagesIn(request).length, used.mostImages ?? Infinity) ? { mostImages } : undefined;
}

export function imagesIn({ messages }: ModelRequest): ContentPart[] {
  return messages.flatMap(sentParts).filter((part) => part.type === "image");
}

export function hasReasoning({ messages }: ModelRequest): boolean {
  return messages.some((each) => each.role === "assistant" && each.parts.some(({ type }) => type === "reasoning"));
}

function refusesImages(complaint: string): boolean {
  if (/content\W* must be a string/i.test(complaint)) return true;
  return /image|vision|multimodal/i.test(complaint) && /support|unknown variant|not a multimodal/i.test(complaint);
}

/** Ollama, OpenRouter, llama.cpp and vLLM each have their own words for a model or server without tool calls. */
export function refusesTools(complaint: string): boolean {
  return /support (for )?(tool|function)|(tools?|function)( \w+)? (is|are) not supported|tool\S* (param|choice) requires/i.test(
    complaint,
  );
}
