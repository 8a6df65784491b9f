// A scripted build's wall time against its longest chain of model and tool calls, as its journal records them.
// The model has the simulated world's delays. Git, the sandbox, the tests and the browser are real.
import { openStore } from "../src/engine/store/store.ts";
import { loadSettings } from "../src/settings.ts";
import { startRepository } from "../src/workspace/git/start.ts";
import { scriptAgents } from "../test/support/agents.ts";
import { buildScript, IDEA, LIBRARY, WEB_APP } from "../test/support/scripted-build.ts";
import { serveScriptedModel } from "../test/support/scripted-model.ts";
import { note, scratchFolder, timeCommand } from "./shared.ts";
import { modelMs, tokensIn } from "./world/world.ts";

interface Call {
  key: string;
  start: number;
  end: number;
}

const CALL_KINDS = ["model", "tool", "search", "fetch"];
const NOTABLE_GAP_MS = 150;

console.table({ library: await measure(false), "web app": await measure(true) });

async function measure(web: boolean) {
  const script = scriptAgents(buildScript({ web }));
  const model = await serveScriptedModel(async (request) => {
    const reply = await script(request);
    return { ...(reply as object), delayMs: modelMs(tokensIn(JSON.stringify(reply))) };
  });
  const env = { ...model.env, CONDUCTOR_HOME: scratchFolder(), CONDUCTOR_MODEL_PRICE: "1,5" };
  const repo = scratchFolder(web ? WEB_APP : LIBRARY);
  startRepository(repo, "Start");
  const startedAt = Date.now();
  const { ms } = await timeCommand(["build", IDEA, "--repo", repo, "--yes"], env).finally(model.close);

  const calls = await callsIn(env);
  const chain = longestChain(calls);
  for (const [index, { key, start }] of [...chain, { key: "the exit", start: startedAt + ms }].entries()) {
    const gap = Math.round(start - (chain[index - 1]?.end ?? startedAt));
    if (gap >= NOTABLE_GAP_MS) note(`${gap} ms before ${key}`);
  }
  const round = (value: number) => Number(value.toFixed(2));
  const chainMs = lengthOf(chain);
  return {
    calls: calls.length,
    "wall s": round(ms / 1000),
    "chain s": round(chainMs / 1000),
    ratio: round(ms / chainMs),
  };
}

/** In the order in which they ended. */
async function callsIn(env: Record<string, string>): Promise<Call[]> {
  const { db, close } = await openStore(loadSettings(env));
  const steps = await db.selectFrom("steps").selectAll().where("kind", "in", CALL_KINDS).orderBy("ended_at").execute();
  await close();
  return steps.map((step) => ({ key: JSON.parse(step.details).key, start: step.started_at, end: step.ended_at }));
}

function lengthOf(chain: Call[]): number {
  return chain.reduce((sum, { start, end }) => sum + end - start, 0);
}

/** The calls of greatest total length of which each began after the one before had ended. */
function longestChain(calls: Call[]): Call[] {
  const best: Call[][] = [];
  for (const [index, call] of calls.entries()) {
    const before = calls.slice(0, index).findLastIndex(({ end }) => end <= call.start);
    const [withIt, without] = [[...(best[before] ?? []), call], best.at(-1) ?? []];
    best.push(lengthOf(withIt) > lengthOf(without) ? withIt : without);
  }
  return best.at(-1) ?? [];
}
