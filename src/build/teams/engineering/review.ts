import { bullets, paragraphs } from "../../../text.ts";
import { fitsLightPath } from "../../gates/reviews.ts";
import { section } from "../../render.ts";
import { requireSpecialist } from "../../specialists.ts";
import { readTools, runTool } from "../../tools/index.ts";
import { changesInContext, mockup, request } from "./briefing.ts";
import { type Job, phase, type Work } from "./job.ts";
import { changedCode } from "./locks.ts";
import { Review, type ReviewFinding } from "./schemas.ts";

const PANEL = ["code-reviewer", "security-reviewer", "performance-reviewer", "fidelity-reviewer"];

const REVIEW_A_CHANGE =
  "Review this change. Conductor has run the tests: all pass with it, and at least one new test failed without it.";
const REVIEW_A_REFACTORING =
  "Review this refactoring. Conductor has run the tests: the same ones pass with it and without it. " +
  "Block for any behaviour that it adds, drops or alters, even if the brief seems to ask for that.";

export interface ReviewHistory {
  /** The blocking findings of each earlier round. */
  sentBack: ReviewFinding[][];
  /** Those of the panel who have reviewed and found nothing that blocks. */
  satisfied: Set<string>;
}

/** Four reviews at once. After a fix, only those who blocked look again; fresh eyes then reads everything. */
export async function panelReview(job: Job, round: string, work: Work, { sentBack, satisfied }: ReviewHistory) {
  // Once the panel has blocked, shrinking the change does not dismiss it.
  const panelBlocked = sentBack.flat().some(({ reviewer }) => PANEL.includes(reviewer));
  // No test can show that a refactoring added nothing, so it always has its readers.
  const mayBeSkipped = work.plan.light && !panelBlocked && !job.refactoring;
  if (mayBeSkipped && fitsLightPath(await implementationDiff(job))) return [];
  const reviewers = PANEL.filter((reviewer) => !satisfied.has(reviewer));
  if (reviewers.length === 0) return [];

  const findings = await phase(job, `${round}/reviews`, "Reviewing", async (job) => {
    const material = paragraphs(section("Plan", work.plan.text), await changesInContext(job, work.plan));
    const reviews = reviewers.map((reviewer) => {
      const design = reviewer === "fidelity-reviewer" && mockup(job);
      return review(job, reviewer, paragraphs(material, design), work, sentBack);
    });
    return (await Promise.all(reviews)).flat();
  });
  for (const reviewer of reviewers) {
    if (!findings.some((finding) => finding.blocking && finding.reviewer === reviewer)) satisfied.add(reviewer);
  }
  return findings;
}

/** Sees the whole build's diff, and neither the plan nor the other reviews. */
export function freshEyes(job: Job, round: string, work: Work, sentBack: ReviewFinding[][]) {
  return phase(job, `${round}/fresh-eyes`, "Reading the whole diff", async (job) => {
    const material = await changesInContext(job, { files: [] }, job.base);
    return review(job, "fresh-eyes", material, work, sentBack);
  });
}

async function review(job: Job, reviewer: string, material: string, work: Work, sentBack: ReviewFinding[][]) {
  const earlier = sentBack.flat().filter((finding) => finding.reviewer === reviewer);
  const followUp = paragraphs(
    "Check that each is fixed and that the fix broke nothing. Raise one that remains under the same title.",
    describeFindings(earlier),
    `The engineer replies: ${work.engineerReport}`,
  );
  const { findings } = await requireSpecialist(job, {
    specialist: reviewer,
    task: paragraphs(
      job.refactoring ? REVIEW_A_REFACTORING : REVIEW_A_CHANGE,
      request(job),
      section("Tests that were retired", describeRetirements(work)),
      material,
      earlier.length > 0 && section("Your earlier blocking findings", followUp),
    ),
    tools: [...readTools(job.workspace), runTool(job.workspace)],
    result: Review,
  });
  const blocking = findings.filter((finding) => finding.blocking).map(({ title }) => title);
  job.run.emit("review", `${reviewer}: ${blocking.join("; ") || "nothing blocks"}`, { reviewer, findings });
  return findings.map((finding): ReviewFinding => ({ ...finding, reviewer }));
}

async function implementationDiff({ workspace, startTree, recipe }: Job): Promise<string> {
  const code = await changedCode(workspace, recipe, startTree, workspace.tree);
  return code.length > 0 ? workspace.diff(startTree, workspace.tree, code) : "";
}

export function describeFinding({ title, file, detail, reviewer }: ReviewFinding): string {
  return `**${title}** (${[reviewer, file].filter(Boolean).join(", ")}): ${detail}`;
}

export function describeFindings(findings: ReviewFinding[]): string {
  return bullets(findings.map(describeFinding));
}

export function describeRetirements({ retirements }: Work): string[] {
  return [...new Set(retirements.map(({ test, because }) => `Retired the test "${test}" for the brief: ${because}`))];
}
