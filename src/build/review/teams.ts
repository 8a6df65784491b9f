// The teams that give a verdict in a build, such as QA and Security, judge a branch under review in the same way.
import { addedCredentials } from "../../credentials/diff.ts";
import { allSettled } from "../../lists.ts";
import { dependencyMatcher } from "../../workspace/recipe/dependencies.ts";
import { startsApp } from "../../workspace/recipe/parts.ts";
import { isEnvFile } from "../../workspace/secrets.ts";
import { distinct } from "../checks/ranking.ts";
import type { BuildContext } from "../context.ts";
import type { CheckSummary, Finding } from "../documents.ts";
import { isUnseenFile } from "../gates/unseen.ts";
import { readLedger } from "../ledger.ts";
import { workThroughGates } from "../team-gates.ts";
import { type ChangeFacts, givesVerdict, type Team } from "../teams/types.ts";
import { teamContextFor } from "../turn.ts";
import type { ReviewJob, ReviewPart } from "./job.ts";
import { documentsForChange } from "./scope.ts";

/** Code decides from the diff which teams take part, so nothing written in the branch can send one away. */
export async function askTeams(job: ReviewJob, build: BuildContext): Promise<ReviewPart[]> {
  const paths = job.changes.map(({ path }) => path);
  const facts: ChangeFacts = {
    touchesApp: startsApp(job.recipe) && paths.some((path) => !isUnseenFile(path, job.recipe) && !job.isTest(path)),
    changesDependencies: paths.some(dependencyMatcher(job.recipe)),
    mayAddSecret: addedCredentials(job.diff).length > 0 || paths.some(isEnvFile),
  };
  const judges = build.roster.teams.filter(givesVerdict);
  const whyNot = ({ code }: Team) => code.whyNoReview?.(facts);
  const needed = judges.filter((team) => !whyNot(team));
  const alone = (name: string, status: "not_applicable" | "inconclusive", detail = ""): ReviewPart => ({
    checks: [{ name, status, detail }],
    findings: [],
  });
  const excused = judges.filter(whyNot).map((team) => alone(team.name, "not_applicable", whyNot(team)));
  if (needed.length === 0) return excused;
  if (!job.mayRun) return [...needed.map(({ name }) => alone(name, "inconclusive", "No code was run.")), ...excused];

  const documents = await job.run.step("scope", (run) => documentsForChange({ ...job, run }, job, job.intent));
  const verdicts = needed.map(async (team): Promise<ReviewPart> => {
    const { checks, findings } = (await job.run.step(
      team.name,
      async (run) => {
        for (const warning of (await team.code.missingTools?.(build)) ?? []) run.warn(warning);
        return workThroughGates(team, teamContextFor(run, team, documents, build));
      },
      { kind: "node" },
    )) as CheckSummary;
    // What the base has too is noted, and is no finding of this review.
    const old = new Set((await readLedger(job.run, "notes")).map(({ title }) => title));
    const isNew = ({ blocking, title }: Finding) => blocking || !old.has(title);
    const named = (check: string) => `${team.name}/${check}`;
    return {
      checks: checks.map((check) => ({ ...check, name: named(check.name) })),
      findings: distinct(findings.filter(isNew)).map((finding) => ({
        ...finding,
        check: named(finding.check),
        alsoFoundBy: finding.alsoFoundBy?.map(named),
      })),
      confidential: team.code.document.confidential,
    };
  });
  return [...(await allSettled(verdicts)), ...excused];
}
