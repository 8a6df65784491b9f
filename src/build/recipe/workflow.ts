import type { Workflow } from "../../engine/types.ts";
import { paragraphs } from "../../text.ts";
import { describeRecipe } from "../../workspace/recipe/describe.ts";
import type { Recipe } from "../../workspace/recipe/schema.ts";
import type { TestCase } from "../../workspace/types.ts";
import { buildRefusal, cleanUp, withBuildContext } from "../context.ts";
import { tally } from "../gates/tests.ts";
import type { BuildInput } from "../input.ts";
import { findBase } from "../start.ts";
import { closingSections, showSummary } from "../summary.ts";
import { readRoster, teamNamed } from "../teams/load.ts";
import { teamContextFor } from "../turn.ts";
import { featureTeam } from "../verdicts.ts";
import { approvedRecipe } from "./recipe.ts";

export interface RecipeResult {
  recipe: Recipe;
  baseline: Record<TestCase["status"], number>;
}

/** Set-up alone. */
export const recipeWorkflow: Workflow<BuildInput, RecipeResult> = {
  kind: "recipe",
  version: 1,
  refusal: buildRefusal,
  cleanUp,
  async run(run, input, settings) {
    const start = await run.step("start", async (step) => ({
      roster: readRoster(settings),
      base: await findBase(step, input),
      documents: [],
    }));
    const { recipe, baseline } = await withBuildContext(run, input, settings, start, (build) => {
      const team = teamNamed(build.roster, featureTeam(build.roster.teams));
      return approvedRecipe(teamContextFor(run, team, [], build), { thorough: true });
    });
    const count = (wanted: string) => baseline.tests.filter(({ status }) => status === wanted).length;
    const result = {
      recipe,
      baseline: { passed: count("passed"), failed: count("failed"), skipped: count("skipped") },
    };
    await run.step("sum_up", async (step) => {
      step.show(result);
      const closing = await closingSections(step, { input, settings });
      showSummary(step, paragraphs("# Recipe", `Tests: ${tally(baseline)}.`, describeRecipe(recipe), closing));
    });
    return result;
  },
};
