import { describeFormat, type ModelRequest, sentParts } from "./request.ts";

/** Added to the output limit of a model that thinks, because thinking counts against it. */
export const THINKING_TOKENS = 4096;
export const DEFAULT_OUTPUT_TOKENS = 4096;
/** A reply with less room than this is not worth paying for. */
export const LEAST_OUTPUT_TOKENS = 512;

/** What a server wraps around a request: its chat template, and its own instructions for a schema or tools. */
export const FRAMING = { request: 256, message: 16, schema: 512, tools: 768 };
const IMAGE_TOKENS = { usual: 1600, most: 16_384 };

/** About 3.5 characters of English a token, and 1.2 tokens for each Chinese character. */
export function estimateTokens(text: string): number {
  const extraBytes = Buffer.byteLength(text) - text.length;
  return Math.ceil(text.length / 3.5 + extraBytes * 0.45);
}

/** The tokens of prompt that leave room for a reply in this window. */
export function inputLimitOf(window: number): number {
  return Math.floor(window - Math.min(DEFAULT_OUTPUT_TOKENS + THINKING_TOKENS, window / 3));
}

export interface PromptSize {
  /** For fitting the window. */
  estimate: number;
  /** For the budget. A token covers at least one byte, so no tokenizer counts more than this. */
  ceiling: number;
}

export function measurePrompt({ system = "", messages, tools, format }: ModelRequest): PromptSize {
  const size = { estimate: 0, ceiling: FRAMING.request + FRAMING.message * messages.length };
  const addText = (text: string) => {
    size.estimate += estimateTokens(text);
    size.ceiling += Buffer.byteLength(text);
  };
  const addJson = (value: unknown, framing: number) => {
    addText(JSON.stringify(value));
    size.ceiling += framing;
  };

  addText(system);
  // A server may show the model the schema as well as the prompt's copy of it.
  if (format) addJson(format, FRAMING.schema + Buffer.byteLength(describeFormat(format.schema)));
  if (tools?.length) addJson(tools, FRAMING.tools);
  for (const message of messages) {
    if (message.role === "assistant") {
      for (const { metadata, ...part } of message.parts) {
        // A signature can stand for thinking that is counted again as input.
        addJson(part, JSON.stringify(metadata ?? "").length);
      }
    } else if (message.role === "tool") {
      for (const { id, name } of message.results) addJson([id, name], FRAMING.message * 4);
    }
    for (const part of sentParts(message)) {
      if (part.type === "text") {
        addText(part.text);
      } else {
        size.estimate += IMAGE_TOKENS.usual;
        // Some gateways count an image's base64 as if it were text.
        size.ceiling += Math.max(IMAGE_TOKENS.most, Math.ceil(part.data.length / 3));
      }
    }
  }
  return size;
}
