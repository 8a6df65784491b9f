// Mending the recipe between turns: by the user's edit or message, or because a check lacks something.
import { isDeepStrictEqual } from "node:util";
import type { Run } from "../../engine/types.ts";
import { UsageError } from "../../errors.ts";
import { loadRecipe } from "../../workspace/recipe/saved.ts";
import { attachJson } from "../attachments.ts";
import type { BuildContext } from "../context.ts";
import { bodyOf, fresh, verdictIn } from "../document-versions.ts";
import type { TeamDocument } from "../documents.ts";
import type { BuildState } from "../state.ts";
import { teamNamed } from "../teams/load.ts";
import { type TeamContext, TeamStop } from "../teams/types.ts";
import { teamContextFor } from "../turn.ts";
import { featureTeam, isFirstTry } from "../verdicts.ts";
import { gistOf, keep, type Proved } from "./approval.ts";
import { MENDED_ATTACHMENT, proveApproved, restoreRecipe, setUpByAgent } from "./recipe.ts";

/**
 * Gives the verdicts back as stale if the recipe changed, so that the checks run again with it. A mend that does not
 * work is warned of, and the build goes on with the recipe that it had.
 */
export async function mendRecipe(
  run: Run,
  state: BuildState,
  build: BuildContext,
  wishes = "",
): Promise<TeamDocument[]> {
  const { teams } = build.roster;
  const verdicts = teams.flatMap(({ gives }) => {
    const document = fresh(state.documents, teams, gives);
    const summary = document && verdictIn(document, teams);
    return summary ? { document, summary } : [];
  });
  const isMended = await run.step("recipe", async (step) => {
    const commit = bodyOf(state.documents, "feature")?.commit;
    if (commit) await build.workspace.moveTo(commit);
    const context = teamContextFor(step, teamNamed(build.roster, featureTeam(teams)), state.documents, build);
    // Only a team's first verdict on a feature calls the agent in, so that a need it cannot meet ends with the user.
    const lacks = verdicts
      .filter(({ document }) => isFirstTry(document, state.documents))
      .flatMap(({ summary }) => (summary.verdict === "inconclusive" ? summary.checks : []))
      .flatMap(({ name, lacks }) => (lacks ? `The ${name} check lacks this: ${lacks}` : []));
    try {
      const mended = await mend(context, lacks, wishes);
      if (mended) attachJson(step, MENDED_ATTACHMENT, mended);
      return mended !== undefined;
    } catch (error) {
      if (!(error instanceof TeamStop || error instanceof UsageError)) throw error;
      step.warn(`The recipe stays as it was. ${error.message}`);
      return false;
    }
  });
  if (!isMended) return [];
  // A check that passed under the old recipe is not spared.
  return verdicts.map(({ document, summary }) => ({
    ...document,
    madeFrom: {},
    body: { ...summary, checks: summary.checks.filter(({ status }) => status !== "pass") },
  }));
}

async function mend(context: TeamContext, objections: string[], wishes: string): Promise<Proved | undefined> {
  const { run, input, settings, workspace } = context;
  const { current, saved } = await run.step("read", async () => ({
    current: await restoreRecipe(run, workspace),
    saved: await loadRecipe(input.repo, settings),
  }));
  const recipe = saved ?? current;
  if (wishes || (current && objections.length > 0)) {
    const mended = await setUpByAgent(context, { recipe, objections, wishes });
    return isDeepStrictEqual(mended.recipe, current) ? undefined : mended;
  }
  if (!current || !recipe || isDeepStrictEqual(recipe, current)) return undefined;
  const { failures, baseline } = await proveApproved(context, recipe);
  if (failures[0]) throw new TeamStop(`Your edit does not work. ${gistOf(failures[0])}`);
  return keep(context, { recipe, baseline });
}
