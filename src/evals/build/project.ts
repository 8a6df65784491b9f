import { cpSync, existsSync } from "node:fs";
import { basename } from "node:path";
import { UsageError } from "../../errors.ts";
import { startRepository } from "../../workspace/git/start.ts";
import { guessRecipe } from "../../workspace/recipe/guess.ts";
import type { Workspace } from "../../workspace/types.ts";
import { type EvalCase, readText } from "../data.ts";

export const ideaOf = (task: EvalCase<"tasks">): string => readText(task.idea).trim();

/** Copies a task's project, without its hidden tests, into a new repository. Returns the first commit. */
export function prepareProject(task: EvalCase<"tasks">, folder: string): string {
  if (existsSync(folder)) throw new UsageError(`${folder} already exists.`);
  cpSync(task.project, folder, { recursive: true, filter: (path) => basename(path) !== ".git" });
  return startRepository(folder, `Start ${task.id}`);
}

/** False when the task gives no recipe, and the project is not one whose recipe code can guess. */
export async function useTaskRecipe(workspace: Workspace, task: EvalCase<"tasks">): Promise<boolean> {
  const recipe = task.recipe ?? (await guessRecipe(workspace));
  if (recipe) workspace.useRecipe(recipe);
  return Boolean(recipe);
}
