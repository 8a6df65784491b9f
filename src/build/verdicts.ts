import { paragraphs, plural } from "../text.ts";
import { byCause } from "./checks/ranking.ts";
import { bodyOf, fresh, latest, verdictIn } from "./document-versions.ts";
import type { CheckSummary, Finding, TeamDocument } from "./documents.ts";
import { nameFinding, section, shortCommit } from "./render.ts";
import type { Move, OpenCheck, Situation, TeamAssignment } from "./state.ts";
import { givesVerdict, type Team, type TeamContext, teamGiving } from "./teams/types.ts";

const MOST_REWORK_ROUNDS = 3;
/** A finding that is still there after this many fixes will not yield to another. */
const MOST_FIXES_OF_ONE_FINDING = 2;

export function featureTeam(teams: Team[]): string {
  const team = teamGiving(teams, "feature");
  if (!team) throw new Error("No team gives the feature. Install Conductor again.");
  return team.name;
}

/** The feature's commit. Alone, a team judges its target or the commit that the run started from. */
export function judgedCommit({ input, documents, base }: TeamContext): string {
  return input.target ? new URL(input.target).origin : (documents.feature?.commit ?? base ?? "");
}

/** The verdicts on the feature as it now is. */
export function freshVerdicts(documents: TeamDocument[], teams: Team[]): CheckSummary[] {
  return teams
    .filter(givesVerdict)
    .flatMap(({ gives }) => (fresh(documents, teams, gives)?.body as CheckSummary) ?? []);
}

const summaryIn = (document: TeamDocument): CheckSummary => document.body as CheckSummary;

/**
 * What must happen to a fresh feature before the build can be complete, or undefined when every judging team has
 * cleared its commit. No model has a say in this.
 */
export function verdictMove(situation: Situation, teams: Team[]): Move | undefined {
  const { documents, waived } = situation;
  const commit = bodyOf(documents, "feature")?.commit ?? "";
  const verdicts: TeamDocument[] = [];
  const due: string[] = [];
  for (const team of teams.filter(givesVerdict)) {
    const verdict = fresh(documents, teams, team.gives);
    if (verdict && summaryIn(verdict).commit === commit) verdicts.push(verdict);
    else due.push(team.name);
  }
  if (due.length > 0) return assign(due, `Commit ${shortCommit(commit)} has not been checked yet.`);

  const failed = verdicts.filter((verdict) => summaryIn(verdict).verdict === "fail");
  if (failed.length > 0) return reworkMove(situation, failed, teams);

  const open = verdicts.flatMap(openChecks).filter(({ name }) => !waived.includes(name));
  if (open.length === 0) return undefined;
  const again = verdicts
    .filter((verdict) => isFirstTry(verdict, documents))
    .map(({ team }) => team)
    .filter((team) => open.some((check) => check.team === team));
  if (again.length > 0) return assign(again, "A check was inconclusive, so it gets one more try.");
  return { type: "consult", checks: open };
}

export function isFirstTry({ kind, madeFrom }: TeamDocument, documents: TeamDocument[]): boolean {
  return documents.filter((other) => other.kind === kind && other.madeFrom.feature === madeFrom.feature).length === 1;
}

export function assign(teams: string[], reason: string, details: Partial<TeamAssignment> = {}): Move {
  return {
    type: "work",
    assignments: teams.map((team) => ({ team, reason, instruction: "", rework: [], ...details })),
  };
}

function reworkMove({ documents, turns, sameCause, resumed }: Situation, failed: TeamDocument[], teams: Team[]): Move {
  const brief = latest(documents, "brief")?.version;
  const all = failed.flatMap(blockingFindings);
  const findings = byCause(all, sameCause);
  const left = section("What is left", findings.map(nameFinding));
  const stop = (why: string): Move => ({ type: "stop", reason: paragraphs(why, left) });

  // A revised brief is a new job, so both counts start again with it.
  const features = documents.filter(({ kind, madeFrom }) => kind === "feature" && madeFrom.brief === brief);
  const verdicts = documents.filter((document) => verdictIn(document, teams));
  const failedOn = ({ version }: TeamDocument, id: string) =>
    verdicts.some((other) => other.madeFrom.feature === version && blockingFindings(other).some((it) => it.id === id));
  const returning = all.find(
    ({ id }) => features.filter((feature) => failedOn(feature, id)).length > MOST_FIXES_OF_ONE_FINDING,
  );
  const isAskedFor = resumed?.afterTurns === turns.length;
  if (returning && !isAskedFor)
    return stop(`"${returning.title}" is still there after ${MOST_FIXES_OF_ONE_FINDING} fixes.`);

  const round = turns.filter((turn) => turn.rework && turn.brief === brief).length + 1;
  if (round > MOST_REWORK_ROUNDS && !isAskedFor)
    return stop(`Checks still fail after ${MOST_REWORK_ROUNDS} rounds of rework.`);

  const finders = failed.map(({ team }) => team).join(" and ");
  const count = plural(findings.length, "blocking finding");
  return assign(
    [featureTeam(teams)],
    `Rework, round ${round}${isAskedFor ? ", as you asked" : ` of at most ${MOST_REWORK_ROUNDS}`}: ${count} from ${finders}.`,
    {
      instruction: "Fix each finding, and add a regression test for it.",
      rework: findings,
    },
  );
}

/** A check can fail without a finding to show for it. Engineering then gets the check's own words. */
function blockingFindings(verdict: TeamDocument): Finding[] {
  const { team } = verdict;
  const body = summaryIn(verdict);
  const findings = body.findings.filter(({ blocking }) => blocking);
  if (findings.length > 0) return findings;
  return body.checks
    .filter(({ status }) => status === "fail")
    .map(({ name, detail }) => ({
      id: `${team}/${name}`,
      check: name,
      title: `The ${name} check failed`,
      severity: "high",
      steps: [],
      evidence: detail,
      screenshots: [],
      blocking: true,
    }));
}

function openChecks(verdict: TeamDocument): OpenCheck[] {
  const { team } = verdict;
  const { checks } = summaryIn(verdict);
  if (checks.length === 0) return [{ name: `${team}/all`, team, detail: "The team checked nothing." }];
  return checks
    .filter(({ status }) => status === "inconclusive")
    .map(({ name, detail }) => ({ name: `${team}/${name}`, team, detail }));
}
