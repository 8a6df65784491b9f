import { readFileSync, statSync } from "node:fs";
import { isNode, LineCounter, parseDocument } from "yaml";
import { z } from "zod";
import { UsageError } from "../../errors.ts";
import { listSetting } from "../../settings.ts";
import { decodeText } from "../../sources/read/decode.ts";
import { GATES, type Specialist } from "./types.ts";

const MOST_BYTES = 200_000;

export const Name = z.string().regex(/^[a-z][a-z0-9-]{0,39}$/, "Use lower-case letters, digits and hyphens");

const list = <T>(item: z.ZodType<T>) =>
  z.preprocess((value) => (typeof value === "string" ? listSetting(value) : (value ?? [])), z.array(item));

const Manifest = z.strictObject({
  description: z.string().trim().min(1),
  takes: list(Name),
  uses: list(Name),
  gives: Name,
  gates: list(z.enum(GATES)),
  informs: list(Name),
});
export type Manifest = z.infer<typeof Manifest>;

// Files written for Claude Code carry other keys too, which are ignored.
const Header = z.object({
  name: z.string().trim().min(1),
  description: z.string().trim().min(1),
  tools: list(z.string()).optional(),
  model: z.string().optional(),
  maxTurns: z.int().min(1).max(1000).optional(),
});

/** A parsed YAML text that can still point at the line of a key. */
export interface Located<T> {
  value: T;
  fault(key: string, problem: string): UsageError;
}

export function readManifest(file: string): Located<Manifest> {
  return parseYaml(file, readText(file), Manifest);
}

export function readSpecialist(file: string): Specialist {
  const lines = readText(file).split("\n");
  const isFence = (line = "") => line.trimEnd() === "---";
  if (!isFence(lines[0])) throw faultAt(file, 1, "It must open with a header between two lines of ---.");
  const end = lines.findIndex((line, index) => index > 0 && isFence(line));
  if (end === -1) throw faultAt(file, 1, "The header that opens here has no closing ---.");

  // The first line stays, empty, so that YAML's line numbers are the file's.
  const header = ["", ...lines.slice(1, end).map(quoteDescription)].join("\n");
  const { name, description, tools, model, maxTurns } = parseYaml(file, header, Header).value;
  const prompt = lines
    .slice(end + 1)
    .join("\n")
    .trim();
  if (!prompt) throw faultAt(file, end + 2, "The prompt under the header is empty.");
  // Claude Code can narrow a tool, as in `Bash(git:*)`. Here the sandbox does that.
  const toolNames = tools?.map((tool) => tool.split("(")[0] ?? tool);
  return { name, description, prompt, tools: toolNames, fast: model === "haiku" || model === "fast", maxTurns };
}

/** Claude Code accepts colons in an unquoted description, and YAML does not. */
function quoteDescription(line: string): string {
  const text = line.startsWith("description:") ? line.slice("description:".length).trim() : "";
  return /^[^"'>|]/.test(text) && /:( |$)/.test(text) ? `description: ${JSON.stringify(text)}` : line;
}

function parseYaml<T>(file: string, text: string, schema: z.ZodType<T>): Located<T> {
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

function readText(file: string): string {
  if (statSync(file).size > MOST_BYTES) throw faultAt(file, 1, `It is larger than ${MOST_BYTES / 1000} KB.`);
  const text = decodeText(readFileSync(file)).replace(/\r\n?/g, "\n");
  const garbled = text.split("\n").findIndex((line) => /[\uFFFD\0]/.test(line));
  if (garbled !== -1) throw faultAt(file, garbled + 1, "This is not UTF-8 text. Save the file as UTF-8.");
  return text;
}

function faultAt(file: string, line: number, problem: string): UsageError {
  return new UsageError(`${file}:${line}: ${problem}`);
}
