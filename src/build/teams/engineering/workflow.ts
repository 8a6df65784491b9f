import type { FeatureSummary } from "../../documents.ts";
import { reasonToStop } from "../../gates/reviews.ts";
import type { TeamContext } from "../types.ts";
import { implement, integrate, startEngineer } from "./implement.ts";
import { openEngineeringJob, stopEngineering } from "./job.ts";
import { planChange } from "./plan.ts";
import {
  describeComments,
  freshEyes,
  panelReview,
  type ReviewComment,
  type ReviewHistory,
  startFreshEyes,
} from "./review.ts";
import { commitFeature } from "./summary.ts";
import { reviseTests, writeTests } from "./test-author.ts";

const isBlocking = (finding: ReviewComment) => finding.blocking;

/**
 * Plan, tests that fail, code that passes them, reviews, commit. Each step that writes ends at a gate. While a gate
 * runs the tests, the next agent gets a head start.
 */
export async function buildFeature(context: TeamContext): Promise<FeatureSummary> {
  const job = await openEngineeringJob(context);
  const plan = await planChange(job);
  let work = await writeTests(job, plan, (authorReport) => startEngineer(job, "build", { plan, authorReport }));
  work = await implement(job, "build", work, { meanwhile: () => startFreshEyes(job, "round-1", work) });
  if (!plan.light && !work.untested) await integrate(job, work);

  const history: ReviewHistory = { sentBack: [], satisfied: new Set() };
  const { sentBack } = history;
  const minor: ReviewComment[] = [];
  for (;;) {
    const round = `round-${sentBack.length + 1}`;
    const findings = await panelReview(job, round, work, history);
    const last = findings.some(isBlocking) ? undefined : await freshEyes(job, round, work, sentBack);
    findings.push(...(last?.findings ?? []));
    minor.push(...findings.filter((finding) => !finding.blocking));

    const blocking = findings.filter(isBlocking);
    if (blocking.length === 0) return commitFeature(job, work, minor, last?.handover);
    const reason = reasonToStop(blocking, sentBack);
    if (reason) throw stopEngineering(job, reason, describeComments(blocking));
    sentBack.push(blocking);

    const forTests = blocking.filter((finding) => finding.needsTest);
    if (forTests.length > 0) work = await reviseTests(job, `${round}/tests`, work, describeComments(forTests));
    work = await implement(job, `${round}/fix`, work, { findings: describeComments(blocking) });
  }
}
