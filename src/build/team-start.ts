// The documents that a team starts from when it works alone.
import { loadPrompts, type Prompts } from "../agents/prompts.ts";
import type { Run } from "../engine/types.ts";
import type { Settings } from "../settings.ts";
import { branchRange, type CommitRange } from "../workspace/git/range.ts";
import type { BuildContext } from "./context.ts";
import { latest, publish } from "./document-versions.ts";
import type { TeamDocument } from "./documents.ts";
import type { TeamInput } from "./input.ts";
import { contextForReviewers } from "./review/job.ts";
import { documentsForChange } from "./review/scope.ts";
import { type BuildStart, earlierDocuments, findBase, userDocuments } from "./start.ts";
import { readRoster, teamNamed, withCode } from "./teams/load.ts";
import { givesVerdict, teamGiving } from "./teams/types.ts";

export const ASKED_FOR = "You asked for this team.";

export interface TeamStart extends BuildStart {
  /** For a team that judges a brief: the commits that the branch adds, and the prompts that say what those touch. */
  change?: { range: CommitRange; reviewers: Prompts };
}

export async function openTeam(run: Run, input: TeamInput, settings: Settings): Promise<TeamStart> {
  const roster = readRoster(settings);
  const { teams } = withCode(roster);
  const team = teamNamed({ teams }, input.team);
  const earlier = await earlierDocuments(run, input, teams);
  // Alone, a team that takes a brief reads its input as one.
  const asBrief = team.takes.includes("brief") && !latest(earlier, "brief") ? input.idea : undefined;
  const own = userDocuments({ idea: input.idea, brief: input.brief ?? asBrief });
  const taken = earlier.filter(({ kind }) => kind !== team.gives && (kind === "idea" || !latest(own, kind)));

  // The user vouches for these documents by naming them, so each starts fresh, as version 1.
  const given = [...taken, ...own.filter(({ kind }) => !latest(taken, kind))];
  const madeFrom = Object.fromEntries(given.map(({ kind }) => [kind, 1]));
  const documents = given.map((document) => ({ ...document, version: 1, madeFrom }));

  const missing = team.takes.find((kind) => !latest(documents, kind));
  if (missing && !givesVerdict(team)) {
    throw new Error(`${team.name} takes a ${missing}. Name a run that has one with --from.`);
  }
  for (const { kind, body } of taken) {
    for (const name of teamGiving(teams, kind)?.code.document.files?.(body) ?? []) {
      const file = await run.attachment(name, input.from);
      if (file) run.attach(file);
    }
  }
  for (const document of documents) publish(run, document, teams);
  run.show({ branch: null, turns: [{ team: team.name, reason: ASKED_FOR }] });
  const base = await findBase(run, input);
  const judgesBrief = givesVerdict(team) && input.brief && base && !input.target && !input.from;
  const range = judgesBrief ? await branchRange(input.repo) : undefined;
  if (!range || range.base === range.commit) return { roster, base, documents };
  run.warn(`It judges what ${range.headName} adds to ${range.baseName}. To have the whole app judged, give no brief.`);
  return { roster, base, documents, change: { range, reviewers: loadPrompts("review", settings) } };
}

export async function withChange(
  run: Run,
  { change, documents }: TeamStart,
  build: BuildContext,
): Promise<TeamDocument[]> {
  if (!change) return documents;
  const described = await run.step("scope", (step) =>
    documentsForChange(contextForReviewers(step, build, change.reviewers), change.range, build.input.brief ?? ""),
  );
  return [...documents, ...described.filter(({ kind }) => kind === "feature")];
}
