import type { Run } from "../../engine/types.ts";
import { detectRecipe } from "../../workspace/recipe/detect.ts";
import { loadRecipe } from "../../workspace/recipe/saved.ts";
import { Recipe } from "../../workspace/recipe/schema.ts";
import type { Workspace } from "../../workspace/types.ts";
import { readJson } from "../attachments.ts";
import type { TeamContext } from "../teams/types.ts";
import { offer, type Proved, prove, RECIPE_ATTACHMENT, type Rejected } from "./approval.ts";
import { proposeRecipe } from "./architect.ts";

/** The build's recipe: a saved or detected one if it holds and is complete, and otherwise the architect's. */
export async function approvedRecipe(context: TeamContext): Promise<Proved> {
  const known = await tryKnown(context);
  const proved = await context.run.root.step("recipe/settled", (run) => proposeRecipe({ ...context, run }, known));
  context.workspace.useRecipe(proved.recipe);
  return proved;
}

/** The build's recipe, if it is settled or can be without a model. */
export async function knownRecipe(context: TeamContext): Promise<Recipe | undefined> {
  await tryKnown(context);
  return restoreRecipe(context.run, context.workspace);
}

/** A replay skips the step that settled the recipe, so later teams get it from here. */
export async function restoreRecipe(run: Run, workspace: Workspace): Promise<Recipe | undefined> {
  const recipe = Recipe.optional().parse(await readJson(run, RECIPE_ATTACHMENT));
  if (recipe) workspace.useRecipe(recipe);
  return recipe;
}

function tryKnown(context: TeamContext): Promise<Proved | Rejected | null> {
  return context.run.root.step("recipe/known", async (run) => {
    const { saved, recipe } = await run.step("find", async () => {
      const saved = await loadRecipe(context.input.repo, context.settings);
      return { saved: saved !== undefined, recipe: saved ?? (await detectRecipe(context.workspace.files)) };
    });
    if (!recipe) return null;
    return saved ? prove({ ...context, run }, recipe) : offer({ ...context, run }, recipe);
  });
}
