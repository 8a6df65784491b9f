// Reads the files under `teams/`. Every fault names its file and line.
import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { isNode, LineCounter, parseDocument } from "yaml";
import { z } from "zod";
import { UsageError } from "../errors.ts";
import { listSetting, type Settings } from "../settings.ts";
import { decodeText } from "../sources/read/decode.ts";

const MOST_BYTES = 200_000;

export const userTeamsFolder = (settings: Settings): string => join(settings.CONDUCTOR_HOME, "teams");

/** A YAML list, or its items in one string with commas. */
export const yamlList = <T>(item: z.ZodType<T>) =>
  z.preprocess((value) => (typeof value === "string" ? listSetting(value) : (value ?? [])), z.array(item));

/** A parsed YAML text that can still point at the line of a key. */
export interface Located<T> {
  value: T;
  fault(key: string, problem: string): UsageError;
}

export function parseYaml<T>(file: string, text: string, schema: z.ZodType<T>): Located<T> {
  const lineCounter = new LineCounter();
  const document = parseDocument(text, { lineCounter, prettyErrors: false });
  const [syntax] = document.errors;
  if (syntax) throw faultAt(file, lineCounter.linePos(syntax.pos[0]).line, `${syntax.message}.`);

  const fault = (key: string, problem: string): UsageError => {
    const node = document.get(key, true);
    return faultAt(file, isNode(node) && node.range ? lineCounter.linePos(node.range[0]).line : 1, problem);
  };
  const parsed = schema.safeParse(document.toJS() ?? {}, {
    error: ({ input }) => (input === undefined ? "It is missing" : undefined),
  });
  if (parsed.success) return { value: parsed.data, fault };
  const { issues } = parsed.error;
  // A misspelt key also shows up as a missing one, and the misspelling is the one with a line.
  const issue = issues.find(({ code }) => code === "unrecognized_keys") ?? issues[0];
  const key = String((issue?.code === "unrecognized_keys" ? issue.keys[0] : issue?.path[0]) ?? "");
  throw fault(key, `${key && `${key}: `}${issue?.message}.`);
}

export function readText(file: string): string {
  if (statSync(file).size > MOST_BYTES) throw faultAt(file, 1, `It is larger than ${MOST_BYTES / 1000} KB.`);
  const text = decodeText(readFileSync(file)).replace(/\r\n?/g, "\n");
  const garbled = text.split("\n").findIndex((line) => /[\uFFFD\0]/.test(line));
  if (garbled !== -1) throw faultAt(file, garbled + 1, "This is not UTF-8 text. Save the file as UTF-8.");
  return text;
}

export function faultAt(file: string, line: number, problem: string): UsageError {
  return new UsageError(`${file}:${line}: ${problem}`);
}

export function visibleEntries(folder: string): string[] {
  return readdirSync(folder)
    .filter((name) => !name.startsWith("."))
    .sort();
}
