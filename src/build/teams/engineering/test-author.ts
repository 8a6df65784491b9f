import { z } from "zod";
import { paragraphs } from "../../../text.ts";
import { objectionForAgent, objectionForUser } from "../../gates/objections.ts";
import { passFirstGate } from "../../gates/refactoring.ts";
import { regressionGate, retiredIds, retirementGate } from "../../gates/test-report.ts";
import { failFirstGate, newFailures } from "../../gates/tests.ts";
import { isUnseenFile } from "../../gates/unseen.ts";
import { runSpecialist } from "../../specialists.ts";
import { testWithOldFiles } from "../../test-worktree.ts";
import { readTools, writeTools } from "../../tools/index.ts";
import { groundwork } from "./briefing.ts";
import { type ChangePlan, type EngineeringJob, phase, stopEngineering, type WorkSoFar } from "./job.ts";
import { changedCode, isUnseen, testAuthorLock } from "./locks.ts";

const PIN_BEHAVIOUR =
  "This job is a refactoring, so no test may fail first. Where the existing tests would miss a change in the " +
  "behaviour that it touches, add tests in new files that pass on the code as it is. If they would miss none, finish.";
const NO_TEST_CAN_FAIL = 'If this change should alter no behaviour, start the request with "Refactor:".';

const TestReport = z.object({
  report: z.string().describe("For the engineer: what the tests cover, and what no test can reach."),
  nothingToTest: z.boolean().default(false).describe("True only if the job changes just documentation or comments."),
  retired: z
    .array(
      z.object({
        test: z.string().min(1).describe("The test's whole name."),
        because: z.string().describe("The id of the criterion that ends it, such as AC2, or a non-goal word for word."),
      }),
    )
    .default([])
    .describe("Existing tests that you removed because the brief ends their behaviour."),
  regressions: z
    .array(
      z.object({ finding: z.string().describe("Its id."), test: z.string().min(1).describe("The test's whole name.") }),
    )
    .default([])
    .describe("One for each finding. Only findings on the same page or endpoint may share a test."),
});

/** Work that may go on while the tests are run, given the author's report. Nobody waits for it. */
type Meanwhile = (report: string) => void;

export async function writeTests(job: EngineeringJob, plan: ChangePlan, meanwhile: Meanwhile): Promise<WorkSoFar> {
  const runs = { start: job.start, red: job.start, retired: [], refactoring: job.refactoring };
  const isDocsJob = plan.files.length > 0 && plan.files.every((path) => isUnseenFile(path, job.recipe));
  const task = job.refactoring ? PIN_BEHAVIOUR : "Write the tests for this job.";
  const nothingYet = {
    plan,
    runs,
    treeBeforeCode: job.startTree,
    retirements: [],
    regressions: [],
    untested: true,
    authorReport: "",
    engineerReport: "",
  };
  const mayTestNothing = !job.refactoring && !job.brief.hasInterface;
  if (isDocsJob && mayTestNothing) return nothingYet;
  const work = await phase(job, "tests", "Writing the tests", (job) =>
    author(job, nothingYet, task, mayTestNothing, meanwhile),
  );
  return { ...work, treeBeforeCode: job.workspace.tree };
}

/** `points` come from a reviewer, or from an engineer who thinks that a test is wrong. */
export function reviseTests(job: EngineeringJob, key: string, work: WorkSoFar, points: string): Promise<WorkSoFar> {
  const task = paragraphs(
    "The engineer has written code for this job, whose tests are yours. Weigh these points, and add or mend tests " +
      "where they are right. Your report goes to the engineer.",
    points,
  );
  return phase(job, key, "Revising the tests", (job) => author(job, work, task, work.untested));
}

/** Even with `mayTestNothing`, a test is due once the job has changed something that one could see. */
async function author(
  job: EngineeringJob,
  before: WorkSoFar,
  task: string,
  mayTestNothing: boolean,
  meanwhile?: Meanwhile,
) {
  const { workspace, refactoring } = job;
  const runGate = async (report: z.infer<typeof TestReport>) =>
    mayTestNothing && report.nothingToTest && (await isUnseen(job))
      ? { work: { ...before, authorReport: report.report }, objections: [], output: "" }
      : runTestAuthorGate(job, before, report);
  let tries = 0;
  const outcome = await runSpecialist(job, {
    specialist: "test-author",
    task: paragraphs(task, await groundwork(job, before.plan, { writesTests: true })),
    tools: [...readTools(workspace), ...writeTools(workspace, testAuthorLock(job))],
    canWrite: true,
    result: TestReport,
    async check(report) {
      // Tests that were refused once may well be again.
      if (tries++ === 0) meanwhile?.(report.report);
      const { objections, output } = await runGate(report);
      return objectionForAgent(objections, output);
    },
  });

  const report = outcome.ok ? outcome.value : TestReport.parse({ report: "" });
  const { work, objections } = await runGate(report);
  if (outcome.ok && objections.length === 0) return work;
  const reason = paragraphs("The test author did not finish.", !outcome.ok && outcome.reason);
  const mayBeRefactoring =
    !refactoring && job.rework.length === 0 && newFailures(job.start, work.runs.red).length === 0;
  throw stopEngineering(job, reason, paragraphs(objectionForUser(objections), mayBeRefactoring && NO_TEST_CAN_FAIL));
}

async function runTestAuthorGate(job: EngineeringJob, before: WorkSoFar, report: z.infer<typeof TestReport>) {
  const { start, startTree, workspace, refactoring } = job;
  // The code is put back first, so that a test written after it must still fail without it.
  const code = await changedCode(job, startTree, workspace.tree);
  const red = await testWithOldFiles(job, startTree, code, "Tests without the change");
  const retirements = refactoring ? [] : [...before.retirements, ...report.retired];
  const regressions = [...before.regressions, ...report.regressions];
  const runs = { start, red, retired: retiredIds(retirements, start), refactoring };
  const objections = [
    ...(refactoring ? passFirstGate(runs) : failFirstGate(runs)),
    ...retirementGate(retirements, start, job.brief),
    ...regressionGate(job.rework, regressions, newFailures(start, red)),
  ];
  const work: WorkSoFar = { ...before, runs, retirements, regressions, untested: false, authorReport: report.report };
  return { work, objections, output: red.output };
}
