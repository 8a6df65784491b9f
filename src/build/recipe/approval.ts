import type { Run } from "../../engine/types.ts";
import { paragraphs } from "../../text.ts";
import { describeRecipe } from "../../workspace/recipe/describe.ts";
import { suitesOf } from "../../workspace/recipe/parts.ts";
import { saveRecipe } from "../../workspace/recipe/saved.ts";
import type { Recipe } from "../../workspace/recipe/schema.ts";
import type { TestRun } from "../../workspace/types.ts";
import { askForChanges, askOrAssume } from "../approval.ts";
import { attachJson } from "../attachments.ts";
import type { TeamContext } from "../teams/types.ts";

export const RECIPE_ATTACHMENT = "recipe.json";
const LINES_OF_CAUSE = 8;

export interface Proved {
  recipe: Recipe;
  baseline: TestRun;
}

/** Asked once in a run, before the set-up agent runs anything. */
export async function askToSetUp(context: TeamContext, why?: string): Promise<{ agreed: boolean; advice: string }> {
  const question = {
    kind: "recipe",
    text: paragraphs(
      why,
      "An agent will work out how to install, test and start this repository. It runs the repository's code and its own commands in a sandbox, on a copy, and only installs reach the package registries. You approve the recipe that it finds.",
      "Approve, with any advice for it, or stop.",
    ),
    options: [
      { value: "approve", label: "Set it up" },
      { value: "stop", label: "Run nothing" },
    ],
    recommended: "approve",
  };
  const rules = { yes: "approve", no: "stop", ownWords: "Agrees, and gives advice on how to set the repository up." };
  const assumption = "An agent may run this repository in a sandbox, to set it up.";
  const { choice, words } = await askOrAssume(context, "consent", question, rules, assumption);
  return { agreed: choice !== "stop", advice: words };
}

/** Returns what the user wants changed, or nothing when they approve. */
export function offer(context: TeamContext, recipe: Recipe, seen?: string): Promise<string> {
  const question = {
    kind: "recipe",
    text: paragraphs(
      "Conductor will run this repository as follows, in a sandbox. Approve, or say what to change.",
      seen,
      describeRecipe(recipe),
    ),
    label: "Use this recipe",
    data: { recipe },
  };
  const accounts = recipe.seed?.accounts.map(({ username }) => username).join(" and ");
  const commands = suitesOf(recipe).map(({ test }) => `\`${test.command}\``);
  const assumption = `The recipe that tests with ${commands.join(" and ")}${accounts ? `, and signs in as ${accounts}` : ""}.`;
  return askForChanges(context, "approve", question, assumption);
}

/** What failed, and the end of its output, which is where the cause usually is. */
export function gistOf(failure: string): string {
  const [what, ...output] = failure.split("\n").filter((line) => line.trim());
  const end = output.slice(-LINES_OF_CAUSE).map((line) => `    ${line.slice(0, 200)}`);
  return paragraphs(what, end.join("\n"));
}

/** Says why a recipe was refused. Output that this run has already shown is left out. */
export async function tellRefusal(run: Run, lead: string, failure = ""): Promise<void> {
  const gist = gistOf(failure);
  let isNew = false;
  const tell = (step: Run) => {
    isNew = true;
    step.emit("recipe", `${lead} ${gist}`, { failure });
  };
  // The journal does a step once for each input. Times and process ids do not make an error another.
  await run.root.step("recipe/refusal", tell, { input: gist.replace(/\d+/g, "") });
  if (!isNew) run.emit("recipe", `${lead} ${gist.split("\n")[0]} (As before.)`, { failure });
}

/** Makes an approved recipe the repository's, and this run's. */
export async function keep({ run, input, settings }: TeamContext, { recipe, baseline }: Proved): Promise<Proved> {
  await run.step("keep", async (step) => {
    const path = await saveRecipe(input.repo, recipe, settings);
    attachJson(step, RECIPE_ATTACHMENT, recipe);
    step.emit("recipe", `The recipe is saved in ${path}`);
  });
  return { recipe, baseline };
}
