import type { Run } from "../engine/types.ts";
import type { Settings } from "../settings.ts";
import type { TeamInput } from "./input.ts";
import { latest, publish } from "./shelf.ts";
import { earlierDocuments, findBase, type Start, userDocuments } from "./start.ts";
import { loadRoster, teamNamed } from "./teams/load.ts";
import { judges } from "./verdicts.ts";

export const ASKED_FOR = "You asked for this team.";

/** Gathers the documents that one team starts from when it runs alone. */
export async function openTeam(run: Run, input: TeamInput, settings: Settings): Promise<Start> {
  const roster = loadRoster(settings);
  const team = teamNamed(roster, input.team);
  const earlier = await earlierDocuments(run, input, roster);
  // Alone, a team that takes a brief reads its input as one.
  const asBrief = team.takes.includes("brief") && !latest(earlier, "brief") ? input.idea : undefined;
  const own = userDocuments({ idea: input.idea, brief: input.brief ?? asBrief });
  const taken = earlier.filter(({ kind }) => kind !== team.gives && (kind === "idea" || !latest(own, kind)));

  // The user vouches for these documents by naming them, so each starts fresh, as version 1.
  const given = [...taken, ...own.filter(({ kind }) => !latest(taken, kind))];
  const madeFrom = Object.fromEntries(given.map(({ kind }) => [kind, 1]));
  const documents = given.map((document) => ({ ...document, version: 1, madeFrom }));

  const missing = team.takes.find((kind) => !latest(documents, kind));
  if (missing && !judges(team)) {
    throw new Error(`${team.name} takes a ${missing}. Name a run that has one with --from.`);
  }
  for (const document of documents) {
    if (input.from && "screenshots" in document.body) await copyFiles(run, input.from, document.body);
    publish(run, document);
  }
  run.show({ branch: null, turns: [{ team: team.name, reason: ASKED_FOR }] });
  return { roster, base: await findBase(run, input, earlier), documents };
}

async function copyFiles(run: Run, from: string, design: { mockup: string; screenshots: string[] }): Promise<void> {
  for (const name of [design.mockup, ...design.screenshots]) {
    const file = await run.attachment(name, from);
    if (file) run.attach(file);
  }
}
