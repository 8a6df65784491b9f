// What one machine can carry: whole reports a second when nothing is delayed, and waiting runs per GB. Linux only.
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";
import { conductor, conventional, type Launch, type System, startSystem } from "./peers/systems.ts";
import { note } from "./shared.ts";
import { isWriting } from "./world/replies.ts";
import { openWorld } from "./world/world.ts";

/** Enough to keep every core busy. */
const AT_ONCE = 2 * availableParallelism();
const BATCH = 50;
const PHASE_MS = 20_000;
/** A service runs for days, and V8 goes on compiling each worker's code for its first hundred runs and more. */
const WARM_UP_PHASES = 3;

const SYSTEMS: Record<string, { launch(runs: number): Launch; held: number }> = {
  conductor: { launch: (runs) => conductor({ runs, workers: availableParallelism() }), held: 200 },
  "conductor-one-process": { launch: (runs) => conductor({ runs, workers: 1 }), held: 200 },
  conventional: { launch: (runs) => conventional({ kind: "prefork", runs }), held: 32 },
  "conventional-threads": { launch: (runs) => conventional({ kind: "threads", runs }), held: 200 },
};

const options = { only: { type: "string", multiple: true }, "no-memory": { type: "boolean" } } as const;
const { values: flags, positionals } = parseArgs({ allowPositionals: true, options });
const world = await openWorld(positionals[0]);
const results: Record<string, object> = {};
try {
  for (const [name, { launch, held }] of Object.entries(SYSTEMS)) {
    if (flags.only && !flags.only.includes(name)) continue;
    note(`Measuring ${name}…`);
    const speed = await using(launch(AT_ONCE), throughput);
    const size = flags["no-memory"] ? {} : await using(launch(held), (system) => memory(system, held));
    results[name] = { ...speed, ...size };
  }
} finally {
  world.close();
}
console.table(results);

async function using(launch: Launch, measure: (system: System) => Promise<object>): Promise<object> {
  const system = await startSystem(world, launch);
  return measure(system).finally(system.stop);
}

async function throughput({ submit, reportOf, workers }: System) {
  const topic = world.set({ seed: 1, instant: true });
  const cpuSeconds = () => sumOverGroups(workers, "stat", cpuSecondsIn);
  async function phase() {
    const [started, cpuBefore] = [performance.now(), cpuSeconds()];
    let runs = 0;
    for (; performance.now() - started < PHASE_MS; runs += BATCH) {
      const ids = await Promise.all(Array.from({ length: BATCH }, () => submit({ topic })));
      for (const id of ids) await reportOf(id, 100);
    }
    const rate = Number((runs / ((performance.now() - started) / 1000)).toFixed(2));
    return { rate, cpuMs: Math.round(((cpuSeconds() - cpuBefore) / runs) * 1000) };
  }
  const first = await phase();
  for (let done = 1; done < WARM_UP_PHASES; done++) await phase();
  const warm = await phase();
  return { "runs a second": warm.rate, "while warming up": first.rate, "worker CPU ms a run": warm.cpuMs };
}

/** Each run has done its research, and waits for the model to write. */
async function memory({ submit, workers }: System, count: number) {
  const waiting = new Set<string | undefined>();
  const holds = (prompt: string) => isWriting(prompt) && Boolean(waiting.add(/Case \d+/.exec(prompt)?.[0]));
  const topic = world.set({ seed: 1, instant: true, holds });
  for (let number = 0; waiting.size < count; await sleep(20)) {
    world.check();
    if (number < Math.min(count, waiting.size + AT_ONCE)) await submit({ topic: `Case ${number++}: ${topic}` });
  }
  // Proportional size, so that memory which forked workers share is counted once.
  const megabytes = sumOverGroups(workers, "smaps_rollup", (text) => Number(/^Pss: +(\d+)/m.exec(text)?.[1]) / 1024);
  return { held: count, "worker MB": Math.round(megabytes), "runs per GB": Math.round((count * 1024) / megabytes) };
}

function sumOverGroups(leaders: System["workers"], file: string, read: (text: string) => number): number {
  const pids =
    execFileSync("pgrep", ["-g", leaders.map(({ pid }) => pid).join()], { encoding: "utf8" }).match(/\d+/g) ?? [];
  return pids.reduce((sum, pid) => sum + read(readFileSync(`/proc/${pid}/${file}`, "utf8")), 0);
}

function cpuSecondsIn(stat: string): number {
  const [user, system] = stat.slice(stat.lastIndexOf(")")).split(" ").slice(12, 14);
  return (Number(user) + Number(system)) / 100;
}
