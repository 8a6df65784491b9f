import type { Run, Workflow } from "../engine/types.ts";
import { paragraphs } from "../text.ts";
import { carryOnBuild, reopenBuild } from "./carry-on.ts";
import {
  type BuildContext,
  buildRefusal,
  cleanUp,
  prepareTeams,
  warnOfMissingTools,
  withBuildContext,
} from "./context.ts";
import { bodyOf, latest, renderDocument, verdictIn } from "./document-versions.ts";
import type { TeamDocument } from "./documents.ts";
import type { TeamInput } from "./input.ts";
import type { BuildUpdate } from "./state.ts";
import { closingSections, describeAnswer, showSummary } from "./summary.ts";
import { ASKED_FOR, openTeam, type TeamStart, withChange } from "./team-start.ts";
import { teamNamed, withCode } from "./teams/load.ts";
import type { Team } from "./teams/types.ts";
import { takeTurn } from "./turn.ts";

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
    const turn = await withBuildContext(run, input, settings, start, (build) =>
      start.approved?.team === team.name
        ? keepApproved(run, start.approved, team, build)
        : workAlone(run, start, team, input.from ? input.idea : "", build),
    );
    const document = latest(turn.documents ?? [], team.gives);
    const verdict = (document && verdictIn(document, teams)?.verdict) ?? "pass";
    if (verdict === "pass") return { document };
    run.show({ failed_by_verdict: true });
    throw new Error(`The ${team.name} team finished its checks, and its verdict is "${verdict}".`);
  },
};

/** A team that stalls gets another try each time that the run is resumed. */
async function workAlone(
  run: Run,
  start: TeamStart,
  team: Team,
  instruction: string,
  build: BuildContext,
): Promise<BuildUpdate> {
  await warnOfMissingTools(run, [team], build);
  await prepareTeams(run, [team], start.documents, build);
  const documents = await withChange(run, start, build);
  const assignment = { team: team.name, reason: ASKED_FOR, instruction, rework: [] };
  for (let number = 1; ; number++) {
    const again = number > 1 ? `-${number}` : "";
    const work = (step: Run) => takeTurn(step, documents, assignment, build);
    const turn = await run.step(team.name + again, work, { kind: "node", label: team.name });
    await run.step(`sum_up${again}`, (step) => sumUpTurn(step, turn, team, build));
    if (!turn.failures) return turn;
    run.halt(`stop${again}`, turn.failures.join("\n\n"));
  }
}

async function keepApproved(run: Run, approved: TeamDocument, team: Team, build: BuildContext): Promise<BuildUpdate> {
  const turn = { documents: [approved] };
  await run.step("sum_up", (step) => sumUpTurn(step, turn, team, build));
  return turn;
}

async function sumUpTurn(run: Run, turn: BuildUpdate, team: Team, build: BuildContext): Promise<void> {
  const { documents = [], failures = [], branch } = turn;
  const document = latest(documents, team.gives);
  const where = branch && `The work is on the branch \`${branch}\`. No other team has checked it.`;
  const answer = bodyOf(documents, "answer")?.text;
  const result = answer ? describeAnswer(answer) : document && renderDocument(document, build.roster.teams);
  showSummary(run, paragraphs(result, where, ...failures, await closingSections(run, build)));
}
