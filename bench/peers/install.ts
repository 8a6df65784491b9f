// Installs each peer from PyPI into an environment of its own, in the user's cache folder.
import { execFileSync } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import envPaths from "env-paths";
import { packagePath } from "../../src/package.ts";

export type Peer = "gpt-researcher" | "conventional";

const environmentOf = (peer: Peer): string => join(envPaths("conductor-bench", { suffix: "" }).cache, peer);
export const pythonOf = (peer: Peer): string => join(environmentOf(peer), "bin/python");
export const sourceOf = (peer: Peer): string => packagePath(`bench/peers/${peer}`);

export function install(peer: Peer): void {
  const requirements = join(sourceOf(peer), "requirements.txt");
  const wanted = readFileSync(requirements, "utf8");
  const receipt = join(environmentOf(peer), "installed.txt");
  if (existsSync(receipt) && readFileSync(receipt, "utf8") === wanted) return;

  console.error(`Installing ${peer} in ${environmentOf(peer)}, once. It needs Python 3.11 or later…`);
  // Standard output is kept for the results.
  const run = (program: string, ...args: string[]) => execFileSync(program, args, { stdio: ["ignore", 2, 2] });
  run("python3", "-m", "venv", "--clear", environmentOf(peer));
  run(pythonOf(peer), "-m", "pip", "install", "--quiet", "--no-compile", "--requirement", requirements);
  writeFileSync(receipt, wanted);
}
