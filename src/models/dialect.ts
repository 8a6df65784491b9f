import { type ModelRequest, sentParts } from "./request.ts";

/** What a server accepts. Servers differ and few say how, so this is learned from their answers. */
export interface Dialect {
  /** The most tokens of prompt and reply in one request. */
  window: number;
  maxOutputTokens?: number;
  /** The model spends output tokens on thinking, so its limit needs room for that. */
  thinks?: boolean;
  noSchema?: boolean;
  noImages?: boolean;
  noThinkingLevel?: boolean;
  /** The output limit goes in `max_completion_tokens`. */
  renamedLimit?: boolean;
}

const OUTPUT_LIMIT_NAME = /max_?(completion_|output_?)?tokens/i;

/** The change that answers a server's complaint about a request sent in the dialect `used`, if there is one. */
export function adaptTo(
  complaint: string,
  used: Dialect,
  request: ModelRequest,
  outputLimit: number,
): Partial<Dialect> | undefined {
  if (!used.renamedLimit && /use .?max_completion_tokens/i.test(complaint)) return { renamedLimit: true };
  if (OUTPUT_LIMIT_NAME.test(complaint)) {
    const named = (complaint.match(/\b\d{4,6}\b/g) ?? []).map(Number).filter((number) => number < outputLimit);
    if (named.length > 0) return { maxOutputTokens: Math.max(...named) };
  }
  if (!used.noThinkingLevel && /thinking.?level|effort/i.test(complaint)) return { noThinkingLevel: true };
  if (!used.noSchema && request.format && /response_?format|schema|grammar|json mode/i.test(complaint)) {
    return { noSchema: true };
  }
  if (!used.noImages && hasImages(request) && refusesImages(complaint)) return { noImages: true };
  return undefined;
}

export function hasImages({ messages }: ModelRequest): boolean {
  return messages.some((message) => sentParts(message).some((part) => part.type === "image"));
}

function refusesImages(complaint: string): boolean {
  return /image|vision|multimodal/i.test(complaint) && /support|unknown variant|not a multimodal/i.test(complaint);
}

/** Ollama, OpenRouter, llama.cpp and vLLM each have their own words for a model or server without tool calls. */
export function refusesTools(complaint: string): boolean {
  return /support (for )?(tool|function)|(tools?|function)( \w+)? (is|are) not supported|tool\S* (param|choice) requires/i.test(
    complaint,
  );
}
