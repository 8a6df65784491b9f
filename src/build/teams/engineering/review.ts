import { z } from "zod";
import { asData } from "../../../agents/guard.ts";
import { bullets, paragraphs } from "../../../text.ts";
import { fitsLightPath } from "../../gates/reviews.ts";
import { failures, loosenedTests, tally } from "../../gates/tests.ts";
import { isDocumentation } from "../../gates/unseen.ts";
import { headStart, isHeadStart } from "../../head-start.ts";
import { section } from "../../render.ts";
import { requireSpecialist } from "../../specialists.ts";
import { testTree, testWithOldFiles } from "../../test-worktree.ts";
import { readTools, runTool } from "../../tools/index.ts";
import { changesInContext, describeRequest, mockup, seededData } from "./briefing.ts";
import { Handover } from "./handover.ts";
import { type EngineeringJob, phase, type WorkSoFar } from "./job.ts";
import { changedCode, changedOldTests } from "./locks.ts";

const PANEL = ["code-reviewer", "security-reviewer", "performance-reviewer", "fidelity-reviewer"];
const MOST_FAILURES_NAMED = 30;

const NONE_FAILS = "Conductor ran the tests on it, and none fails.";
const REVIEW_A_CHANGE = "Review this change. At least one new test fails without it, and passes with it.";
const REVIEW_UNTESTED =
  "Review this change. No test can see it, so you are its only check: hold it to the brief, and what it says to the code.";
const REVIEW_A_REFACTORING =
  "Review this refactoring. The tests that passed without it still pass. " +
  "Block for any behaviour that it adds, drops or alters, even if the brief seems to ask for that.";

const Review = z.object({
  findings: z.array(
    z.object({
      title: z.string().min(1).describe("One line."),
      file: z.string().optional(),
      detail: z.string().describe("What goes wrong, when, and how to fix it."),
      blocking: z.boolean(),
      needsTest: z.boolean().default(false).describe("True if a test should be added or changed for it."),
    }),
  ),
});
const ReviewAndHandover = Review.extend({
  handover: Handover.optional().describe("Unless something blocks: the change as its diff shows it. No test results."),
});
export type ReviewComment = z.infer<typeof Review>["findings"][number] & { reviewer: string };

export interface ReviewHistory {
  /** The blocking findings of each earlier round. */
  sentBack: ReviewComment[][];
  /** Those of the panel who have reviewed and found nothing that blocks. */
  satisfied: Set<string>;
}

/** Four reviews at once. After a fix, only those who blocked look again; fresh eyes then reads everything. */
export async function panelReview(
  job: EngineeringJob,
  round: string,
  work: WorkSoFar,
  { sentBack, satisfied }: ReviewHistory,
) {
  // Reviewers who have blocked look again, even if the change is now small enough to need none.
  const panelBlocked = sentBack.flat().some(({ reviewer }) => PANEL.includes(reviewer));
  // No test can show that a refactoring added nothing, so it always gets the full review.
  const mayBeSkipped = work.plan.light && !panelBlocked && !job.refactoring;
  const keepsOldTests = (await describeWeakenedTests(job, work)).length === 0;
  if (work.untested) return [];
  if (mayBeSkipped && keepsOldTests && fitsLightPath(await implementationDiff(job))) return [];
  const reviewers = PANEL.filter((reviewer) => !satisfied.has(reviewer));
  if (reviewers.length === 0) return [];

  const findings = await phase(job, `${round}/reviews`, "Reviewing", async (job) => {
    const material = paragraphs(section("Plan", work.plan.text), await changesInContext(job));
    const reviews = reviewers.map((reviewer) => {
      const design = reviewer === "fidelity-reviewer" && mockup(job);
      return review(job, reviewer, paragraphs(material, design), work, sentBack);
    });
    return (await Promise.all(reviews)).flatMap(({ findings }) => findings);
  });
  for (const reviewer of reviewers) {
    if (!findings.some((finding) => finding.blocking && finding.reviewer === reviewer)) satisfied.add(reviewer);
  }
  return findings;
}

/** Sees the whole build's diff, and neither the plan nor the other reviews. It sums a small change up too. */
export function freshEyes(job: EngineeringJob, round: string, work: WorkSoFar, sentBack: ReviewComment[][]) {
  return phase(job, `${round}/fresh-eyes`, "Reading the whole diff", (job) => readWholeDiff(job, work, sentBack));
}

