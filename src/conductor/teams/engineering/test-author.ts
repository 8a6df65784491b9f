import type { z } from "zod";
import { paragraphs } from "../../../text.ts";
import { runAgent } from "../../agent/loop.ts";
import { regressionGate, retiredIds, retirementGate } from "../../gates/claims.ts";
import { objectionForAgent, objectionForUser } from "../../gates/objections.ts";
import { failFirstGate, newFailures } from "../../gates/tests.ts";
import { readTools, writeTools } from "../../tools/index.ts";
import { groundwork } from "./briefing.ts";
import { type Job, type Plan, stage, stop, type Work } from "./job.ts";
import { testWithoutChange } from "./judge.ts";
import { codeLock } from "./locks.ts";
import { TestReport } from "./schemas.ts";

export function writeTests(job: Job, plan: Plan): Promise<Work> {
  const evidence = { start: job.start, red: job.start, retired: [] };
  const nothingYet = { plan, evidence, retirements: [], regressions: [], authorReport: "", engineerReport: "" };
  return stage(job, "tests", "Writing the tests", (job) => author(job, nothingYet, "Write the tests for this job."));
}

/** `points` come from a reviewer, or from an engineer who thinks that a test is wrong. */
export function reviseTests(job: Job, key: string, work: Work, points: string): Promise<Work> {
  const task = paragraphs(
    "You wrote this job's tests, and the engineer has since written code. Weigh these points, and add or mend tests " +
      "where they are right. Your report goes to the engineer.",
    points,
  );
  return stage(job, key, "Revising the tests", (job) => author(job, work, task));
}

async function author(job: Job, before: Work, task: string): Promise<Work> {
  const { workspace, recipe } = job;
  const outcome = await runAgent(job, {
    specialist: "test-author",
    task: paragraphs(task, await groundwork(job, before.plan)),
    tools: [...readTools(workspace), ...writeTools(workspace, codeLock(workspace, recipe))],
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
  throw stop(
    job,
    paragraphs("The test author did not finish.", !outcome.ok && outcome.reason),
    objectionForUser(objections),
  );
}

async function judgeTests(job: Job, before: Work, report: z.infer<typeof TestReport>) {
  const { start } = job;
  const red = await testWithoutChange(job);
  const retirements = [...before.retirements, ...report.retired];
  const regressions = [...before.regressions, ...report.regressions];
  const evidence = { start, red, retired: retiredIds(retirements, start) };
  const objections = [
    ...failFirstGate(evidence),
    ...retirementGate(retirements, start, job.brief),
    ...regressionGate(job.rework, regressions, newFailures(start, red)),
  ];
  const work: Work = { ...before, evidence, retirements, regressions, authorReport: report.report };
  return { work, objections, output: red.output };
}
