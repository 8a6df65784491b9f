import type { BuildInput } from "./input.ts";
import { bodyOf, dependsOn, fresh, latest } from "./shelf.ts";
import type { Situation } from "./state.ts";
import type { Team } from "./teams/types.ts";
import { judges } from "./verdicts.ts";

const MOST_RESEARCH_TURNS = 2;

export type ChoiceSettings = Pick<BuildInput, "search" | "yes">;

/** Why a team cannot work now, or undefined when it can. */
export function obstacle(team: Team, situation: Situation, teams: Team[], input: ChoiceSettings): string | undefined {
  const { documents } = situation;
  const isFresh = (kind: string): boolean => fresh(documents, teams, kind) !== undefined;
  const lacking = team.takes.find((kind) => !isFresh(kind));
  if (lacking) return `its input, the ${lacking}, is ${latest(documents, lacking) ? "stale" : "missing"}`;
  if (judges(team)) return "Conductor starts it by itself after Engineering";

  if (isFresh("feature") && dependsOn(teams, "feature", team.gives)) return "the feature is already built";
  if (team.gives === "report") return researchObstacle(situation, input);
  if (isFresh(team.gives)) return `its ${team.gives} is up to date`;

  // The user chose that design, so it is brought up to date rather than dropped.
  const designIsDue = latest(documents, "design") && !isFresh("design") && bodyOf(documents, "brief")?.hasInterface;
  return team.uses.includes("design") && designIsDue ? "its input, the design, is stale" : undefined;
}

function researchObstacle({ documents, turns }: Situation, input: ChoiceSettings): string | undefined {
  if (!bodyOf(documents, "brief")?.openQuestions.length) return "the brief has no open question of fact";
  if (!input.search?.length) return "this build has no search provider";
  if (input.yes) return "only the user can approve questions for the web, and this build runs unattended";
  const earlier = turns.filter(({ team }) => team === "research");
  const asked = earlier.some(({ brief }) => brief === latest(documents, "brief")?.version);
  return asked || earlier.length >= MOST_RESEARCH_TURNS ? "its questions have already been put" : undefined;
}
