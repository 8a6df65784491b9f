import type { JSONSchema7 } from "@ai-sdk/provider";
import { type ZodType, z } from "zod";
import type { Run } from "../engine/types.ts";
import { remembered } from "../remembered.ts";
import type { ChatMessage, ContentPart, MessageContent, Tier } from "./types.ts";

/** One call as plain JSON. It names no model, so that a run can resume on another. */
export interface ModelRequest {
  tier: Tier;
  system?: string;
  messages: ChatMessage[];
  /** Present in a tool loop, even when empty. */
  tools?: { name: string; description: string; schema: JSONSchema7 }[];
  format?: { name: string; schema: JSONSchema7 };
  maxOutputTokens: number;
}

/** What the model must write, which is the schema's input side. */
export const jsonSchemaOf = remembered((schema: ZodType): JSONSchema7 => {
  const options = { target: "draft-7", io: "input", unrepresentable: "any", override: simplify } as const;
  const { $schema: _, ...converted } = z.toJSONSchema(schema, options);
  return converted as JSONSchema7;
});

/** Providers document `anyOf` and not `oneOf`, and the bounds that zod gives every integer only cost tokens. */
function simplify({ jsonSchema: schema }: { jsonSchema: z.core.JSONSchema.BaseSchema }): void {
  if (schema.oneOf) schema.anyOf = schema.oneOf;
  delete schema.oneOf;
  if (schema.minimum === Number.MIN_SAFE_INTEGER) delete schema.minimum;
  if (schema.maximum === Number.MAX_SAFE_INTEGER) delete schema.maximum;
}

/** The reply's form, for a model that is not shown `format`. */
export function describeFormat(schema: JSONSchema7): string {
  return `Reply with one JSON object and nothing else. It must fit this JSON Schema:\n${JSON.stringify(schema)}`;
}

export function partsOf(content: MessageContent): ContentPart[] {
  return typeof content === "string" ? [{ type: "text", text: content }] : content;
}

/** The text and images that we wrote, as opposed to the model. */
export function sentParts(message: ChatMessage): ContentPart[] {
  if (message.role === "assistant") return [];
  return message.role === "user"
    ? partsOf(message.content)
    : message.results.flatMap(({ content }) => partsOf(content));
}

export function textOfParts(parts: ContentPart[]): string {
  return parts.map((part) => (part.type === "text" ? part.text : "[image]")).join("\n");
}

/** A model's move as a step. Its name and result are the same whoever makes it, so a run can change models. */
export function modelStep<T>(
  run: Run,
  key: string,
  request: ModelRequest,
  work: (step: Run) => Promise<T>,
): Promise<T> {
  return run.step(key, work, { input: request, kind: "model", prompt: timelinePrompt(request) });
}

/** Only what follows the model's last message, so that a conversation's journal grows linearly. */
function timelinePrompt({ system, messages }: ModelRequest): string {
  const firstNew = messages.findLastIndex((message) => message.role === "assistant") + 1;
  const texts = messages.slice(firstNew).map((message) => textOfParts(sentParts(message)));
  return (firstNew === 0 && system ? [system, ...texts] : texts).join("\n\n");
}