/** Asks for the first reply that `freshEyes` will need, if it is likely to come next and to be told of no failure. */
export function startFreshEyes(job: EngineeringJob, round: string, work: WorkSoFar): Promise<void> {
  return headStart(job.runner, async (runner) => {
    const isClean = failures(job.start).length === 0 && work.retirements.length === 0;
    const comesNext = work.plan.light && !job.refactoring && fitsLightPath(await implementationDiff(job));
    if (isClean && comesNext)
      await readWholeDiff({ ...job, runner, run: job.run.child(`${round}/fresh-eyes`) }, work, []);
  });
}

async function readWholeDiff(job: EngineeringJob, work: WorkSoFar, sentBack: ReviewComment[][]) {
  const handsOver = job.brief.size === "small";
  const seeded = handsOver && job.recipe.seed && !work.untested && (await seededData(job));
  const material = paragraphs(await changesInContext(job, job.base), seeded);
  return review(job, "fresh-eyes", material, work, sentBack, handsOver);
}

async function review(
  job: EngineeringJob,
  reviewer: string,
  material: string,
  work: WorkSoFar,
  sentBack: ReviewComment[][],
  handsOver = false,
): Promise<{ findings: ReviewComment[]; handover?: Handover }> {
  const earlier = sentBack.flat().filter((finding) => finding.reviewer === reviewer);
  const followUp = paragraphs(
    "Check that each is fixed and that the fix broke nothing. Raise one that remains under the same title.",
    describeComments(earlier),
    `The engineer replies: ${work.engineerReport}`,
  );
  // A head start assumes the best. If the tests show otherwise, the task differs and its reply is never used.
  const [results, weakened] = isHeadStart(job.runner)
    ? [NONE_FAILS, []]
    : [await describeTestRun(job), await describeWeakenedTests(job, work)];
  const { findings, handover } = await requireSpecialist<z.infer<typeof ReviewAndHandover>>(job, {
    specialist: reviewer,
    task: paragraphs(
      job.refactoring ? REVIEW_A_REFACTORING : work.untested ? REVIEW_UNTESTED : REVIEW_A_CHANGE,
      results,
      describeRequest(job),
      section("Old tests that now guard less", weakened),
      material,
      earlier.length > 0 && section("Your earlier blocking findings", followUp),
    ),
    tools: [...readTools(job.workspace), runTool(job.workspace)],
    result: handsOver ? ReviewAndHandover : Review,
  });
  const blocking = findings.filter((finding) => finding.blocking).map(({ title }) => title);
  job.run.emit("review", `${reviewer}: ${blocking.join("; ") || "nothing blocks"}`, { reviewer, findings });
  return { findings: findings.map((finding) => ({ ...finding, reviewer })), handover };
}

async function implementationDiff(job: EngineeringJob): Promise<string> {
  const { workspace, startTree } = job;
  const code = (await changedCode(job, startTree, workspace.tree)).filter((path) => !isDocumentation(path, job.recipe));
  return code.length > 0 ? workspace.diff(startTree, workspace.tree, code) : "";
}

export function describeComment({ title, file, detail, reviewer }: ReviewComment): string {
  return `**${title}** (${[reviewer, file].filter(Boolean).join(", ")}): ${detail}`;
}

export function describeComments(findings: ReviewComment[]): string {
  return bullets(findings.map(describeComment));
}

async function describeTestRun(job: EngineeringJob): Promise<string> {
  const results = await testTree(job, job.workspace.tree);
  const failing = failures(results).map(({ id }) => id);
  if (results.outcome === "passed") return NONE_FAILS;
  return paragraphs(
    `Conductor ran the tests on it: ${tally(results)}.`,
    failing.length > 0 && "Those that fail did so before this job too, so they guard nothing here:",
    failing.length > 0 && asData("tests", failing.slice(0, MOST_FAILURES_NAMED).join("\n")),
  );
}

/** A line for each old test that was retired, or was loosened so that the change gets past it. */
export async function describeWeakenedTests(job: EngineeringJob, { runs, retirements }: WorkSoFar): Promise<string[]> {
  const retired = retirements.map(({ test, because }) => `Retired the test "${test}" for the brief: ${because}`);
  const changed = await changedOldTests(job, job.workspace.tree);
  const edited = changed.filter(({ status }) => status === "modified").map(({ path }) => path);
  // With none edited this is the tree that the gate tested, so nothing runs again.
  const oldTests = await testWithOldFiles(job, job.startTree, edited, "The tests as they were, with the change");
  const loosened = loosenedTests(runs, oldTests).map(
    ({ id }) => `Loosened the test "${id}": as it was, it fails with this change.`,
  );
  return [...new Set(retired), ...loosened];
}
