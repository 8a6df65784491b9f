import { z } from "zod";
import { asData, trimMiddle } from "../agents/guard.ts";
import { promptNamed } from "../agents/prompts.ts";
import type { Runner } from "../agents/types.ts";
import type { Run } from "../engine/types.ts";
import { paragraphs } from "../text.ts";
import { type ChoiceSettings, obstacle } from "./choices.ts";
import { renderDocument, section } from "./render.ts";
import { bodyOf, fresh, latest } from "./shelf.ts";
import type { Move, Situation } from "./state.ts";
import type { Roster } from "./teams/load.ts";
import type { Team } from "./teams/types.ts";
import { assign, verdictMove } from "./verdicts.ts";

const FINISH = "finish";
const MOST_ATTEMPTS = 3;
const CHARACTERS_PER_DOCUMENT = 6000;

const Decision = z.object({
  team: z.string().describe("One of the names offered."),
  reason: z.string().min(1),
  instruction: z.string().describe("For the team. May be empty."),
});

export interface Conductor {
  runner: Runner;
  roster: Roster;
  input: ChoiceSettings;
}

/** The next move. It needs no workspace, so an evaluation can call it on a situation of its own making. */
export async function decide(run: Run, situation: Situation, conductor: Conductor): Promise<Move> {
  const { roster, input, runner } = conductor;
  const { teams } = roster;
  const built = fresh(situation.documents, teams, "feature") !== undefined;
  const forced = built && verdictMove(situation, teams);
  if (forced) return forced;

  const ready = teams.filter((team) => !obstacle(team, situation, teams, input));
  const offered = [...ready.map(({ name }) => name), ...(built ? [FINISH] : [])];
  if (offered.length <= 1) return plainMove(offered, situation);

  const prompt = promptNamed(roster.conductor.specialists, "orchestrator");
  const refusals: string[] = [];
  for (let attempt = 1; attempt <= MOST_ATTEMPTS; attempt++) {
    const task = paragraphs(view(situation, teams), offer(ready, built), section("Refused", refusals));
    const reply = await runner.run(run, { key: `choice-${attempt}`, prompt, task, result: Decision });
    if (!reply.ok) break;
    const { reason, instruction } = reply.value;
    const name = reply.value.team.trim().toLowerCase();
    if (offered.includes(name)) return name === FINISH ? { type: "finish" } : assign([name], reason, { instruction });

    const team = teams.find((known) => known.name === name);
    const why = team ? obstacle(team, situation, teams, input) : "it is not on offer";
    refusals.push(`${name} cannot be next: ${why}.`);
    run.emit("refused", `Refused the conductor's choice. ${refusals.at(-1)}`, { team: name });
  }
  run.warn("The model made no usable choice of team, so the build took the usual order.");
  return plainMove(offered, situation);
}

/** The usual order. When only one move is possible, asking a model would buy nothing. */
function plainMove(offered: string[], { documents }: Situation): Move {
  const again = (kind: string): boolean => latest(documents, kind) !== undefined;
  if (offered.includes(FINISH)) return { type: "finish" };
  if (offered.includes("ideation")) {
    const reason = again("brief") ? "The brief no longer covers all that is known." : "The idea has no brief yet.";
    return assign(["ideation"], reason);
  }
  if (offered.includes("design") && bodyOf(documents, "brief")?.hasInterface) {
    return assign(["design"], again("design") ? "The brief changed under the design." : "The change has an interface.");
  }
  return assign(["engineering"], "All that Engineering needs is settled.");
}

/** Rebuilt from the stored documents on every turn, so there is no history to outgrow or forget. */
export function view({ documents, turns }: Situation, teams: Team[]): string {
  const current = documents.filter((document) => document === latest(documents, document.kind));
  const shown = current.map(({ kind, version, body }) => {
    const title = `${kind}, version ${version}, ${fresh(documents, teams, kind) ? "fresh" : "stale"}`;
    const facts = "criteria" in body && `Size: ${body.size}. Has an interface: ${body.hasInterface ? "yes" : "no"}.`;
    return asData(title, paragraphs(trimMiddle(renderDocument(body), CHARACTERS_PER_DOCUMENT), facts));
  });
  const history = turns.map(({ team, reason }) => `${team}: ${reason}`);
  return paragraphs(section("Documents", paragraphs(...shown)), section("Turns so far", history));
}

function offer(ready: Team[], built: boolean): string {
  const teams = ready.map(({ name, description }) => `${name}: ${description}`);
  return section("Choose one", [...teams, ...(built ? [`${FINISH}: Every check is cleared. Sum up.`] : [])]);
}
