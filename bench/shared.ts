import { execFile } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { packagePath } from "../src/package.ts";

export type Variables = Record<string, string | undefined>;

const scratch = mkdtempSync(join(tmpdir(), "conductor-bench-"));
process.on("exit", () => rmSync(scratch, { recursive: true, force: true, maxRetries: 5 }));
// A signal would end the process without its exit handlers, and leave servers running.
for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => process.exit(130));

/** A new folder that holds these files, and goes when the benchmark ends. */
export function scratchFolder(files: Record<string, string | Buffer> = {}): string {
  const folder = mkdtempSync(join(scratch, "folder-"));
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), content);
  }
  return folder;
}

const REPORT_MEMORY = "process.on('exit',()=>console.error('rss',process.resourceUsage().maxRSS))";

/** Runs the built command with none of the user's settings, and measures the whole process. */
export async function timeCommand(args: string[], settings: Variables) {
  const command = ["--import", `data:text/javascript,${REPORT_MEMORY}`, packagePath("bin/conductor.js"), ...args];
  const env = { PATH: process.env.PATH, HOME: process.env.HOME, CONDUCTOR_CONTAINER_ENGINE: "none", ...settings };
  const started = performance.now();
  const { stdout, stderr } = await promisify(execFile)(process.execPath, command, { env, maxBuffer: 2 ** 28 });
  return { stdout, ms: performance.now() - started, megabytes: Number(/rss (\d+)/.exec(stderr)?.[1]) / 1024 };
}

export function median(values: number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  return sorted[Math.floor(sorted.length / 2)] ?? Number.NaN;
}

/** An item that must be there. */
export function nth<T>(items: readonly T[], index: number): T {
  const item = items.at(index);
  if (item === undefined) throw new Error(`A list of ${items.length} has no item ${index}.`);
  return item;
}

/** Progress goes to standard error, which leaves standard output to the results. */
export const note = (text: string): void => console.error(text);
