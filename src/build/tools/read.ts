import { z } from "zod";
import { defineTool, type Tool } from "../../agents/types.ts";
import { maskWithLabels } from "../../credentials/mask.ts";
import type { Files, Match, Workspace } from "../../workspace/types.ts";
import { maskedFile, maskedText } from "./masks.ts";

// One reply stays small enough that the agent loop has no need to cut it.
const PAGE_CHARACTERS = 16_000;
const LINE_CHARACTERS = 2000;
const MATCH_CHARACTERS = 200;
const MOST_MATCHES = 100;
const MOST_PATHS = 400;

export const FilePath = z.string().min(1).describe("Relative to the repository's root.");

/** Read, Grep and Glob, confined to the worktree. */
export function readTools({ files }: Workspace): Tool[] {
  const read = defineTool({
    name: "Read",
    description: `Reads a text file, up to ${PAGE_CHARACTERS} characters a call. Ask for all the files and pages that you need in one turn.`,
    input: z.object({
      file_path: FilePath,
      offset: z.number().int().min(1).optional().describe("The first line to show."),
      limit: z.number().int().min(1).optional().describe("How many lines to show."),
    }),
    concurrent: true,
    masksByFile: true,
    async execute({ file_path, offset, limit }) {
      return pageOf(maskedText(await files.resolve(file_path), await files.read(file_path)), offset, limit);
    },
  });

  const grep = defineTool({
    name: "Grep",
    description: "Searches the files that git does not ignore. Gives path:line:text.",
    input: z.object({
      pattern: z.string().min(1).describe("An extended regular expression, as for grep -E."),
      path: z.string().optional().describe("A folder, a file or a glob to search in."),
      ignore_case: z.boolean().optional(),
    }),
    concurrent: true,
    masksByFile: true,
    async execute({ pattern, path, ignore_case }) {
      const matches = await files.search(pattern, { path, ignoreCase: ignore_case, limit: MOST_MATCHES + 1 });
      return firstOf(await describeMatches(files, matches), MOST_MATCHES) || "No matches.";
    },
  });

  const glob = defineTool({
    name: "Glob",
    description: "Lists the files that git does not ignore.",
    input: z.object({ pattern: z.string().optional().describe("A folder, or a glob such as src/**/*.js.") }),
    concurrent: true,
    execute: async ({ pattern }) => firstOf(await files.list(pattern), MOST_PATHS) || "No files.",
  });

  return [read, grep, glob];
}

/** Each line is taken from its masked file, since a line from the middle of a key looks like any other. */
async function describeMatches(files: Files, matches: Match[]): Promise<string[]> {
  const linesOf = new Map<string, string[] | undefined>();
  for (const { path } of matches) {
    if (!linesOf.has(path)) linesOf.set(path, (await maskedFile(files, path))?.split("\n"));
  }
  return matches.map(({ path, line, text }) => {
    const shown = linesOf.get(path)?.[line - 1]?.trimEnd() ?? maskWithLabels(text);
    return `${path}:${line}:${cutLine(shown, MATCH_CHARACTERS)}`;
  });
}

/** Lines carry no numbers, so that they can be copied straight into an edit. */
function pageOf(text: string, offset = 1, limit = Number.POSITIVE_INFINITY): string {
  if (text === "") return "The file is empty.";
  const lines = text.replace(/\n$/, "").split("\n");
  if (offset > lines.length) return `The file has only ${lines.length} lines.`;

  const page: string[] = [];
  let size = 0;
  for (const line of lines.slice(offset - 1, offset - 1 + limit)) {
    const shown = cutLine(line, LINE_CHARACTERS);
    size += shown.length + 1;
    if (size > PAGE_CHARACTERS) break;
    page.push(shown);
  }
  if (page.length === lines.length) return page.join("\n");
  return `${page.join("\n")}\n[Lines ${offset} to ${offset + page.length - 1} of ${lines.length}.]`;
}

function cutLine(line: string, length: number): string {
  return line.length > length ? `${line.slice(0, length)}[line cut]` : line;
}

function firstOf(lines: string[], limit: number): string {
  const more = lines.length > limit ? ["[There are more. Narrow the pattern.]"] : [];
  return [...lines.slice(0, limit), ...more].join("\n");
}
