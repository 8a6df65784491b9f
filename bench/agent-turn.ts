// Conductor's own time for one agent turn, and the size of the journal, over a long conversation.

import { sql } from "kysely";
import { z } from "zod";
import { modelRunner } from "../src/agents/runner.ts";
import { defineTool } from "../src/agents/types.ts";
import { requireSpecialist } from "../src/build/specialists.ts";
import type { TeamContext } from "../src/build/teams/types.ts";
import { createRun } from "../src/engine/lifecycle.ts";
import { findRun } from "../src/engine/store/queries.ts";
import { openStore } from "../src/engine/store/store.ts";
import type { Workflow } from "../src/engine/types.ts";
import { createWorker } from "../src/engine/worker.ts";
import { openModels } from "../src/models/models.ts";
import { loadSettings } from "../src/settings.ts";
import { scratchFolder } from "./shared.ts";
import { listen } from "./world/web.ts";

const turns = Number(process.argv[2] ?? 500);
const arrivals: number[] = [];

// It answers at once and parses nothing, so the time between two requests is Conductor's, HTTP included.
const server = await listen((request, response) => {
  request.resume().on("end", () => {
    const turn = arrivals.push(performance.now());
    const [name, input] = turn < turns ? ["read", { path: `file-${turn}.js` }] : ["finish", {}];
    const call = { id: `call-${turn}`, type: "function", function: { name, arguments: JSON.stringify(input) } };
    const message = { role: "assistant", content: "", tool_calls: [call] };
    const usage = { prompt_tokens: Math.ceil(Number(request.headers["content-length"]) / 4), completion_tokens: 20 };
    response.setHeader("content-type", "application/json");
    response.end(JSON.stringify({ choices: [{ index: 0, message, finish_reason: "tool_calls" }], usage }));
  });
});

const read = defineTool({
  name: "read",
  description: "Returns 2 KB of text.",
  input: z.object({ path: z.string() }),
  execute: async ({ path }) => `export const name = "${path}"; // one line of a file\n`.repeat(40),
});

const workflow: Workflow = {
  kind: "bench",
  version: 1,
  run(run, _input, settings) {
    const baseUrl = `${server.origin}/v1`;
    const model = "compatible:instant";
    const models = openModels({ model, fastModel: model, baseUrl, guessed: false }, settings);
    const reader = { agent: "bench/reader", description: "", text: "Read.", fast: false };
    const context = {
      run,
      settings,
      runner: modelRunner(models, settings),
      team: { name: "bench", specialists: { reader } },
    } as unknown as TeamContext;
    return requireSpecialist(context, {
      specialist: "reader",
      task: "Read.",
      tools: [read],
      result: z.object({}),
      maxTurns: turns,
    });
  },
};

const settings = loadSettings({ CONDUCTOR_HOME: scratchFolder(), CONDUCTOR_MODEL_CONTEXT: "200000" });
const store = await openStore(settings);
const worker = createWorker({ store, workflowFor: async () => workflow, settings: () => settings });
const caps = { cost_usd: 1000, tokens: 1e9, seconds: 3600 };
const id = await createRun(store, { workflow, title: "bench", input: {}, caps });
await worker.work(id);
const record = await findRun(store, id);
if (record?.status !== "complete") throw new Error(`The run did not complete: ${record?.errorMessage}`);

const steps = await store.db
  .selectFrom("steps")
  .select(["details", sql<number>`length(details) + length(result)`.as("bytes")])
  .execute();
const turnOf = (details: string): number => Number.parseInt(JSON.parse(details).key.split("/")[1], 10) || 0;
const rows = [1, 2, 3, 4, 5].map((fifth) => {
  const [first, last] = [((fifth - 1) * turns) / 5, (fifth * turns) / 5];
  const times = arrivals.slice(first, last + 1).map((time, index, all) => time - (all[index - 1] ?? time));
  const sorted = times.slice(1).sort((a, b) => a - b);
  const at = (share: number): number => Number(sorted[Math.floor(sorted.length * share)]?.toFixed(1));
  const bytes = steps.filter(({ details }) => turnOf(details) <= last).reduce((sum, step) => sum + step.bytes, 0);
  return {
    turns: `${first + 1}-${last}`,
    "median ms": at(0.5),
    "p95 ms": at(0.95),
    "journal KB": Math.round(bytes / 1000),
  };
});
console.table(rows);

await worker.stop();
await store.close();
server.close();
