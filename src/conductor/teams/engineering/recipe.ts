import type { Run } from "../../../engine/types.ts";
import { describeRecipe } from "../../../workspace/recipe/describe.ts";
import { detectRecipe } from "../../../workspace/recipe/detect.ts";
import { loadRecipe, saveRecipe } from "../../../workspace/recipe/saved.ts";
import { Recipe } from "../../../workspace/recipe/schema.ts";
import type { TestRun, Workspace } from "../../../workspace/types.ts";
import { requireAgent } from "../../agent/loop.ts";
import { askOrAssume, isApproval } from "../../approval.ts";
import { asData, blocks, renderDocument, section } from "../../render.ts";
import { readTools } from "../../tools/index.ts";
import { repositorySources } from "../../tools/overview.ts";
import { type TeamContext, TeamStop } from "../types.ts";
import { proveRecipe } from "./recipe-proof.ts";

const ATTACHMENT = "recipe.json";
const MAX_FAILED_PROPOSALS = 3;

interface Proved {
  recipe: Recipe;
  baseline: TestRun;
}

/** A recipe that failed its proof, or that the user wants changed. */
type Rejected = { recipe: Recipe; failure: string } | { recipe: Recipe; changes: string };

/** The build's recipe: a saved or detected one if it holds, and otherwise the architect's. */
export async function approvedRecipe(context: TeamContext): Promise<Proved> {
  const known = await tryKnown(context);
  const proved =
    known && "baseline" in known
      ? known
      : await context.run.root.step("recipe/proposed", (run) => propose({ ...context, run }, known));
  context.workspace.useRecipe(proved.recipe);
  return proved;
}

/** The build's recipe, if it is settled or can be without a model. */
export async function knownRecipe(context: TeamContext): Promise<Recipe | undefined> {
  const known = await tryKnown(context);
  if (!known || !("baseline" in known)) return restoreRecipe(context.run, context.workspace);
  context.workspace.useRecipe(known.recipe);
  return known.recipe;
}

/** A replay skips the step that settled the recipe, so later teams get it from here. */
export async function restoreRecipe(run: Run, workspace: Workspace): Promise<Recipe | undefined> {
  const file = await run.attachment(ATTACHMENT);
  if (!file) return undefined;
  const recipe = Recipe.parse(JSON.parse(Buffer.from(file.content).toString()));
  workspace.useRecipe(recipe);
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

async function propose(context: TeamContext, first: Rejected | null): Promise<Proved> {
  let rejected = first;
  for (let attempt = 1, failed = 0; ; attempt++) {
    const outcome = await context.run.step(`attempt-${attempt}`, async (run) => {
      const recipe = await askArchitect({ ...context, run }, rejected);
      return offer({ ...context, run }, recipe, rejected);
    });
    if ("baseline" in outcome) return outcome;
    if ("failure" in outcome && ++failed === MAX_FAILED_PROPOSALS) {
      throw new TeamStop(blocks("Conductor found no recipe that runs this repository.", outcome.failure));
    }
    rejected = outcome;
  }
}

async function askArchitect(context: TeamContext, rejected: Rejected | null): Promise<Recipe> {
  const { brief } = context.documents;
  return requireAgent(context, {
    specialist: "architect",
    task: blocks(
      "Propose a recipe: how to set up, test and start this repository. Do not plan the change yet.",
      brief && renderDocument(brief),
      rejected && section("The last recipe", asData("recipe", JSON.stringify(rejected.recipe))),
      rejected && "changes" in rejected && section("The user asks for these changes", rejected.changes),
      rejected && "failure" in rejected && section("It failed", asData("output", rejected.failure)),
      await repositorySources(context, await context.workspace.files.list(".github/workflows")),
    ),
    tools: readTools(context.workspace),
    result: Recipe,
  });
}

/** None of a recipe's commands runs before the user has approved it. */
async function offer(context: TeamContext, recipe: Recipe, last: Rejected | null = null): Promise<Proved | Rejected> {
  const question = {
    kind: "recipe",
    text: blocks(
      last && "failure" in last && `The last recipe did not work. ${last.failure.split("\n")[0]}`,
      "Conductor will run this repository as follows, in a sandbox. Approve, or say what to change.",
      describeRecipe(recipe),
    ),
    options: [{ value: "approve", label: "Use this recipe" }],
    recommended: "approve",
    data: { recipe },
  };
  const answer = await askOrAssume(
    context,
    "approve",
    question,
    `The recipe that tests with \`${recipe.test.command}\``,
  );
  return isApproval(answer) ? prove(context, recipe) : { recipe, changes: answer };
}

function prove(context: TeamContext, recipe: Recipe): Promise<Proved | Rejected> {
  return context.run.step(
    "prove",
    async (run) => {
      const proof = await proveRecipe({ workspace: context.workspace, recipe, journal: run });
      if ("failure" in proof) {
        run.emit("recipe", `The recipe does not work. ${proof.failure.split("\n")[0]}`, { failure: proof.failure });
        return { recipe, ...proof };
      }
      const path = await saveRecipe(context.input.repo, recipe, context.settings);
      run.attach({ name: ATTACHMENT, mediaType: "application/json", content: Buffer.from(JSON.stringify(recipe)) });
      run.emit("recipe", `The recipe is saved in ${path}`);
      return { recipe, ...proof };
    },
    { kind: "node", label: "Proving the recipe" },
  );
}
