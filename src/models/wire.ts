import type {
  LanguageModelV3CallOptions,
  LanguageModelV3Message,
  LanguageModelV3ToolResultOutput,
  SharedV3ProviderOptions,
} from "@ai-sdk/provider";
import { PROVIDERS } from "./catalog.ts";
import type { Endpoint } from "./endpoint.ts";
import { type ModelRequest, partsOf, textOfParts } from "./request.ts";
import type { AssistantPart, ChatMessage, Content, ContentPart, ToolResult } from "./types.ts";

const CACHE_UP_TO_HERE = { anthropic: { cacheControl: { type: "ephemeral" } } };
const UNSEEN_IMAGE = "[An image was left out here, because you cannot see images. Do not guess what it shows.]";

/** A request in the AI SDK's terms. It sets no temperature, which recent models refuse. */
export function toCallOptions(endpoint: Endpoint, request: ModelRequest, limit: number): LanguageModelV3CallOptions {
  const { system, messages, tools, format } = request;
  const prompt = messages.flatMap((message) => toMessages(endpoint, message));
  if (system) prompt.unshift({ role: "system", content: system });
  // The others cache unasked. Anthropic charges for writing, which pays only when a conversation goes on.
  if (tools && endpoint.provider === "anthropic") {
    for (const message of [prompt[0], prompt.at(-1)]) if (message) message.providerOptions = CACHE_UP_TO_HERE;
  }
  return {
    prompt,
    maxOutputTokens: limit,
    tools: tools?.length
      ? tools.map(({ schema, ...tool }) => ({ type: "function", ...tool, inputSchema: schema, ...lenient(endpoint) }))
      : undefined,
    responseFormat: format && !endpoint.dialect.noSchema ? { type: "json", ...format } : undefined,
    providerOptions: providerOptions(endpoint, request),
  };
}

/** OpenAI's strict mode forbids optional properties. Code validates every reply anyway. */
function lenient({ provider }: Endpoint): { strict?: false } {
  return provider === "openai" ? { strict: false } : {};
}

function providerOptions({ provider, dialect }: Endpoint, request: ModelRequest): SharedV3ProviderOptions {
  // Thinking is billed as output, so writing code is allowed more of it than reading passages is.
  const wanted = request.tools && request.tier === "main" ? "medium" : "low";
  const level = dialect.noThinkingLevel ? undefined : wanted;
  switch (provider) {
    case "google":
      return { google: { thinkingConfig: level && { thinkingLevel: level } } };
    case "anthropic":
      return { anthropic: { effort: level } };
    case "openai":
      return { openai: { reasoningEffort: level, strictJsonSchema: false, store: false } };
    case "compatible":
      return { compatible: { strictJsonSchema: false } };
    default:
      return {};
  }
}

function toMessages(endpoint: Endpoint, message: ChatMessage): LanguageModelV3Message[] {
  const visible = (content: Content): ContentPart[] =>
    partsOf(content).map((part) =>
      part.type === "image" && endpoint.dialect.noImages ? { type: "text", text: UNSEEN_IMAGE } : part,
    );
  if (message.role === "user") return [userMessage(visible(message.content))];
  if (message.role === "assistant") return [{ role: "assistant", content: message.parts.map(assistantPart) }];

  // The chat completions format allows only text in a tool result, so images follow in a user message.
  const takesImages = Boolean(PROVIDERS[endpoint.provider].hosted);
  const images: ContentPart[] = [];
  const content = message.results.map((result) => {
    const parts = visible(result.content);
    const shown = parts.filter((part) => part.type === "image");
    if (!takesImages && shown.length > 0) images.push({ type: "text", text: `From ${result.name}:` }, ...shown);
    const output = takesImages && shown.length > 0 ? richOutput(parts) : textOutput(result, parts);
    return { type: "tool-result" as const, toolCallId: result.id, toolName: result.name, output };
  });
  return [{ role: "tool", content }, ...(images.length > 0 ? [userMessage(images)] : [])];
}

function userMessage(parts: ContentPart[]): LanguageModelV3Message {
  return { role: "user", content: parts.map((part) => (part.type === "text" ? part : { ...part, type: "file" })) };
}

function assistantPart({ metadata, ...part }: AssistantPart) {
  // The SDK's compatible provider files a Gemini signature under its own name, but looks for it under `google`.
  const providerOptions = (metadata && { google: metadata.compatible ?? {}, ...metadata }) as SharedV3ProviderOptions;
  if (part.type !== "tool-call") return { ...part, providerOptions };
  // Servers refuse a history in which a call's arguments are not an object.
  const input = typeof part.input === "object" && part.input ? part.input : {};
  return { type: part.type, toolCallId: part.id, toolName: part.name, input, providerOptions };
}

function textOutput({ isError }: ToolResult, parts: ContentPart[]): LanguageModelV3ToolResultOutput {
  return { type: isError ? "error-text" : "text", value: textOfParts(parts) };
}

function richOutput(parts: ContentPart[]): LanguageModelV3ToolResultOutput {
  return {
    type: "content",
    value: parts.map((part) => (part.type === "text" ? part : { ...part, type: "image-data" })),
  };
}
