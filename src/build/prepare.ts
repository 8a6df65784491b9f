import type { Run } from "../engine/types.ts";
import { recipeRefusal } from "../workspace/databases.ts";
import { loadRecipe } from "../workspace/recipe/saved.ts";
import { type BuildContext, prepareTeams, warnOfMissingTools } from "./context.ts";
import { decide } from "./decide.ts";
import { headStart } from "./head-start.ts";
import type { BuildState } from "./state.ts";
import { teamNamed } from "./teams/load.ts";
import { teamContextFor } from "./turn.ts";

/** The teams prepare before any turn. A saved recipe will very likely hold, so the first reply is awaited meanwhile. */
export async function prepareBuild(run: Run, state: BuildState, build: BuildContext): Promise<void> {
  const { roster, runner, input, settings } = build;
  await warnOfMissingTools(run, roster.teams, build);
  let started: Promise<void> | undefined;
  await run.step("head-start", async () => {
    const saved = input.carried ? undefined : await loadRecipe(input.repo, settings);
    if (!saved || recipeRefusal(saved)) return;
    started = headStart(runner, (runner) => firstLook(run, state, { ...build, runner }));
  });
  try {
    await prepareTeams(run, roster.teams, state.documents, build);
  } catch (error) {
    // It reads the worktree, which is about to close.
    await started;
    throw error;
  }
}

/** The beginning of the graph's first lap, under the keys that its nodes will have. */
async function firstLook(run: Run, state: BuildState, build: BuildContext): Promise<void> {
  const move = await decide(run.child("choose-1"), state, build);
  const [assignment] = move.type === "work" ? move.assignments : [];
  if (!assignment) return;
  const team = teamNamed(build.roster, assignment.team);
  await team.code.answer?.(teamContextFor(run.child(`${team.name}-1`), team, state.documents, build, assignment));
}
