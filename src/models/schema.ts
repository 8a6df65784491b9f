// Providers each take a different part of JSON Schema, so models are sent the part that they all take.
// Code still validates every reply against the whole schema.
import type { JSONSchema7, JSONSchema7Definition } from "@ai-sdk/provider";
import type { ZodType } from "zod";
import { remembered } from "../remembered.ts";
import { jsonSchemaOf } from "./request.ts";
import type { ToolSpec } from "./types.ts";

/** Gemini's SDK and Ollama drop limits, so each is also said in the description. */
const IN_WORDS: Record<string, (value: unknown) => string | false> = {
  minimum: (value) => `At least ${value}.`,
  maximum: (value) => `At most ${value}.`,
  exclusiveMinimum: (value) => `Above ${value}.`,
  exclusiveMaximum: (value) => `Below ${value}.`,
  multipleOf: (value) => `A multiple of ${value}.`,
  minItems: (value) => (value === 1 ? "Not empty." : `At least ${value} items.`),
  maxItems: (value) => `At most ${value} items.`,
  minLength: (value) => value !== 1 && `At least ${value} characters.`,
  maxLength: (value) => `At most ${value} characters.`,
  format: (value) => `Format: ${value}.`,
  pattern: (value) => `Matches ${value}`,
  default: (value) => typeof value !== "object" && value !== "" && `Default: ${JSON.stringify(value)}.`,
};

const STRUCTURE = ["type", "enum", "const", "required", "$ref"];
/** These keep a small local model on course. llama.cpp spells a count out in its grammar, and refuses a large one. */
const BOUNDS = ["minimum", "maximum", "minItems", "maxItems", "minLength"];
const LARGEST_BOUND = 1000;

export const portableSchemaOf = remembered((schema: ZodType): JSONSchema7 => portable(jsonSchemaOf(schema)));

export function portableTool({ name, description, schema }: ToolSpec) {
  return { name, description, schema: portableSchemaOf(schema) };
}

function portable(definition: JSONSchema7Definition): JSONSchema7 {
  if (typeof definition === "boolean") return {};
  const { allOf = [], ...own } = definition;
  const layers: JSONSchema7[] = [...allOf.filter((each) => typeof each === "object"), own];
  const schema = layers.reduce(merge);
  const { properties, definitions, items, anyOf } = isRecord(schema) ? asPairs(schema) : schema;

  const kept = Object.entries(schema).filter(
    ([keyword, value]) => STRUCTURE.includes(keyword) || (BOUNDS.includes(keyword) && Number(value) <= LARGEST_BOUND),
  );
  const limits = layers.flatMap((layer) =>
    Object.entries(IN_WORDS).map(([keyword, say]) => {
      const value = layer[keyword as keyof JSONSchema7];
      // The pattern that zod gives a format says the same at length.
      return value !== undefined && !(keyword === "pattern" && layer.format) && say(value);
    }),
  );
  const description = [schema.description, ...limits].filter(Boolean).join(" ");
  return {
    ...Object.fromEntries(kept),
    ...(isRecord(schema) && { type: "array", required: undefined }),
    ...(description && { description }),
    ...(properties && { properties: mapValues(properties, portable) }),
    ...(definitions && { definitions: mapValues(definitions, portable) }),
    ...(items && { items: portable(Array.isArray(items) ? { anyOf: items } : items) }),
    ...(anyOf && { anyOf: anyOf.map(portable) }),
  };
}

function merge(one: JSONSchema7, other: JSONSchema7): JSONSchema7 {
  if (!one.properties || !other.properties) return { ...one, ...other };
  const required = [...new Set([...(one.required ?? []), ...(other.required ?? [])])];
  return { ...one, ...other, properties: { ...one.properties, ...other.properties }, required };
}

/** An object whose keys are the model's to choose. Gemini refuses one, and Anthropic's replies leave it empty. */
function isRecord({ type, properties }: JSONSchema7): boolean {
  return type === "object" && !properties;
}

function asPairs({ propertyNames = { type: "string" }, additionalProperties = {} }: JSONSchema7): JSONSchema7 {
  const properties = { name: propertyNames, value: additionalProperties };
  return { items: { type: "object", properties, required: ["name", "value"] } };
}

/** Turns the lists of names and values that stood for records back into records. */
export function fromPortable(value: unknown, schema: ZodType): unknown {
  return restore(value, jsonSchemaOf(schema));
}

function restore(value: unknown, schema: JSONSchema7Definition | undefined): unknown {
  if (typeof schema !== "object" || typeof value !== "object" || !value) return value;
  const branches = schema.anyOf ?? schema.allOf;
  if (branches) return branches.reduce<unknown>(restore, value);
  if (!Array.isArray(value)) {
    return mapValues(value as Record<string, unknown>, (inner, name) =>
      restore(inner, schema.properties?.[name] ?? schema.additionalProperties),
    );
  }
  if (isRecord(schema) && value.every((pair) => typeof pair?.name === "string")) {
    return restore(Object.fromEntries(value.map((pair) => [pair.name, pair.value])), schema);
  }
  return value.map((item, index) => restore(item, Array.isArray(schema.items) ? schema.items[index] : schema.items));
}

function mapValues<From, To>(record: Record<string, From>, map: (value: From, name: string) => To): Record<string, To> {
  return Object.fromEntries(Object.entries(record).map(([name, value]) => [name, map(value, name)]));
}
