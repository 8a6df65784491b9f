import { jsonrepair } from "jsonrepair";
import type { ZodType, z } from "zod";
import { jsonSchemaOf } from "./request.ts";
import { fromPortable } from "./schema.ts";

const MOST_CANDIDATES = 20;

/** Finds the value that `schema` asks for in a reply, whatever fences, chatter or small slips surround it. */
export function parseReply<T>(reply: string, schema: ZodType<T>): { value: T } | { problem: string } {
  let closest: { size: number; error: z.ZodError } | undefined;
  for (const candidate of jsonCandidates(reply).slice(-MOST_CANDIDATES).reverse()) {
    const found = looseJson(candidate);
    if (found === undefined) continue;
    for (const reading of readings(found, schema)) {
      const result = schema.safeParse(fromPortable(reading, schema));
      if (result.success) return { value: result.data };
      if (candidate.length > (closest?.size ?? 0)) closest = { size: candidate.length, error: result.error };
    }
  }
  return { problem: closest ? describe(closest.error) : "it holds no complete JSON object." };
}

/** What an object that is still being written holds so far, if that fits `schema`. */
export function parsePreview<T>(soFar: string, schema: ZodType<T>): T | undefined {
  return schema.safeParse(fromPortable(looseJson(soFar.slice(soFar.indexOf("{"))), schema)).data;
}

/** A tool call's arguments, or their text when they are not a whole JSON object. */
export function parseArguments(text: string): unknown {
  if (!text.trim()) return {};
  const [whole] = balancedSpans(text, "{", "}");
  return (whole === text.trim() && looseJson(whole)) || text;
}

/** Only closed values count. Repairing a cut-off one would pass half an answer as the whole. */
function jsonCandidates(reply: string): string[] {
  const isList = /^\s*(```\w*\s*)?\[\s*[{"'\]]/.test(reply);
  return isList ? balancedSpans(reply, "[", "]").slice(0, 1) : balancedSpans(reply, "{", "}");
}

function balancedSpans(text: string, opener: string, closer: string): string[] {
  const spans: string[] = [];
  let [depth, start, inString] = [0, 0, false];
  for (let index = 0; index < text.length; index++) {
    const character = text[index];
    if (inString) {
      if (character === "\\") index++;
      else inString = character !== '"';
    } else if (character === opener) {
      if (depth++ === 0) start = index;
    } else if (depth > 0) {
      inString = character === '"';
      if (character === closer && --depth === 0) spans.push(text.slice(start, index + 1));
    }
  }
  return spans;
}

function looseJson(text: string): unknown {
  for (const mend of [String, jsonrepair]) {
    try {
      return JSON.parse(mend(text));
    } catch {
      // The next way may read it.
    }
  }
  return undefined;
}

/** What the model may have meant: the value, the value in or out of a wrapper, and each without its nulls. */
function* readings(found: unknown, schema: ZodType): Generator<unknown> {
  const names = Object.keys(jsonSchemaOf(schema).properties ?? {});
  const inner = Object.values(found ?? {});
  const shapes = [found];
  if (Array.isArray(found) && names.length === 1) shapes.push({ [String(names[0])]: found });
  if (inner.length === 1) shapes.push(inner[0]);
  for (const shape of shapes) {
    // A schema whose fields all have defaults would accept any object, and so hide a reply in the wrong form.
    const keys = typeof shape === "object" && shape ? Object.keys(shape) : [];
    if (names.length > 0 && keys.length > 0 && !keys.some((key) => names.includes(key))) {
      if (schema.safeParse(shape).success) continue;
    }
    yield shape;
    yield JSON.parse(JSON.stringify(shape), (_, value) => value ?? undefined);
  }
}

function describe({ issues }: z.ZodError): string {
  const lines = issues.slice(0, 6).map(({ path, message }) => `${path.join(".") || "the reply"}: ${message}`);
  return `${lines.join("; ").slice(0, 1000)}.`;
}
