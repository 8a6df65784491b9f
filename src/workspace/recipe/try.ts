import { randomUUID } from "node:crypto";
import { UsageError } from "../../errors.ts";
import { commandHint } from "../../package.ts";
import type { Settings } from "../../settings.ts";
import { branchTip, inspectRepository } from "../git/repository.ts";
import type { Workspace } from "../types.ts";
import { openWorkspace, removeWorkspaces } from "../workspace.ts";
import { loadRecipe } from "./saved.ts";
import type { Recipe } from "./schema.ts";

/** A worktree of a branch with the repository's recipe, outside any run. Nothing of it is left afterwards. */
export async function withSavedRecipe(
  folder: string,
  branch: string | undefined,
  settings: Settings,
  work: (workspace: Workspace, recipe: Recipe) => Promise<void>,
): Promise<void> {
  const { dir, head } = await inspectRepository(folder);
  const recipe = await loadRecipe(dir, settings);
  if (!recipe) throw new UsageError(`${dir} has no recipe yet. Run: ${commandHint("recipe")}`);
  const base = branch ? await branchTip(dir, branch) : head;
  if (!base) throw new UsageError(`${dir} has no ${branch ? `branch ${branch}` : "commit"}.`);
  const runId = randomUUID();
  const workspace = await openWorkspace({ runId, repo: dir, base, settings });
  try {
    workspace.useRecipe(recipe);
    await work(workspace, recipe);
  } finally {
    await workspace.close();
    await removeWorkspaces(runId, dir, settings);
  }
}
