// Which recipe a run uses: the saved one, code's guess, or the set-up agent's.
import type { Run } from "../../engine/types.ts";
import { commandHint } from "../../package.ts";
import { paragraphs } from "../../text.ts";
import { recipeRefusal } from "../../workspace/databases.ts";
import { guessRecipe } from "../../workspace/recipe/guess.ts";
import { startsApp } from "../../workspace/recipe/parts.ts";
import { loadRecipe } from "../../workspace/recipe/saved.ts";
import { Recipe } from "../../workspace/recipe/schema.ts";
import type { Workspace } from "../../workspace/types.ts";
import { readJson } from "../attachments.ts";
import { recipeApprovedEarlier } from "../carry-on.ts";
import { type TeamContext, TeamStop } from "../teams/types.ts";
import { cleanCopyAt } from "../test-worktree.ts";
import { workOutRecipe } from "./agent.ts";
import { askToSetUp, gistOf, keep, offer, type Proved, RECIPE_ATTACHMENT, tellRefusal } from "./approval.ts";
import type { SetUpRequest } from "./briefing.ts";
import { isClean, type Proof, proveRecipe } from "./proof.ts";

/** Holds a `Proved` once the recipe has been mended in mid-build. */
export const MENDED_ATTACHMENT = "recipe-mended.json";
const NO_APP =
  "The change has an interface, but the recipe starts no app. If the repository has none yet, keep the recipe.";

/** The run's recipe, with the tests' results under it. `thorough` holds a saved one to all that a new one must meet. */
export async function approvedRecipe(context: TeamContext, { thorough = false } = {}): Promise<Proved> {
  const known = await tryKnown(context, thorough);
  const proved =
    (await readJson<Proved>(context.run, MENDED_ATTACHMENT)) ??
    (await context.run.root.step("recipe/settled", (run) => settle({ ...context, run }, known)));
  context.workspace.useRecipe(proved.recipe);
  return proved;
}

/** Before any turn: proves a saved or guessed recipe, or else asks whether an agent may find one. */
export async function prepareRecipe(context: TeamContext): Promise<void> {
  const known = await tryKnown(context, false);
  if (!("baseline" in known)) await consent(context, known);
  await restoreRecipe(context.run, context.workspace);
}

/** A replay skips the step that settled the recipe, so later teams get it from here. */
export async function restoreRecipe(run: Run, workspace: Workspace): Promise<Recipe | undefined> {
  const recipe = Recipe.optional().parse(await readJson(run, RECIPE_ATTACHMENT));
  if (recipe) workspace.useRecipe(recipe);
  return recipe;
}

/** Has the set-up agent work on `request`, once the user has agreed to that. */
export async function setUpByAgent(context: TeamContext, request: SetUpRequest): Promise<Proved> {
  const advice = await consent(context, request);
  return workOutRecipe(context, { ...request, wishes: paragraphs(advice, request.wishes) });
}

/** Proves a recipe that the user has approved or written. It needs only to work, and its gaps are warned of. */
export function proveApproved(context: TeamContext, recipe: Recipe, thorough = false): Promise<Proof> {
  const { workspace } = context;
  const prove = async (run: Run) => {
    // Another recipe would only work around a database that the user has to install.
    const refusal = recipeRefusal(recipe);
    if (refusal) throw new TeamStop(refusal);
    const worktree = () => cleanCopyAt({ workspace, recipe, journal: run }, workspace.tree);
    return proveRecipe({ ...context, run }, recipe, worktree, { thorough });
  };
  return context.run.step("prove", prove, { kind: "node", label: "Proving the recipe" });
}

async function consent(context: TeamContext, { objections = [] }: SetUpRequest): Promise<string> {
  const why = objections[0] && `The recipe needs mending. ${gistOf(objections[0])}`;
  const { agreed, advice } = await context.run.root.step("recipe/consent", (run) =>
    askToSetUp({ ...context, run }, why),
  );
  if (!agreed) throw new TeamStop("You did not agree to set-up, so the agent ran nothing.");
  return advice;
}

async function settle(context: TeamContext, known: Proved | SetUpRequest): Promise<Proved> {
  if (!("baseline" in known)) return setUpByAgent(context, known);
  const { recipe } = known;
  if (startsApp(recipe) || !context.documents.brief?.hasInterface) return known;
  return setUpByAgent(context, { recipe, objections: [NO_APP] }).catch((error: unknown) => {
    if (!(error instanceof TeamStop)) throw error;
    context.run.warn("The change has an interface, but no recipe was found that starts an app.");
    return known;
  });
}

function tryKnown(context: TeamContext, thorough: boolean): Promise<Proved | SetUpRequest> {
  return context.run.root.step("recipe/first", async (run) => {
    const { saved, recipe } = await run.step("find", async () => {
      const saved = recipeApprovedEarlier(context.input) ?? (await loadRecipe(context.input.repo, context.settings));
      return { saved: saved !== undefined, recipe: saved ?? (await guessRecipe(context.workspace)) };
    });
    if (!recipe) return {};
    const here = { ...context, run };
    const wishes = saved ? "" : await offer(here, recipe);
    if (wishes) return { recipe, wishes };

    const mustBeClean = thorough || !saved;
    const proof = await proveApproved(here, recipe, mustBeClean);
    if (proof.failures.length > 0 || (mustBeClean && !isClean(proof))) {
      const objections = [...proof.failures, ...proof.gaps];
      await tellRefusal(run, "The recipe does not work.", objections[0]);
      return { recipe, objections };
    }
    if (proof.baseline.tests.length > 0) {
      for (const gap of proof.gaps) run.warn(`${gap.split("\n")[0]} To mend the recipe, run: ${commandHint("recipe")}`);
    }
    return keep(here, { recipe, baseline: proof.baseline });
  });
}
