// The two workflows, light enough for every command to know of them, so that `resume` and `worker` can run them.
import { existsSync } from "node:fs";
import type { Workflow } from "../engine/types.ts";
import { modelRefusal } from "../models/choice.ts";
import { runFolder } from "../service/control.ts";
import { judgeSettings } from "./judge/settings.ts";
import type { EvalInput } from "./types.ts";
import type { ScoreInput } from "./workflow.ts";

const evaluation: Workflow<EvalInput> = {
  kind: "eval",
  version: 1,
  async refusal({ model, corpus }, settings) {
    return corpus && !existsSync(corpus)
      ? `The corpus is not on this machine: ${corpus}`
      : modelRefusal(model, settings);
  },
  run: async (...args) => (await import("./workflow.ts")).evaluate(...args),
  // The build tasks' repositories lie among the run's files, and are removed with those.
  cleanUp: async (id, _input, settings) =>
    (await import("../workspace/workspace.ts")).removeWorkspaces(id, runFolder(settings, id), settings),
};

const scoring: Workflow<ScoreInput> = {
  kind: "score",
  version: 1,
  refusal: async ({ model }, settings) => modelRefusal(model, judgeSettings(settings)),
  run: async (...args) => (await import("./workflow.ts")).score(...args),
};

export const EVAL_WORKFLOWS: Workflow[] = [evaluation, scoring];
