// Times what a worktree adds to an agent's turn.
import { execSync } from "node:child_process";
import type { Run } from "../src/engine/types.ts";
import { loadSettings } from "../src/settings.ts";
import { inspectRepository } from "../src/workspace/git/repository.ts";
import { openWorkspace } from "../src/workspace/workspace.ts";
import { median, scratchFolder } from "./shared.ts";

const ROUNDS = 21;
// The journal has a benchmark of its own.
const run = { step: (_key: string, work: (run: Run) => unknown) => work(run) } as Run;

async function medianMs(work: (round: number) => Promise<unknown>, rounds = ROUNDS): Promise<number> {
  const times: number[] = [];
  for (let round = 0; round < rounds; round++) {
    const start = performance.now();
    await work(round);
    times.push(performance.now() - start);
  }
  return Number(median(times).toFixed(1));
}

async function measure(count: number) {
  const modules = Array.from({ length: count }, (_, number) => [
    `part-${Math.floor(number / 50)}/${number}.js`,
    `export const value = ${number};\n`.repeat(80),
  ]);
  const repo = scratchFolder(Object.fromEntries(modules));
  const identity = "-c user.name=Bench -c user.email=bench@example.com -c gc.auto=0";
  execSync(`git init -q && git add -A && git ${identity} commit -qm Start && git gc -q`, { cwd: repo });
  const settings = loadSettings({ ...process.env, CONDUCTOR_HOME: scratchFolder() });
  const workspace = await openWorkspace({ runId: "bench", repo, base: (await inspectRepository(repo)).head, settings });
  const { files } = workspace;
  const step = (work: (round: number) => Promise<unknown>) =>
    medianMs((round) => workspace.change(run, "step", () => work(round)));
  try {
    return {
      files: count,
      checkout: await medianMs(() => files.read("part-0/0.js"), 1),
      read: await step(() => files.read("part-0/0.js")),
      edit: await step((round) => files.write("part-0/0.js", `${round}`)),
      search: await step(() => files.search("value = 7;")),
      command: await step(() => workspace.exec("true")),
    };
  } finally {
    await workspace.close();
  }
}

const counts = process.argv.length > 2 ? process.argv.slice(2).map(Number) : [100, 1000, 10_000];
const rows = [];
for (const count of counts) rows.push(await measure(count));
console.table(rows);
