// `npm run bench` lists the benchmarks, and `npm run bench -- NAME` runs one.
import { spawnSync } from "node:child_process";
import { packagePath } from "../src/package.ts";
import { findProgram } from "../test/support/programs.ts";
import { install, type Peer } from "./peers/install.ts";

interface Bench {
  usage: string;
  about: string;
  peers?: Peer[];
}

/** Each is the script of that name in this folder. */
const BENCHES: Record<string, Bench> = {
  report: {
    usage:
      "[DATA] [--json] [--rounds N] [--only SYSTEM] [--depth quick] [--writers one] [--files] [--fact] [--command] [--calls]",
    about: "time and tokens for a report, beside one agent, GPT Researcher and the conventional design",
    peers: ["gpt-researcher", "conventional"],
  },
  capacity: {
    usage: "[DATA] [--only SYSTEM] [--no-memory]",
    about: "runs a second and runs held per GB, beside the conventional design",
    peers: ["conventional"],
  },
  build: { usage: "", about: "a scripted build's wall time against its longest chain of calls" },
  "small-fix": { usage: "", about: "a one-line fix with every gate, beside one agent" },
  commands: {
    usage: "[WORDS...]",
    about: "commands, routes, tools and exports, on usual inputs and on ten times as much",
  },
  cluster: { usage: "takeover|memory|latency|listing|throughput|idle [--embedded]", about: "a cluster under load" },
  faults: { usage: "[RUNS] [SEED] [SECONDS BETWEEN FAULTS]", about: "a cluster whose workers, servers and model fail" },
  page: { usage: "", about: "the web page's first load, and a build with 5,000 events" },
  "agent-turn": { usage: "[TURNS]", about: "Conductor's own time for an agent's turn" },
  workspace: { usage: "[FILES...]", about: "what a worktree adds to an agent's turn" },
  "sources/extraction": { usage: "DATA", about: "how much of a page's article is kept" },
  "sources/pdf": { usage: "DATA", about: "table rows and sentences that PDFs keep; needs pdftotext" },
  "sources/indexing": { usage: "DATA", about: "time and memory of searching 3,000 and 30,000 files" },
  "rework-loop": { usage: "FOLDER", about: "one rework loop on an app with planted faults, with your model" },
};

const [name, ...args] = process.argv.slice(2);
const chosen = Object.entries(BENCHES).find(([key]) => key === name)?.[1];
if (chosen) process.exit(run(chosen));

const isUnknown = name !== undefined && name !== "--help";
const list = Object.entries(BENCHES).map(([name, { usage, about }]) => `  ${name} ${usage}\n      ${about}`);
const text = ["Usage: npm run bench -- NAME [ARGUMENTS]", ...list, "DATA is a folder of public evaluation data."];
(isUnknown ? console.error : console.log)(text.join("\n"));
process.exit(isUnknown ? 2 : 0);

function run({ peers = [] }: Bench): number {
  const missing = peers.length > 0 && ["python3", "initdb", "redis-server"].filter((program) => !findProgram(program));
  if (missing && missing.length > 0) {
    console.error(`The peers need Python, Postgres and Redis. Not found: ${missing.join(", ")}.`);
    return 1;
  }
  for (const peer of peers) install(peer);
  const script = [process.execPath, ...process.execArgv, packagePath(`bench/${name}.ts`), ...args];
  const [program = "", ...rest] = peers.length > 0 ? [...loopbackOnly(), ...script] : script;
  // npm runs scripts in the package's folder; the user's paths are relative to where they typed the command.
  return spawnSync(program, rest, { stdio: "inherit", cwd: process.env.INIT_CWD }).status ?? 1;
}

/** The start of a command that has a network of its own, with nothing on it but loopback. */
function loopbackOnly(): string[] {
  const options = ["--dev-bind", "/", "/", "--unshare-net", "--die-with-parent"];
  if (spawnSync("bwrap", [...options, "true"]).status === 0) return ["bwrap", ...options];
  console.error("Bubblewrap is not available, so only their settings and a proxy keep the peers on loopback.");
  return [];
}
