import { paragraphs } from "../../text.ts";
import { describeRecipe } from "../../workspace/recipe/describe.ts";
import { saveRecipe } from "../../workspace/recipe/saved.ts";
import type { Recipe } from "../../workspace/recipe/schema.ts";
import type { TestRun } from "../../workspace/types.ts";
import { askForChanges } from "../approval.ts";
import { attachJson } from "../attachments.ts";
import type { TeamContext } from "../teams/types.ts";
import { proveRecipe } from "./proof.ts";

export const RECIPE_ATTACHMENT = "recipe.json";
const LINES_OF_CAUSE = 8;

export interface Proved {
  recipe: Recipe;
  baseline: TestRun;
}

/** A recipe that failed its proof, or that the user wants changed. */
export type Rejected = { recipe: Recipe; failure: string } | { recipe: Recipe; changes: string };

/** None of a recipe's commands runs before the user has approved it. */
export async function offer(context: TeamContext, recipe: Recipe, lastFailure?: string): Promise<Proved | Rejected> {
  const question = {
    kind: "recipe",
    text: paragraphs(
      lastFailure && `The last recipe did not work. ${gistOf(lastFailure)}`,
      "Conductor will run this repository as follows, in a sandbox. Approve, or say what to change.",
      describeRecipe(recipe),
    ),
    label: "Use this recipe",
    data: { recipe },
  };
  const accounts = recipe.seed?.accounts.map(({ username }) => username).join(" and ");
  const signIn = accounts ? `, and signs in as ${accounts}` : "";
  const assumption = `The recipe that tests with \`${recipe.test?.command}\`${signIn}`;
  const changes = await askForChanges(context, "approve", question, assumption);
  return changes ? { recipe, changes } : prove(context, recipe);
}

/** What failed, and the end of its output, which is where the cause usually is. */
function gistOf(failure: string): string {
  const [what, ...output] = failure.split("\n").filter((line) => line.trim());
  const end = output.slice(-LINES_OF_CAUSE).map((line) => `    ${line.slice(0, 200)}`);
  return paragraphs(what, end.join("\n"));
}

export function prove(context: TeamContext, recipe: Recipe): Promise<Proved | Rejected> {
  return context.run.step(
    "prove",
    async (run) => {
      const proof = await proveRecipe({ workspace: context.workspace, recipe, journal: run });
      if ("failure" in proof) {
        run.emit("recipe", `The recipe does not work. ${gistOf(proof.failure)}`, { failure: proof.failure });
        return { recipe, ...proof };
      }
      const path = await saveRecipe(context.input.repo, recipe, context.settings);
      attachJson(run, RECIPE_ATTACHMENT, recipe);
      run.emit("recipe", `The recipe is saved in ${path}`);
      return { recipe, ...proof };
    },
    { kind: "node", label: "Proving the recipe" },
  );
}
