import { loadPrompts, type Prompts } from "../agents/prompts.ts";
import type { Run, Workflow } from "../engine/types.ts";
import type { Settings } from "../settings.ts";
import { paragraphs } from "../text.ts";
import { branchRange, type CommitRange } from "../workspace/git/range.ts";
import { carryOnBuild, reopenBuild } from "./carry-on.ts";
import {
  type BuildContext,
  buildRefusal,
  cleanUp,
  prepareTeams,
  warnOfMissingTools,
  withBuildContext,
} from "./context.ts";
import { bodyOf, latest, publish, renderDocument, verdictIn } from "./document-versions.ts";
import type { TeamDocument } from "./documents.ts";
import type { TeamInput } from "./input.ts";
import { contextForReviewers } from "./review/job.ts";
import { documentsForChange } from "./review/scope.ts";
import { type BuildStart, earlierDocuments, findBase, userDocuments } from "./start.ts";
import type { BuildUpdate } from "./state.ts";
import { closingSections, describeAnswer, showSummary } from "./summary.ts";
import { readRoster, teamNamed, withCode } from "./teams/load.ts";
import { givesVerdict, type Team, teamGiving } from "./teams/types.ts";
import { takeTurn } from "./turn.ts";

const ASKED_FOR = "You asked for this team.";

interface TeamStart extends BuildStart {
  /** For a team that judges a brief: the commits that the branch adds, and the prompts that say what those touch. */
  change?: { range: CommitRange; reviewers: Prompts };
}

/** One team alone, with the same gates as in a build. A verdict other than a pass fails the run. */
export const teamWorkflow: Workflow<TeamInput, { document?: TeamDocument }> = {
  kind: "team",
  version: 2,
  carryOn: carryOnBuild,
  refusal: buildRefusal,
  cleanUp,
  async run(run, input, settings) {
    const { carried } = input;
    const start: TeamStart = await run.step("start", (step) =>
      carried ? reopenBuild(step, carried, settings) : openTeam(step, input, settings),
    );
    const { teams } = withCode(start.roster);
    const team = teamNamed({ teams }, input.team);
    const instruction = input.from ? input.idea : "";
    const assignment = { team: team.name, reason: ASKED_FOR, instruction, rework: [] };

    const turn = await withBuildContext(run, input, settings, start, async (build): Promise<BuildUpdate> => {
      const approved = start.approved?.team === team.name && { documents: [start.approved] };
      if (!approved) {
        await warnOfMissingTools(run, [team], build);
        await prepareTeams(run, [team], start.documents, build);
      }
      const documents = approved ? [] : await withChange(run, start, build);
      // A team that stalls gets another try each time that the run is resumed.
      for (let number = 1; ; number++) {
        const again = number > 1 ? `-${number}` : "";
        const work = (step: Run) => takeTurn(step, documents, assignment, build);
        const update: BuildUpdate =
          approved || (await run.step(team.name + again, work, { kind: "node", label: team.name }));
        await run.step(`sum_up${again}`, (step) => sumUpTurn(step, update, team, build));
        if (!update.failures) return update;
        run.halt(`stop${again}`, update.failures.join("\n\n"));
      }
    });
    const document = latest(turn.documents ?? [], team.gives);
    const verdict = (document && verdictIn(document, teams)?.verdict) ?? "pass";
    if (verdict !== "pass") throw new Error(`The verdict of ${team.name} is ${verdict}.`);
    return { document };
  },
};

async function sumUpTurn(run: Run, turn: BuildUpdate, team: Team, build: BuildContext): Promise<void> {
  const { documents = [], failures = [], branch } = turn;
  const document = latest(documents, team.gives);
  const where = branch && `The work is on the branch \`${branch}\`. No other team has checked it.`;
  const answer = bodyOf(documents, "answer")?.text;
  const result = answer ? describeAnswer(answer) : document && renderDocument(document, build.roster.teams);
  showSummary(run, paragraphs(result, where, ...failures, await closingSections(run, build)));
}

/** Gathers the documents that the team starts from. */
async function openTeam(run: Run, input: TeamInput, settings: Settings): Promise<TeamStart> {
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

async function withChange(run: Run, { change, documents }: TeamStart, build: BuildContext): Promise<TeamDocument[]> {
  if (!change) return documents;
  const described = await run.step("scope", (step) =>
    documentsForChange(contextForReviewers(step, build, change.reviewers), change.range, build.input.brief ?? ""),
  );
  return [...documents, ...described.filter(({ kind }) => kind === "feature")];
}
