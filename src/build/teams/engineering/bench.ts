import type { Run } from "../../../engine/types.ts";
import type { Recipe } from "../../../workspace/recipe/schema.ts";
import { AppFailure, type TestRun, type Workspace } from "../../../workspace/types.ts";
import { endOf } from "../../gates/objections.ts";
import type { Results } from "../../gates/tests.ts";
import { changedCode } from "./locks.ts";

// Gates run in a worktree that no agent can reach, so an edit to an ignored file (a patched test runner, a generated
// module that was never committed) cannot sway them. It lasts for the build, so that set-up runs once.

export interface Bench {
  workspace: Workspace;
  recipe: Recipe;
  /** Results are journaled here by tree, above the phases, so that no tree is tested twice. */
  journal: Run;
}

const cleanCopies = new WeakMap<Workspace, Workspace>();

export async function cleanCopyAt({ workspace, recipe }: Bench, tree: string): Promise<Workspace> {
  const copy = cleanCopies.get(workspace) ?? (await workspace.fork(tree));
  cleanCopies.set(workspace, copy);
  copy.useRecipe(recipe);
  await copy.moveTo(tree);
  return copy;
}

export function testTree(bench: Bench, tree: string, label = "Tests"): Promise<TestRun> {
  return bench.journal.step(
    `tests/${tree}`,
    async (run) => {
      run.checkTime();
      const result = await (await cleanCopyAt(bench, tree)).runTests({ signal: run.signal });
      run.emit("tests", `${label}: ${tally(result)}`, { tree, outcome: result.outcome });
      return { ...result, output: endOf(result.output) };
    },
    { kind: "tool" },
  );
}

/** Runs the tests as they are now against the code as it was, so that a test written late must still fail first. */
export async function testWithoutChange(bench: Bench & { startTree: string }): Promise<TestRun> {
  const { workspace, startTree, recipe } = bench;
  const tree = await bench.journal.step(`without-change/${workspace.tree}`, async (run) => {
    const code = await changedCode(workspace, recipe, startTree, workspace.tree);
    if (code.length === 0) return workspace.tree;
    const copy = await cleanCopyAt(bench, workspace.tree);
    await copy.change(run, "revert", () => copy.restorePaths(startTree, code));
    return copy.tree;
  });
  return testTree(bench, tree, "Tests without the change");
}

/** Why the app does not start from the workspace's tree. Null when it does, or when there is no app. */
export function startFailure(bench: Bench): Promise<string | null> {
  const { journal, workspace, recipe } = bench;
  return journal.step(`start/${workspace.tree}`, async () => {
    if (!recipe.start) return null;
    const copy = await cleanCopyAt(bench, workspace.tree);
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

function tally({ outcome, problem, tests }: Results): string {
  if (outcome === "broken") return `did not run properly (${problem})`;
  const counts = ["passed", "failed", "skipped"].flatMap((status) => {
    const count = tests.filter((test) => test.status === status).length;
    return count > 0 ? `${count} ${status}` : [];
  });
  return counts.join(", ") || "none yet";
}
