import { randomUUID } from "node:crypto";
import type { Run } from "../../engine/types.ts";
import type { Settings } from "../../settings.ts";
import { gitLine } from "../../workspace/git/run.ts";
import { sandboxRefusal } from "../../workspace/sandbox/canaries.ts";
import { looksLikeTest } from "../../workspace/tests/files.ts";
import { openWorkspace, removeWorkspaces } from "../../workspace/workspace.ts";
import { type EvalCase, readText } from "../data.ts";
import type { Sample } from "../types.ts";
import { useTaskRecipe } from "./project.ts";

export interface Built {
  task: EvalCase<"tasks">;
  repo: string;
  /** Null when the build delivered nothing. */
  commit: string | null;
}

/** Lays the hidden tests, and the project's original tests and helpers, over a commit, and runs them in the sandbox. */
export async function runHiddenTests(
  run: Run,
  { task, repo, commit }: Built,
  settings: Settings,
): Promise<Pick<Sample, "value" | "note">> {
  if (!commit) return { value: 0, note: "The build delivered no branch." };
  const refusal = await sandboxRefusal();
  if (refusal) throw new Error(refusal);
  // The tests are recorded under an id of their own and removed, so they stay out of the repository.
  const runId = randomUUID();
  const workspace = await openWorkspace({ runId, repo, base: commit, settings, signal: run.signal });
  try {
    // The build's own tests could clash with the hidden ones, or be counted among them.
    const first = await gitLine(repo, ["rev-list", "--max-parents=0", commit]);
    const changed = (await workspace.changedFiles(first, commit)).map(({ path }) => path);
    const toRestore = changed.filter((path) => looksLikeTest(path) || task.helpers.includes(path));
    await workspace.change(run, `add-${runId}`, async () => {
      if (toRestore.length > 0) await workspace.restorePaths(first, toRestore);
      for (const [path, file] of Object.entries(task.hidden)) await workspace.files.write(path, readText(file));
    });
    if (!(await useTaskRecipe(workspace, task))) return { value: null, note: `The task ${task.id} needs a recipe.` };
    const { tests, problem } = await workspace.runTests();
    const inHiddenFiles = tests.filter(({ file = "" }) => Object.hasOwn(task.hidden, file));
    const hidden = (task.wholeSuite ? tests : inHiddenFiles).filter(({ status }) => status !== "skipped");
    const failed = hidden.filter(({ status }) => status !== "passed").map(({ id }) => `Failed: ${id}`);
    const passed = hidden.length - failed.length;
    const note = [`${passed} of ${task.tests} pass.`, problem ?? [], failed].flat().join("\n");
    // A failure to set up says nothing about the build, unless the build broke its own manifest: a person must look.
    return { value: problem && tests.length === 0 ? null : Math.min(1, passed / task.tests), note };
  } finally {
    await workspace.close();
    await removeWorkspaces(runId, repo, settings);
  }
}
