// The baseline for builds: one agent, with the loop, tools and sandbox of the Engineering team and none of its locks.

import { rmSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { asData } from "../../agents/guard.ts";
import { loadPrompts, promptNamed } from "../../agents/prompts.ts";
import type { Runner } from "../../agents/types.ts";
import { newFailures } from "../../build/gates/tests.ts";
import { section } from "../../build/render.ts";
import { runSpecialist } from "../../build/specialists.ts";
import type { TeamContext, TeamFiles } from "../../build/teams/types.ts";
import { readTools, writeTools } from "../../build/tools/index.ts";
import { repositoryOverview } from "../../build/tools/overview.ts";
import type { Run } from "../../engine/types.ts";
import { runFolder } from "../../service/control.ts";
import { paragraphs } from "../../text.ts";
import type { TestRun, Workspace } from "../../workspace/types.ts";
import { openWorkspace } from "../../workspace/workspace.ts";
import type { EvalCase } from "../data.ts";
import type { SuiteSetup } from "../types.ts";
import type { Built } from "./hidden-tests.ts";
import { ideaOf, prepareProject, useTaskRecipe } from "./project.ts";

const TEAM: Omit<TeamFiles, "specialists"> = {
  name: "baseline",
  description: "",
  takes: [],
  uses: [],
  gives: "feature",
  gates: [],
};

export async function oneAgent(run: Run, task: EvalCase<"tasks">, runner: Runner, setup: SuiteSetup): Promise<Built> {
  const { settings } = setup;
  const repo = join(runFolder(settings, run.id), task.id);
  const { base, idea } = await run.step("project", () => {
    rmSync(repo, { recursive: true, force: true });
    return { base: prepareProject(task, repo), idea: ideaOf(task) };
  });
  const workspace = await openWorkspace({ runId: run.id, repo, base, settings, signal: run.signal });
  try {
    if (!(await useTaskRecipe(workspace, task))) throw new Error(`The task ${task.id} needs a recipe.`);
    const context: TeamContext = {
      run,
      settings,
      runner,
      rules: promptNamed(loadPrompts("conductor", settings), "rules").text,
      workspace,
      base,
      team: { ...TEAM, specialists: loadPrompts("evals", settings) },
      input: { idea, repo, model: setup.input.model },
      documents: {},
      rendered: {},
      instruction: "",
      rework: [],
      version: 1,
    };
    const start = await run.step("start", async () => ({ ...(await workspace.runTests()), output: "" }));
    // Whatever it has written when it stops is scored, finished or not.
    await runSpecialist(context, {
      specialist: "engineer",
      task: paragraphs(
        section("The request", idea),
        await run.step("sources", () => repositoryOverview(context, idea)),
      ),
      tools: [...readTools(workspace), ...writeTools(workspace)],
      canWrite: true,
      result: z.object({ summary: z.string().describe("What you built, in a few sentences.") }),
      check: () => failingTests(workspace, start),
    });
    const commit = await run.step("commit", () => workspace.commit(`Build ${task.id}`, base));
    await workspace.deliver(commit, "one-agent");
    return { task, repo, commit };
  } finally {
    await workspace.close();
  }
}

/** As in a build, a test that failed at the start is blamed on no one. */
async function failingTests(workspace: Workspace, start: TestRun): Promise<string | undefined> {
  const now = await workspace.runTests();
  const isNoWorse = now.outcome === "passed" || (now.outcome === "failed" && newFailures(start, now).length === 0);
  return isNoWorse ? undefined : paragraphs("The tests do not pass.", asData("output", now.output));
}
