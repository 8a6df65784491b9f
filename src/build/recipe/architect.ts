import { isDeepStrictEqual } from "node:util";
import { asData } from "../../agents/guard.ts";
import { loadPrompts } from "../../agents/prompts.ts";
import { paragraphs } from "../../text.ts";
import { Recipe } from "../../workspace/recipe/schema.ts";
import { renderBrief, section } from "../render.ts";
import { requireSpecialist } from "../specialists.ts";
import { type TeamContext, TeamStop } from "../teams/types.ts";
import { readTools } from "../tools/index.ts";
import { holdsMask } from "../tools/masks.ts";
import { repositorySources } from "../tools/overview.ts";
import { offer, type Proved, type Rejected } from "./approval.ts";

const MOST_FAILED_PROPOSALS = 3;
const NO_RECIPE = "Conductor found no recipe that runs this repository.";

/** The architect proposes until a recipe is approved and runs. `known` is what code came up with, if anything. */
export async function proposeRecipe(context: TeamContext, known: Proved | Rejected | null): Promise<Proved> {
  const working = known && "baseline" in known ? known : undefined;
  const gap = working && (await gapIn(context, working.recipe));
  if (working && !gap) return working;

  let last = known;
  for (let attempt = 1, failed = 0; ; attempt++) {
    const outcome = await context.run.step(`attempt-${attempt}`, async (run) => {
      const recipe = await askArchitect({ ...context, run }, last, gap);
      if (working && isDeepStrictEqual(recipe, working.recipe)) return working;
      return offer({ ...context, run }, recipe, last && "failure" in last ? last.failure : undefined);
    });
    if ("baseline" in outcome) return outcome;
    if ("failure" in outcome && ++failed === MOST_FAILED_PROPOSALS) {
      if (!working) throw new TeamStop(paragraphs(NO_RECIPE, outcome.failure));
      context.run.warn(`The recipe could not be completed. ${gap}`);
      return working;
    }
    last = outcome;
  }
}

/** What QA and Security will need, and code cannot read from a manifest. */
async function gapIn({ documents, workspace }: TeamContext, { start, seed }: Recipe): Promise<string | undefined> {
  if (!start) {
    return documents.brief?.hasInterface ? "The change has an interface, but the recipe starts no app." : undefined;
  }
  if (seed?.accounts.length && seed.signIn) return undefined;
  const signInForms = await workspace.files.search("type=.?password|password_field|PasswordInput", { limit: 1 });
  return signInForms.length > 0
    ? "The app has a sign-in, but the recipe lacks `seed.accounts` or `seed.signIn`."
    : undefined;
}

async function askArchitect(context: TeamContext, last: Proved | Rejected | null, gap?: string): Promise<Recipe> {
  const { brief } = context.documents;
  const advice =
    "Fill this in if the repository allows it today, and keep the rest. If not, return the recipe as it is.";
  // QA or Security, run alone, may be the one that needs a recipe.
  const isOwnTeam = context.team.name === "engineering";
  const team = isOwnTeam
    ? context.team
    : { ...context.team, name: "engineering", specialists: loadPrompts("engineering", context.settings) };
  return requireSpecialist(
    { ...context, team },
    {
      specialist: "architect",
      task: paragraphs(
        "Propose a recipe: how to set up, test and start this repository. Do not plan the change yet.",
        brief && renderBrief(brief),
        last && section("The last recipe", asData("recipe", JSON.stringify(last.recipe))),
        gap && section("What it lacks", `${gap} ${advice}`),
        last && "changes" in last && section("The user asks for these changes", last.changes),
        last && "failure" in last && section("It failed", asData("output", last.failure)),
        await repositorySources(context, await context.workspace.files.list(".github/workflows")),
      ),
      tools: readTools(context.workspace),
      result: Recipe,
      check: (recipe) =>
        holdsMask(JSON.stringify(recipe)) ? "A mask is no usable value. Make one up, or leave it out." : undefined,
    },
  );
}
