import type { z } from "zod";
import { paragraphs } from "../../../text.ts";
import { regressionGate, retiredIds, retirementGate } from "../../gates/claims.ts";
import { objectionForAgent, objectionForUser } from "../../gates/objections.ts";
import { passFirstGate } from "../../gates/refactoring.ts";
import { failFirstGate, newFailures } from "../../gates/tests.ts";
import { runSpecialist } from "../../specialists.ts";
import { readTools, writeTools } from "../../tools/index.ts";
import { testWithoutChange } from "./bench.ts";
import { groundwork } from "./briefing.ts";
import { type Job, type Plan, phase, stop, type Work } from "./job.ts";
import { codeAndOldTestsLock, codeLock } from "./locks.ts";
import { TestReport } from "./schemas.ts";

const PIN_BEHAVIOUR =
  "This job is a refactoring, so no test may fail first. Where the existing tests would miss a change in the " +
  "behaviour that it touches, add tests in new files that pass on the code as it is. If they would miss none, finish.";
const NO_TEST_CAN_FAIL = 'If this change should alter no behaviour, start the request with "Refactor:".';

export function writeTests(job: Job, plan: Plan): Promise<Work> {
  const evidence = { start: job.start, red: job.start, retired: [], refactoring: job.refactoring };
  const task = job.refactoring ? PIN_BEHAVIOUR : "Write the tests for this job.";
  const nothingYet = { plan, evidence, retirements: [], regressions: [], authorReport: "", engineerReport: "" };
  return phase(job, "tests", "Writing the tests", (job) => author(job, nothingYet, task));
}

/** `points` come from a reviewer, or from an engineer who thinks that a test is wrong. */
export function reviseTests(job: Job, key: string, work: Work, points: string): Promise<Work> {
  const task = paragraphs(
    "You wrote this job's tests, and the engineer has since written code. Weigh these points, and add or mend tests " +
      "where they are right. Your report goes to the engineer.",
    points,
  );
  return phase(job, key, "Revising the tests", (job) => author(job, work, task));
}

async function author(job: Job, before: Work, task: string): Promise<Work> {
  const { workspace, recipe, startTree, refactoring } = job;
  const lock = refactoring ? codeAndOldTestsLock(workspace, recipe, startTree) : codeLock(workspace, recipe);
  const outcome = await runSpecialist(job, {
    specialist: "test-author",
    task: paragraphs(task, await groundwork(job, before.plan)),
    tools: [...readTools(workspace), ...writeTools(workspace, lock)],
    canWrite: true,
    result: TestReport,
    async check(report) {
      const { objections, output } = await judgeTests(job, before, report);
      return objectionForAgent(objections, output);
    },
  });

  const report = outcome.ok ? outcome.value : TestReport.parse({ report: "" });
  const { work, objections } = await judgeTests(job, before, report);
  if (outcome.ok && objections.length === 0) return work;
  const reason = paragraphs("The test author did not finish.", !outcome.ok && outcome.reason);
  const mayBeRefactoring =
    !refactoring && job.rework.length === 0 && newFailures(job.start, work.evidence.red).length === 0;
  throw stop(job, reason, paragraphs(objectionForUser(objections), mayBeRefactoring && NO_TEST_CAN_FAIL));
}

async function judgeTests(job: Job, before: Work, report: z.infer<typeof TestReport>) {
  const { start, refactoring } = job;
  const red = await testWithoutChange(job);
  const retirements = refactoring ? [] : [...before.retirements, ...report.retired];
  const regressions = [...before.regressions, ...report.regressions];
  const evidence = { start, red, retired: retiredIds(retirements, start), refactoring };
  const objections = [
    ...(refactoring ? passFirstGate(evidence) : failFirstGate(evidence)),
    ...retirementGate(retirements, start, job.brief),
    ...regressionGate(job.rework, regressions, newFailures(start, red)),
  ];
  const work: Work = { ...before, evidence, retirements, regressions, authorReport: report.report };
  return { work, objections, output: red.output };
}
