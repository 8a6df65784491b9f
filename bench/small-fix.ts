// A one-line fix with every gate, beside one agent with a shell. Git, the sandbox and the tests are real. Each reply
// takes as long as a capable model's would, at the length that it wrote for a real fix.
import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { startRepository } from "../src/workspace/git/start.ts";
import { agentOf, call, calls, finish, scriptAgents } from "../test/support/agents.ts";
import { buildScript, edit, LIBRARY, write } from "../test/support/scripted-build.ts";
import { serveScriptedModel } from "../test/support/scripted-model.ts";
import { median, scratchFolder, timeCommand } from "./shared.ts";
import { modelMs } from "./world/world.ts";

const ROUNDS = 3;
/** The output tokens of each agent's turns. */
const TOKENS: Record<string, number[]> = {
  "ideation/orchestrator": [216],
  "engineering/test-author": [622],
  "engineering/engineer": [99],
  "engineering/fresh-eyes": [167],
  "qa/functional": [373, 78],
};
/** It reads the files, writes the same test and fix as Conductor's agents, and says what it did. */
const ONE_AGENT_TOKENS = { read: 30, write: 622 + 99, answer: 78 };

const SUM = "export const sum = (a, b) => a - b;\n";
const TEST = `import assert from "node:assert";\nimport { test } from "node:test";\nimport { sum } from "../sum.js";
test("adds", () => assert.equal(sum(1, 2), 3));\n`;
const steps = [
  { do: "command", command: `node -e 'import("./sum.js").then(({ sum }) => console.log(sum(20, 22)))'` },
  { do: "expect_reply", has: "42", criterion: "AC1" },
];
const script = scriptAgents({
  ...buildScript(),
  "ideation/orchestrator": finish({
    reason: "It is one function.",
    small: { title: "Add", problem: "It subtracts.", criteria: ["It adds"], hasInterface: false, files: ["sum.js"] },
  }),
  "engineering/test-author": finish({ report: "Done." }, write("test/sum.test.js", TEST)),
  "engineering/engineer": finish({ report: "Done." }, edit("sum.js", "a - b", "a + b")),
  "engineering/fresh-eyes": finish({
    findings: [],
    handover: { commitSubject: "Add", summary: "It adds.", surface: "library", howToTry: "Call it." },
  }),
  "qa/*": [calls(call("act", { steps })), finish({ summary: "Tried it.", findings: [] })],
});

const model = await serveScriptedModel(async (request) => {
  const tokens = TOKENS[agentOf(request) ?? ""]?.[request.turn] ?? 0;
  return { ...((await script(request)) as object), delayMs: modelMs(tokens) };
});
const [own, peer] = [await seconds(withConductor), await seconds(withOneAgent)];
await model.close();
console.table({ conductor: { seconds: own }, "one-agent": { seconds: peer, "× Conductor": round(peer / own) } });

function round(value: number): number {
  return Number(value.toFixed(2));
}

async function seconds(fix: (repo: string) => Promise<number>): Promise<number> {
  const times: number[] = [];
  while (times.length < ROUNDS) {
    const repo = scratchFolder({ ...LIBRARY, "sum.js": SUM });
    startRepository(repo, "Start");
    times.push(await fix(repo));
  }
  return round(median(times) / 1000);
}

/** A repository is set up once, so that is not timed. */
async function withConductor(repo: string): Promise<number> {
  const env = { ...model.env, CONDUCTOR_HOME: scratchFolder(), CONDUCTOR_MODEL_PRICE: "1,5" };
  await timeCommand(["recipe", "--repo", repo, "--yes"], env);
  return (await timeCommand(["build", "Fix sum", "--repo", repo, "--yes"], env)).ms;
}

async function withOneAgent(repo: string): Promise<number> {
  const started = performance.now();
  await sleep(modelMs(ONE_AGENT_TOKENS.read) + modelMs(ONE_AGENT_TOKENS.write));
  writeFileSync(join(repo, "test/sum.test.js"), TEST);
  writeFileSync(join(repo, "sum.js"), SUM.replace("-", "+"));
  execFileSync(process.execPath, ["--test"], { cwd: repo });
  await sleep(modelMs(ONE_AGENT_TOKENS.answer));
  return performance.now() - started;
}
