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
    files: { type: "boolean" },
    fact: { type: "boolean" },
    command: { type: "boolean" },
    calls: { type: "boolean" },
  },
});

interface Reporter {
  /** `onSection` is called when the first checked section can be read. */
  write(topic: string, onSection: () => void): Promise<string>;
  stop?(): Promise<void>;
}

const SYSTEMS: Record<string, () => Promise<Reporter>> = {
  conductor: async () => (flags.command ? { write: fromCommand } : served(conductor(undefined, writers, docs), true)),
  "one-agent": async () => ({ write: (topic) => oneAgentReport(world, topic) }),
  "gpt-researcher": () => served(gptResearcher),
  conventional: () => served(conventional()),
};

const world = await openWorld(positionals[0]);
const docs = flags.files ? ["--docs", scratchFolder(world.files)] : [];
const writers = { CONDUCTOR_WRITERS: flags.writers };
// The other peers are set up for the web alone, and only Conductor has been sampled on single facts.
const chosen =
  flags.only ?? (flags.fact ? ["conductor"] : flags.files ? ["conductor", "one-agent"] : Object.keys(SYSTEMS));
const results: Record<string, Awaited<ReturnType<typeof measure>>> = {};
try {
  for (const [name, start] of Object.entries(SYSTEMS)) {
    if (chosen.includes(name)) results[name] = await measure(name, start);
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
  const rounds: Record<"seconds" | "first" | "tokens" | "calls" | "words" | "sources", number>[] = [];
  try {
    for (let seed = 1; seed <= Number(flags.rounds); seed++) {
      const topic = world.set({ seed, local: flags.files, fact: flags.fact });
      const started = performance.now();
      const elapsed = () => Math.round((performance.now() - started) / 10) / 100;
      let first: number | undefined;
      const report = await system.write(topic, () => (first = elapsed()));
      const seconds = elapsed();
      const tokens = world.calls.reduce((sum, { input, output }) => sum + input + output, 0);
      rounds.push({ seconds, first: first ?? seconds, tokens, calls: world.calls.length, ...sizeOf(report) });
      note(`  round ${seed}: ${JSON.stringify(rounds.at(-1))}`);
      for (const { atMs, kind, input, output } of flags.calls ? world.calls : []) {
        note(`    ${(atMs / 1000).toFixed(2)} s  ${kind}: ${input} tokens in, ${output} out`);
      }
    }
  } finally {
    await system.stop?.();
  }
  const middle = (figure: keyof (typeof rounds)[number]) => median(rounds.map((round) => round[figure]));
  return {
    seconds: middle("seconds"),
    "first section": middle("first"),
    tokens: middle("tokens"),
    calls: middle("calls"),
    words: middle("words"),
  };
}

async function served(launch: Launch, hasSections = false): Promise<Reporter> {
  const { submit, reportOf, firstSectionOf, stop } = await startSystem(world, launch);
  async function write(topic: string, onSection: () => void): Promise<string> {
    const id = await submit({ topic, depth: flags.depth });
    const [report] = await Promise.all([reportOf(id), hasSections && firstSectionOf(id).then(onSection)]);
    return report;
  }
  return { write, stop };
}

/** With the start of a new process, and a new store. */
async function fromCommand(topic: string): Promise<string> {
  const settings = { ...conductorSettings(world, scratchFolder()), ...writers };
  return (await timeCommand(["research", topic, "--depth", flags.depth, ...docs], settings)).stdout;
}

/** The words of the paragraphs above the list of sources, without citations, and the sources in that list. */
function sizeOf(report: string): { words: number; sources: number } {
  const [body = "", list = ""] = report.split(/^## (?:Sources|References)$/m);
  const paragraphs = body.replace(/^[#-].*$/gm, "").replace(/\(Source \w, n\.d\.\)/g, "");
  const sources = list.split(/^#/m)[0]?.match(/^.+$/gm)?.length ?? 0;
  return { words: paragraphs.match(/\p{L}+/gu)?.length ?? 0, sources };
}
