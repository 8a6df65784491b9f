import { maskWithLabels } from "../credentials/mask.ts";
import { hashOf } from "../engine/store/hash.ts";
import type { Run } from "../engine/types.ts";
import { startsApp } from "../workspace/recipe/parts.ts";
import type { Recipe } from "../workspace/recipe/schema.ts";
import { AppFailure, type CheckRun, type TestRun, type Workspace } from "../workspace/types.ts";
import { endOf } from "./gates/objections.ts";
import { tally } from "./gates/tests.ts";

// Gates run in a worktree that no agent can reach, so an edit to an ignored file (a patched test runner, a generated
// module that was never committed) cannot sway them. It lasts for the build, so that set-up runs once.

export interface TestWorktree {
  workspace: Workspace;
  recipe: Recipe;
  /** Results are journaled here by tree, above the phases, so that no tree is tested twice. */
  journal: Run;
}

const cleanCopies = new WeakMap<Workspace, Workspace>();

export async function cleanCopyAt({ workspace, recipe }: TestWorktree, tree: string): Promise<Workspace> {
  const copy = cleanCopies.get(workspace) ?? (await workspace.fork(tree));
  cleanCopies.set(workspace, copy);
  copy.useRecipe(recipe);
  await copy.moveTo(tree);
  return copy;
}

export function testTree(worktree: TestWorktree, tree: string, label = "Tests"): Promise<TestRun> {
  return worktree.journal.step(
    `tests/${tree}`,
    async (run) => {
      run.checkTime();
      const result = await (await cleanCopyAt(worktree, tree)).runTests({ signal: run.signal });
      run.emit("tests", `${label}: ${tally(result)}`, { tree, outcome: result.outcome });
      return { ...result, output: endOf(result.output) };
    },
    { kind: "tool" },
  );
}

export function checkTree(worktree: TestWorktree, tree: string): Promise<CheckRun[]> {
  return worktree.journal.step(
    `checks/${tree}`,
    async (run) => {
      run.checkTime();
      const runs = await (await cleanCopyAt(worktree, tree)).runChecks({ signal: run.signal });
      const results = runs.map(({ name, exitCode }) => `${name} ${exitCode === 0 ? "passed" : "failed"}`);
      run.emit("checks", `The project's checks: ${results.join(", ")}`, { tree });
      return runs.map((check) => ({ ...check, output: check.exitCode === 0 ? "" : maskWithLabels(check.output) }));
    },
    { kind: "tool" },
  );
}

/** Tests the workspace's tree with `paths` put back as they are in `oldTree`. */
export async function testWithOldFiles(worktree: TestWorktree, oldTree: string, paths: string[], label: string) {
  const { workspace, journal } = worktree;
  const revert = async (run: Run) => {
    if (paths.length === 0) return workspace.tree;
    const copy = await cleanCopyAt(worktree, workspace.tree);
    await copy.change(run, "revert", () => copy.restorePaths(oldTree, paths));
    return copy.tree;
  };
  return testTree(worktree, await journal.step(`revert/${workspace.tree}/${hashOf(paths)}`, revert), label);
}

/** Why the app does not start from the workspace's tree. Null when it does, or when there is no app. */
export function startFailure(worktree: TestWorktree): Promise<string | null> {
  const { journal, workspace, recipe } = worktree;
  return journal.step(`start/${workspace.tree}`, async () => {
    if (!startsApp(recipe)) return null;
    const copy = await cleanCopyAt(worktree, workspace.tree);
    try {
      const app = await copy.startApp(await copy.commit("Check that the app starts", null));
      await app.stop();
      return null;
    } catch (error) {
      if (error instanceof AppFailure) return endOf(error.message);
      throw error;
    }
  });
}
