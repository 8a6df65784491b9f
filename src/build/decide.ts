import { z } from "zod";
import { asData, trimMiddle } from "../agents/guard.ts";
import { promptNamed } from "../agents/prompts.ts";
import type { Runner } from "../agents/types.ts";
import type { Run } from "../engine/types.ts";
import { paragraphs } from "../text.ts";
import { bodyOf, currentAnswer, dependsOn, fresh, latest, renderDocument } from "./document-versions.ts";
import type { BuildInput } from "./input.ts";
import { describeSize, section } from "./render.ts";
import type { Move, Situation } from "./state.ts";
import type { Roster } from "./teams/load.ts";
import { amendsFeature, givesVerdict, type Team, teamGiving } from "./teams/types.ts";
import { assign, featureTeam, verdictMove } from "./verdicts.ts";

const FINISH = "finish";
const MOST_ATTEMPTS = 3;
const CHARACTERS_PER_DOCUMENT = 6000;

const Decision = z.object({
  team: z.string().describe("One of the names offered."),
  reason: z.string().min(1),
  instruction: z.string().describe("For the team. May be empty."),
});

/** All that choosing needs of a build. */
export interface RoutingContext {
  runner: Runner;
  roster: Roster;
  input: Pick<BuildInput, "search" | "yes">;
}

/** The next move. It needs no workspace, so an evaluation can call it on a situation of its own making. */
export async function decide(run: Run, situation: Situation, context: RoutingContext): Promise<Move> {
  const { roster, runner } = context;
  const { teams } = roster;
  if (currentAnswer(situation.documents)) return { type: "finish" };
  const built = fresh(situation.documents, teams, "feature") !== undefined;
  const forced = built && (amendmentMove(situation, teams) ?? verdictMove(situation, teams));
  if (forced) return forced;

  const ready = teams.filter((team) => !obstacle(team, situation, context));
  const offered = [...ready.map(({ name }) => name), ...(built ? [FINISH] : [])];
  const usual: Move = built ? { type: "finish" } : usualMove(ready, situation, teams);
  if (offered.length <= 1) return usual;

  const prompt = promptNamed(roster.conductor.specialists, "orchestrator");
  const refusals: string[] = [];
  for (let attempt = 1; attempt <= MOST_ATTEMPTS; attempt++) {
    const task = paragraphs(describeSituation(situation, teams), offer(ready, built), section("Refused", refusals));
    const reply = await runner.run(run, { key: `choice-${attempt}`, prompt, task, result: Decision });
    if (!reply.ok) break;
    const { reason, instruction } = reply.value;
    const name = reply.value.team.trim().toLowerCase();
    if (offered.includes(name)) return name === FINISH ? { type: "finish" } : assign([name], reason, { instruction });

    const team = teams.find((known) => known.name === name);
    const why = team ? obstacle(team, situation, context) : "it is not on offer";
    refusals.push(`${name} cannot be next: ${why}.`);
    run.emit("refused", `Refused the conductor's choice. ${refusals.at(-1)}`, { team: name });
  }
  run.warn("The model made no usable choice of team, so the build took the usual order.");
  return usual;
}

/** Why a team cannot work now, or undefined when it can. */
function obstacle(team: Team, situation: Situation, { roster: { teams }, input }: RoutingContext): string | undefined {
  const { documents } = situation;
  const isFresh = (kind: string): boolean => fresh(documents, teams, kind) !== undefined;
  const lacking = team.takes.find((kind) => !isFresh(kind));
  if (lacking) return `its input, the ${lacking}, is ${latest(documents, lacking) ? "stale" : "missing"}`;
  if (givesVerdict(team) || amendsFeature(team)) return "Conductor starts it by itself once the feature is built";

  if (isFresh("feature") && dependsOn(teams, "feature", team.gives)) return "the feature is already built";
  const own = team.code.obstacle?.(situation, input);
  if (own) return own;
  if (isFresh(team.gives) && !team.code.document.neverStale) return `its ${team.gives} is up to date`;

  // An input that is still needed, such as a design that the user chose, is brought up to date rather than dropped.
  const isNeeded = (kind: string) => teamGiving(teams, kind)?.code.neededBecause?.(documents);
  const stale = team.uses.find((kind) => latest(documents, kind) && !isFresh(kind) && isNeeded(kind));
  return stale && `its input, the ${stale}, is stale`;
}

/** Teams that change the feature's files go before its verdicts, and one at a time, since they share the worktree. */
function amendmentMove({ documents }: Situation, teams: Team[]): Move | undefined {
  const amenders = teams.filter(amendsFeature);
  const built = documents.findLast(
    ({ kind, team }) => kind === "feature" && !amenders.some(({ name }) => name === team),
  );
  const due = amenders.find(({ gives }) => (latest(documents, gives)?.madeFrom.feature ?? 0) < (built?.version ?? 0));
  return due && assign([due.name], "It works on the feature before the commit is checked.");
}

/** The move when there is only one, or when the model names none that is possible. */
function usualMove(ready: Team[], { documents }: Situation, teams: Team[]): Move {
  for (const { name, code } of ready) {
    const reason = code.neededBecause?.(documents);
    if (reason) return assign([name], reason);
  }
  const brief = bodyOf(documents, "brief");
  const reason = brief?.size === "small" ? describeSize(brief) : "All that the feature needs is settled.";
  return assign([featureTeam(teams)], reason);
}

/** Rebuilt from the stored documents on every turn, so there is no history to outgrow or forget. */
export function describeSituation({ documents, turns }: Situation, teams: Team[]): string {
  const current = documents.filter((document) => document === latest(documents, document.kind));
  const brief = bodyOf(documents, "brief");
  const shown = current.map((document) => {
    const { kind, version } = document;
    const title = `${kind}, version ${version}, ${fresh(documents, teams, kind) ? "fresh" : "stale"}`;
    const facts = kind === "brief" && `Size: ${brief?.size}. Has an interface: ${brief?.hasInterface ? "yes" : "no"}.`;
    return asData(title, paragraphs(trimMiddle(renderDocument(document, teams), CHARACTERS_PER_DOCUMENT), facts));
  });
  const history = turns.map(({ team, reason }) => `${team}: ${reason}`);
  return paragraphs(section("Documents", paragraphs(...shown)), section("Turns so far", history));
}

function offer(ready: Team[], built: boolean): string {
  const teams = ready.map(({ name, description }) => `${name}: ${description}`);
  return section("Choose one", [...teams, ...(built ? [`${FINISH}: Every check is cleared. Sum up.`] : [])]);
}
