import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { packagePath } from "../../src/package.ts";

export const CORPORA = ["corpus-multihop-wiki", "corpus-expertqa-web"];

export interface CorpusItem {
  id: string;
  title: string;
  text: string;
}

export const dataFolder = process.argv[2] ?? "";
if (!dataFolder) throw new Error("Give the folder of public evaluation data as the first argument.");

export const scratch = mkdtempSync(join(tmpdir(), "conductor-bench-"));
process.on("exit", () => rmSync(scratch, { recursive: true, force: true }));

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

/** Runs the built command, and measures the whole process. */
export function conductor(args: string[]): { stdout: string; seconds: number; megabytes: number } {
  const reportMemory =
    "data:text/javascript,process.on('exit',()=>console.error('rss',process.resourceUsage().maxRSS))";
  const started = performance.now();
  const { stdout, stderr } = spawnSync(
    process.execPath,
    ["--import", reportMemory, packagePath("bin/conductor.js"), ...args],
    {
      env: { CONDUCTOR_HOME: join(scratch, "home") },
      encoding: "utf8",
      maxBuffer: 2 ** 28,
    },
  );
  if (!stdout) throw new Error(stderr);
  return {
    stdout,
    seconds: (performance.now() - started) / 1000,
    megabytes: Number(stderr.match(/rss (\d+)/)?.[1]) / 1024,
  };
}

export const mean = (values: number[]): number => values.reduce((sum, value) => sum + value, 0) / values.length;
