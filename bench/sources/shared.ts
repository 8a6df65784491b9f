import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { scratchFolder, timeCommand } from "../shared.ts";

export const CORPORA = ["corpus-multihop-wiki", "corpus-expertqa-web"];

export interface CorpusItem {
  id: string;
  title: string;
  text: string;
}

export const dataFolder = process.argv[2] ?? "";
if (!dataFolder) throw new Error("Give the folder of public evaluation data as the first argument.");

export const scratch = scratchFolder();

export function readData(path: string): Buffer {
  const bytes = readFileSync(join(dataFolder, path));
  return path.endsWith(".gz") ? gunzipSync(bytes) : bytes;
}

export function parseLines<Item>(text: string | Buffer): Item[] {
  return text
    .toString()
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
}

/** Writes each item as a Markdown file in a new folder. */
export function writeCorpus(name: string, items: CorpusItem[]): string {
  const folder = join(scratch, name);
  mkdirSync(folder);
  for (const { id, title, text } of items) writeFileSync(join(folder, `${id}.md`), `# ${title}\n\n${text}\n`);
  return folder;
}

export async function conductor(args: string[]): Promise<{ stdout: string; seconds: number; megabytes: number }> {
  const { ms, ...result } = await timeCommand(args, { CONDUCTOR_HOME: join(scratch, "home") });
  return { ...result, seconds: ms / 1000 };
}

export const mean = (values: number[]): number => values.reduce((sum, value) => sum + value, 0) / values.length;
