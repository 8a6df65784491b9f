import type { Run } from "../../../engine/types.ts";
import type { Recipe } from "../../../workspace/recipe/schema.ts";
import { AppFailure, type TestRun, type Workspace } from "../../../workspace/types.ts";
import { endOf } from "../../gates/objections.ts";
import type { TestResults } from "../../gates/tests.ts";
import { changedCode } from "./locks.ts";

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

/** Runs the tests as they are now against the code as it was, so that a test written late must still fail first. */
export async function testWithoutChange(worktree: TestWorktree & { startTree: string }): Promise<TestRun> {
  const { workspace, startTree, recipe } = worktree;
  const tree = await worktree.journal.step(`without-change/${workspace.tree}`, async (run) => {
    const code = await changedCode(workspace, recipe, startTree, workspace.tree);
    if (code.length === 0) return workspace.tree;
    const copy = await cleanCopyAt(worktree, workspace.tree);
    await copy.change(run, "revert", () => copy.restorePaths(startTree, code));
    return copy.tree;
  });
  return testTree(worktree, tree, "Tests without the change");
}

/** Why the app does not start from the workspace's tree. Null when it does, or when there is no app. */
export function startFailure(worktree: TestWorktree): Promise<string | null> {
  const { journal, workspace, recipe } = worktree;
  return journal.step(`start/${workspace.tree}`, async () => {
    if (!recipe.start) return null;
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

function tally({ outcome, problem, tests }: TestResults): string {
  if (outcome === "broken") return `did not run properly (${problem})`;
  const counts = ["passed", "failed", "skipped"].flatMap((status) => {
    const count = tests.filter((test) => test.status === status).length;
    return count > 0 ? `${count} ${status}` : [];
  });
  return counts.join(", ") || "none yet";
}
