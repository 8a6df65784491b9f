// The time to a finished report: Conductor beside its three peers, in one simulated world.
import { parseArgs } from "node:util";
import { oneAgentReport } from "./peers/one-agent.ts";
import {
  conductor,
  conductorSettings,
  conventional,
  gptResearcher,
  type Launch,
  startSystem,
} from "./peers/systems.ts";
import { median, note, scratchFolder, timeCommand } from "./shared.ts";
import { openWorld } from "./world/world.ts";

const { values: flags, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    json: { type: "boolean" },
    rounds: { type: "string", default: "1" },
    only: { type: "string", multiple: true },
    depth: { type: "string", default: "standard" },
    writers: { type: "string", default: "auto" },
    command: { type: "boolean" },
    calls: { type: "boolean" },
  },
});

interface Reporter {
  write(topic: string): Promise<string>;
  stop?(): Promise<void>;
}

const SYSTEMS: Record<string, () => Promise<Reporter>> = {
  conductor: async () =>
    flags.command ? { write: fromCommand } : served(conductor(undefined, { CONDUCTOR_WRITERS: flags.writers })),
  "one-agent": async () => ({ write: (topic) => oneAgentReport(world, topic) }),
  "gpt-researcher": () => served(gptResearcher),
  conventional: () => served(conventional()),
};

const world = await openWorld(positionals[0]);
const results: Record<string, Awaited<ReturnType<typeof measure>>> = {};
try {
  for (const [name, start] of Object.entries(SYSTEMS)) {
    if (flags.only?.includes(name) ?? true) results[name] = await measure(name, start);
  }
} finally {
  world.close();
}

if (flags.json) {
  console.log(JSON.stringify(results, null, 2));
} else {
  const own = results.conductor?.seconds;
  const ratioOf = (seconds: number) => own && { "× Conductor": Number((seconds / own).toFixed(2)) };
  const rows = Object.entries(results).map(([name, row]) => [name, { ...row, ...ratioOf(row.seconds) }]);
  console.table(Object.fromEntries(rows));
}

/** The medians of the rounds. Each round has its own pages and delays, the same for every system. */
async function measure(name: string, start: () => Promise<Reporter>) {
  note(`Starting ${name}…`);
  const system = await start();
  const rounds: Record<"seconds" | "tokens" | "calls" | "words" | "sources", number>[] = [];
  try {
    for (let seed = 1; seed <= Number(flags.rounds); seed++) {
      const topic = world.set({ seed });
      const started = performance.now();
      const report = await system.write(topic);
      const seconds = Math.round((performance.now() - started) / 10) / 100;
      const tokens = world.calls.reduce((sum, { input, output }) => sum + input + output, 0);
      rounds.push({ seconds, tokens, calls: world.calls.length, ...sizeOf(report) });
      note(`  round ${seed}: ${JSON.stringify(rounds.at(-1))}`);
      for (const { atMs, kind, input, output } of flags.calls ? world.calls : []) {
        note(`    ${(atMs / 1000).toFixed(2)} s  ${kind}: ${input} tokens in, ${output} out`);
      }
    }
  } finally {
    await system.stop?.();
  }
  const middle = (figure: keyof (typeof rounds)[number]) => median(rounds.map((round) => round[figure]));
  return { seconds: middle("seconds"), tokens: middle("tokens"), calls: middle("calls"), words: middle("words") };
}

async function served(launch: Launch): Promise<Reporter> {
  const { submit, reportOf, stop } = await startSystem(world, launch);
  return { write: async (topic) => reportOf(await submit({ topic, depth: flags.depth })), stop };
}

/** With the start of a new process, and a new store. */
async function fromCommand(topic: string): Promise<string> {
  const settings = { ...conductorSettings(world, scratchFolder()), CONDUCTOR_WRITERS: flags.writers };
  return (await timeCommand(["research", topic, "--depth", flags.depth], settings)).stdout;
}

/** The words of the paragraphs above the list of sources, without citations, and the sources in that list. */
function sizeOf(report: string): { words: number; sources: number } {
  const [body = "", list = ""] = report.split(/^## (?:Sources|References)$/m);
  const paragraphs = body.replace(/^[#-].*$/gm, "").replace(/\(Source \w, n\.d\.\)/g, "");
  const sources = list.split(/^#/m)[0]?.match(/^.+$/gm)?.length ?? 0;
  return { words: paragraphs.match(/\p{L}+/gu)?.length ?? 0, sources };
}
