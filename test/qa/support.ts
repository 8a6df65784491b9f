import { modelRunner } from "../../src/agents/runner.ts";
import { briefFromText } from "../../src/build/supplied-brief.ts";
import { loadRoster, teamNamed } from "../../src/build/teams/load.ts";
import qa from "../../src/build/teams/qa/index.ts";
import { openModels } from "../../src/models/models.ts";
import { saveRecipe } from "../../src/workspace/recipe/saved.ts";
import { openWorkspace } from "../../src/workspace/workspace.ts";
import { openTestEngine } from "../support/engine.ts";
import { startModelServer } from "../support/model-server.ts";

export const act = (...steps) => ({ name: "act", input: { steps } });
export const report = (...findings) => ({ name: "finish", input: { summary: "Looked.", findings } });
export const agentOf = ({ system }) => /^Agent: qa\/(\S+)/.exec(system)?.[1];

/** `turns` gives each specialist's replies: a list of lists of calls, or a function of the request. The rest find nothing. */
export function scriptQa(turns, plan = { briefings: [] }) {
  return async (request) => {
    const agent = agentOf(request);
    if (agent === "orchestrator") {
      const input = request.prompt.startsWith("Brief") ? plan : { summary: "All is well." };
      return { toolCalls: [{ name: "finish", input }] };
    }
    const own = turns[agent] ?? [];
    const reply = typeof own === "function" ? await own(request) : (own[request.turn] ?? own.at(-1) ?? [report()]);
    return Array.isArray(reply) ? { toolCalls: reply } : reply;
  };
}

/** One turn of the real team on the real engine: {run, engine, model}. The summary is `run.output`. */
export async function runQa({ dir, base, commit }, { recipe, brief, feature, mockup = undefined, script }) {
  const model = await startModelServer(script);
  const documents = {
    brief: briefFromText(brief, ""),
    feature: { commit, summary: "Built.", howToTry: "", changedFiles: [], ...feature },
    design: mockup && { html: mockup, summary: "" },
  };
  const run = async (handle, input, settings) => {
    await saveRecipe(dir, recipe, settings);
    const workspace = await openWorkspace({ runId: handle.id, repo: dir, base, settings, signal: handle.signal });
    const team = teamNamed(loadRoster(settings), "qa");
    const models = openModels(model.choice, settings);
    const context = {
      run: handle,
      input,
      settings,
      runner: modelRunner(models, settings),
      workspace,
      base,
      team,
      documents,
      instruction: "",
      version: 1,
    };
    return qa.run(context).finally(() => workspace.close());
  };
  const engine = await openTestEngine([{ kind: "qa", version: 1, run }], {
    settings: { PATH: process.env.PATH, ...model.env },
  });
  return { engine, model, run: await engine.start({ repo: dir, idea: "" }) };
}

export const statusesOf = ({ checks }) => Object.fromEntries(checks.map(({ name, status }) => [name, status]));
