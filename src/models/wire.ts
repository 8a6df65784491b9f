import type {
  LanguageModelV3CallOptions,
  LanguageModelV3FunctionTool,
  LanguageModelV3Message,
  LanguageModelV3ToolResultOutput,
  SharedV3ProviderOptions,
} from "@ai-sdk/provider";
import { paragraphs } from "../text.ts";
import { PROVIDERS } from "./catalog.ts";
import { type Dialect, hasReasoning, imagesIn } from "./dialect.ts";
import type { Endpoint } from "./endpoint.ts";
import { returnedReasoning } from "./reasoning.ts";
import { describeFormat, type ModelRequest, partsOf, textOfParts } from "./request.ts";
import type { AssistantMessage, AssistantPart, ChatMessage, ContentPart, MessageContent, ToolResult } from "./types.ts";

const CACHE_UP_TO_HERE = { anthropic: { cacheControl: { type: "ephemeral" } } };
/** Anthropic binds thinking to all that came before it, and otherwise refuses a conversation that was shortened. */
const DROP_STALE_THINKING = { type: "adaptive", blockBinding: { prefixMismatchBehavior: "drop_block" } };
const PLAIN_INPUT = {
  type: "object" as const,
  properties: { json: { type: "string" as const } },
  required: ["json"],
};

/** A request in the AI SDK's terms. It sets no temperature, which recent models refuse. */
export function toCallOptions(endpoint: Endpoint, request: ModelRequest, limit: number): LanguageModelV3CallOptions {
  const { dialect } = endpoint;
  const { messages, tools, format } = request;
  const visible = imageLimiter(request, dialect);
  const prompt = messages.flatMap((message) => toMessages(endpoint, message, visible));
  const isShown = dialect.showsSchema && !dialect.noSchema;
  const system = paragraphs(request.system, format && !isShown && describeFormat(format.schema));
  if (system) prompt.unshift({ role: "system", content: system });
  // The others cache unasked. Anthropic charges for writing, which pays only when a conversation goes on.
  if (tools && endpoint.provider === "anthropic") {
    for (const message of [prompt[0], prompt.at(-1)]) if (message) message.providerOptions = CACHE_UP_TO_HERE;
  }
  return {
    prompt,
    maxOutputTokens: limit,
    tools: tools?.length ? tools.map((tool) => toTool(endpoint, tool)) : undefined,
    responseFormat: format && !dialect.noSchema ? { type: "json", ...format } : undefined,
    providerOptions: providerOptions(endpoint, request),
  };
}

function toTool(
  { provider, dialect }: Endpoint,
  { name, description, schema }: NonNullable<ModelRequest["tools"]>[number],
): LanguageModelV3FunctionTool {
  // OpenAI's strict mode forbids optional properties. Code validates every reply anyway.
  const tool = { type: "function" as const, name, ...(provider === "openai" && { strict: false }) };
  if (!dialect.plainTools) return { ...tool, description, inputSchema: schema };
  const form = `Write the arguments into \`json\`, as one object that fits this JSON Schema:\n${JSON.stringify(schema)}`;
  return { ...tool, description: paragraphs(description, form), inputSchema: PLAIN_INPUT };
}

/** Gives the parts of each message in turn, with a note in place of the oldest images that the server cannot take. */
function imageLimiter(
  request: ModelRequest,
  { mostImages = Infinity }: Dialect,
): (content: MessageContent) => ContentPart[] {
  let excess = imagesIn(request).length - mostImages;
  const why = mostImages === 0 ? "you cannot see images" : `you can see only ${mostImages} at a time`;
  const text = `[An image was left out here, because ${why}. Do not guess what it shows.]`;
  return (content) =>
    partsOf(content).map((part) => (part.type === "image" && excess-- > 0 ? { type: "text", text } : part));
}

function providerOptions({ provider, dialect }: Endpoint, request: ModelRequest): SharedV3ProviderOptions {
  // Thinking is billed as output, so writing code is allowed more of it than reading passages is.
  const wanted = request.tools && request.tier === "main" ? "medium" : "low";
  const level = dialect.noThinkingLevel ? undefined : wanted;
  switch (provider) {
    case "google":
      return { google: { thinkingConfig: level && { thinkingLevel: level } } };
    case "anthropic": {
      const thinking = hasReasoning(request) && !dialect.noReasoning ? DROP_STALE_THINKING : undefined;
      return { anthropic: { effort: level, thinking } };
    }
    case "openai":
      return { openai: { reasoningEffort: level, strictJsonSchema: false, store: false } };
    case "compatible":
      return { compatible: { strictJsonSchema: false } };
    default:
      return {};
  }
}

function toMessages(
  endpoint: Endpoint,
  message: ChatMessage,
  visible: (content: MessageContent) => ContentPart[],
): LanguageModelV3Message[] {
  if (message.role === "user") return [userMessage(visible(message.content))];
  if (message.role === "assistant") return [assistantMessage(endpoint, message)];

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

function assistantMessage({ provider, dialect }: Endpoint, message: AssistantMessage): LanguageModelV3Message {
  const isSaid = ({ type }: AssistantPart) => type !== "reasoning";
  const parts = dialect.noReasoning ? message.parts.filter(isSaid) : message.parts;
  const toPart = (part: AssistantPart) => assistantPart(part, dialect);
  if (provider !== "compatible") return { role: "assistant", content: parts.map(toPart) };
  const providerOptions = { openaiCompatible: returnedReasoning(parts) };
  return { role: "assistant", content: parts.filter(isSaid).map(toPart), providerOptions };
}

function assistantPart({ metadata, ...part }: AssistantPart, { plainTools }: Dialect) {
  // The SDK's compatible provider files a Gemini signature under its own name, but looks for it under `google`.
  const providerOptions = (metadata && { google: metadata.compatible ?? {}, ...metadata }) as SharedV3ProviderOptions;
  if (part.type !== "tool-call") return { ...part, providerOptions };
  // Servers refuse a history in which a call's arguments are not an object.
  const given = typeof part.input === "object" && part.input ? part.input : {};
  const input = plainTools ? { json: JSON.stringify(given) } : given;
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
