// A build that starts from a review: which findings it mends, and the brief that they make.
import { asData } from "../../agents/guard.ts";
import type { Run } from "../../engine/types.ts";
import { UsageError } from "../../errors.ts";
import type { Settings } from "../../settings.ts";
import { bullets, oneLine, paragraphs } from "../../text.ts";
import type { TestRun } from "../../workspace/types.ts";
import { askOrAssume } from "../approval.ts";
import { attachJson, readJson } from "../attachments.ts";
import type { Replay } from "../checks/steps.ts";
import { firstVersion } from "../document-versions.ts";
import type { Brief, CheckSummary, TeamDocument } from "../documents.ts";
import { type Objection, objectTo } from "../gates/objections.ts";
import { newFailures } from "../gates/tests.ts";
import type { BuildInput } from "../input.ts";
import { givesVerdict, type Team } from "../teams/types.ts";
import type { TestWorktree } from "../test-worktree.ts";
import { testWithFile } from "./proof.ts";
import { placeOf, type Review, type ReviewFinding, renderReviewFinding } from "./result.ts";

export const REVIEW_ATTACHMENT = "review.json";
const PICKED_ATTACHMENT = "findings-to-mend.json";

/** Refuses, before a build starts, what the review cannot give it. */
export function checkPicks(runId: string, review: Review | undefined, numbers: number[] = []): void {
  if (!review) throw new UsageError(`The review ${runId} has not finished.`);
  const { length } = review.findings;
  if (length === 0) throw new UsageError(`The review ${runId} has no findings to mend.`);
  const unknown = numbers.find((number) => number > length);
  if (unknown) throw new UsageError(`The review ${runId} has no finding ${unknown}. Choose from 1 to ${length}.`);
}

/** Also keeps their tests with the build, for `proofGate`. */
export async function pickFindings(run: Run, review: Review, input: BuildInput, settings: Settings) {
  const numbers = input.findings ?? (await askWhich(run, review, input, settings));
  const picked = review.findings.filter(({ number }) => numbers.includes(number));
  attachJson(run, PICKED_ATTACHMENT, picked);
  return picked;
}

const criterionFor = ({ title }: ReviewFinding): string => `No longer so: ${oneLine(title)}`;

/** Picking the findings is the approval of this brief. */
export function briefForMending(review: Review, picked: ReviewFinding[], input: BuildInput): Brief {
  const rules =
    "Keep what the branch is meant to do, and change nothing else. Where a finding has a test as its proof, add " +
    "that test to the suite with its expectations unchanged.";
  return {
    title: "Mend the findings of a review",
    problem: paragraphs(
      input.idea,
      input.brief,
      rules,
      asData("findings", paragraphs(...picked.map((it) => renderReviewFinding(it)))),
    ),
    criteria: picked.map((finding, index) => ({ id: `AC${index + 1}`, text: criterionFor(finding) })),
    size: picked.length > 3 ? "medium" : "small",
    hasInterface: false,
    scenarios: [],
    nonGoals: review.findings.filter((it) => !picked.includes(it)).map(({ title }) => `Mending "${oneLine(title)}"`),
    assumptions: [],
    openQuestions: [],
  };
}

/** Stale verdicts that hold the picked findings with steps. Each team replays those first, as it does in rework. */
export function verdictsToReplay({ commit }: Review, picked: ReviewFinding[], teams: Team[]): TeamDocument[] {
  return teams.filter(givesVerdict).flatMap(({ name, gives }) => {
    const findings = picked
      .filter(({ check, replay }) => check.startsWith(`${name}/`) && (replay as Replay | undefined)?.found)
      .map((finding) => ({ ...finding, check: finding.check.slice(name.length + 1), blocking: true }));
    const body: CheckSummary = { commit, verdict: "fail", summary: "From the review.", checks: [], findings };
    return findings.length > 0 ? firstVersion(gives, body, { feature: 0 }) : [];
  });
}

/** Each picked finding's test must pass as the review wrote it, unless the user has since taken it out of the brief. */
export async function proofGate(job: TestWorktree & { brief: Brief }, green: TestRun): Promise<Objection[]> {
  const objections: Objection[] = [];
  for (const finding of (await readJson<ReviewFinding[]>(job.journal, PICKED_ATTACHMENT)) ?? []) {
    const { test, number } = finding;
    if (!test || !job.brief.criteria.some(({ text }) => text === criterionFor(finding))) continue;
    const result = await testWithFile(job, green.tree, test, `The proof of finding ${number}`);
    const rule = `The review's proof of finding ${number}, ${test.path}, must pass as the review wrote it.`;
    if (typeof result === "string" || result.outcome === "broken") objections.push({ rule });
    else objections.push(...objectTo(newFailures(green, result), rule));
  }
  return objections;
}

async function askWhich(run: Run, { findings }: Review, input: BuildInput, settings: Settings): Promise<number[]> {
  const all = findings.map(({ number }) => number);
  const blocking = findings.filter((finding) => finding.blocking).map(({ number }) => number);
  const options = [
    ...(blocking.length > 0 ? [{ value: "blocking", label: "Those that block" }] : []),
    { value: "all", label: "All of them" },
  ];
  const recommended = blocking.length > 0 ? "blocking" : "all";
  const question = {
    kind: "findings",
    text: paragraphs(
      "Which findings should be mended? Give their numbers, such as `1, 3`.",
      bullets(findings.map(line)),
    ),
    options,
    recommended,
  };
  const numbersIn = (text: string) =>
    text
      .split(/(?:[\s,]|and)+/)
      .filter(Boolean)
      .map(Number);
  const parse = (text: string) => {
    const numbers = numbersIn(text);
    return numbers.length > 0 && numbers.every((it) => all.includes(it)) ? { choice: text, words: "" } : undefined;
  };
  const assumption = `The findings to mend are ${(blocking.length > 0 ? blocking : all).join(", ")}.`;
  const asker = { run, input, settings, runner: null };
  const { choice } = await askOrAssume(asker, "findings", question, { yes: recommended, parse }, assumption);
  return { blocking, all }[choice] ?? numbersIn(choice);
}

function line(finding: ReviewFinding): string {
  const facts = [finding.blocking ? "blocking" : "remark", placeOf(finding)].filter(Boolean).join(", ");
  return `**${finding.number}** ${oneLine(finding.title)} (${facts})`;
}
