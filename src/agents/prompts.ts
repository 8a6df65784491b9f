import { existsSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { z } from "zod";
import { UsageError } from "../errors.ts";
import { packagePath } from "../package.ts";
import type { Settings } from "../settings.ts";
import { faultAt, parseYaml, readText, userTeamsFolder, visibleEntries, yamlList } from "./team-files.ts";

/** A Markdown file under `teams/`, in Claude Code's subagent format. Plain JSON, so that a run can keep it. */
export interface Prompt {
  /** `TEAM/FILE`, without `.md`. The system prompt opens with `Agent: ` and this. */
  agent: string;
  description: string;
  text: string;
  /** Which of Read, Grep, Glob, Edit, Write and Bash it may use. Absent means all that the code offers. */
  tools?: string[];
  /** `model: haiku` or `model: fast` in the header. */
  fast: boolean;
  maxTurns?: number;
}

/** By file name, without `.md`. */
export type Prompts = Record<string, Prompt>;

// Files written for Claude Code carry other keys too, which are ignored.
const Header = z.object({
  name: z.string().trim().min(1),
  description: z.string().trim().min(1),
  tools: yamlList(z.string()).optional(),
  model: z.string().optional(),
  maxTurns: z.int().min(1).max(1000).optional(),
});

/** The prompts that ship in `teams/TEAM`, with the user's files laid over them. A broken file throws `UsageError`. */
export function loadPrompts(team: string, settings: Settings): Prompts {
  const shipped = readPrompts(packagePath(join("teams", team)));
  const folder = join(userTeamsFolder(settings), team);
  const own = existsSync(folder) ? readPrompts(folder) : {};
  const unknown = Object.keys(own).find((name) => !Object.hasOwn(shipped, name));
  if (unknown) {
    const names = Object.keys(shipped).join(", ");
    throw new UsageError(`${join(folder, `${unknown}.md`)} replaces nobody. The team ${team} has: ${names}.`);
  }
  return { ...shipped, ...own };
}

export function promptNamed(prompts: Prompts, name: string): Prompt {
  const prompt = prompts[name];
  if (!prompt) throw new Error(`The team has no file ${name}.md.`);
  return prompt;
}

export function readPrompts(folder: string): Prompts {
  const files = visibleEntries(folder).filter((file) => file.endsWith(".md") && file.toLowerCase() !== "readme.md");
  return Object.fromEntries(files.map((file) => [basename(file, ".md"), readPrompt(join(folder, file))]));
}

function readPrompt(file: string): Prompt {
  const lines = readText(file).split("\n");
  const isFence = (line = "") => line.trimEnd() === "---";
  if (!isFence(lines[0])) throw faultAt(file, 1, "It must open with a header between two lines of ---.");
  const end = lines.findIndex((line, index) => index > 0 && isFence(line));
  if (end === -1) throw faultAt(file, 1, "The header that opens here has no closing ---.");

  // The first line stays, empty, so that YAML's line numbers are the file's.
  const header = ["", ...lines.slice(1, end).map(quoteDescription)].join("\n");
  const { description, tools, model, maxTurns } = parseYaml(file, header, Header).value;
  const text = lines
    .slice(end + 1)
    .join("\n")
    .trim();
  if (!text) throw faultAt(file, end + 2, "The prompt under the header is empty.");
  // Claude Code can narrow a tool, as in `Bash(git:*)`. Here the sandbox does that.
  const toolNames = tools?.map((tool) => tool.split("(")[0] ?? tool);
  const agent = `${basename(dirname(file))}/${basename(file, ".md")}`;
  return { agent, description, text, tools: toolNames, fast: model === "haiku" || model === "fast", maxTurns };
}

/** Claude Code accepts colons in an unquoted description, and YAML does not. */
function quoteDescription(line: string): string {
  const text = line.startsWith("description:") ? line.slice("description:".length).trim() : "";
  return /^[^"'>|]/.test(text) && /:( |$)/.test(text) ? `description: ${JSON.stringify(text)}` : line;
}
