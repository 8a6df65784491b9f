// A build that starts from a review: which findings it mends, and the brief that they make.
import { asData } from "../../agents/guard.ts";
import type { Run } from "../../engine/types.ts";
import { UsageError } from "../../errors.ts";
import type { Settings } from "../../settings.ts";
import { bullets, oneLine, paragraphs } from "../../text.ts";
import { askOrAssume } from "../approval.ts";
import type { Brief } from "../documents.ts";
import type { BuildInput } from "../input.ts";
import { placeOf, type Review, type ReviewFinding, renderReviewFinding } from "./result.ts";

export const REVIEW_ATTACHMENT = "review.json";

/** Refuses, before a build starts, what the review cannot give it. */
export function checkPicks(runId: string, review: Review | undefined, numbers: number[] = []): void {
  if (!review) throw new UsageError(`The review ${runId} has not finished.`);
  const { length } = review.findings;
  if (length === 0) throw new UsageError(`The review ${runId} has no findings to mend.`);
  const unknown = numbers.find((number) => number > length);
  if (unknown) throw new UsageError(`The review ${runId} has no finding ${unknown}. Choose from 1 to ${length}.`);
}

/** Picking the findings is the approval of this brief. */
export async function briefForMending(run: Run, review: Review, input: BuildInput, settings: Settings): Promise<Brief> {
  const numbers = input.findings ?? (await askWhich(run, review, input, settings));
  const picked = review.findings.filter(({ number }) => numbers.includes(number));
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
    criteria: picked.map(({ title }, index) => ({ id: `AC${index + 1}`, text: `No longer so: ${oneLine(title)}` })),
    size: picked.length > 3 ? "medium" : "small",
    hasInterface: false,
    scenarios: [],
    nonGoals: review.findings.filter((it) => !picked.includes(it)).map(({ title }) => `Mending "${oneLine(title)}"`),
    assumptions: [],
    openQuestions: [],
  };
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
  const assumption = `The findings to mend are ${(blocking.length > 0 ? blocking : all).join(", ")}`;
  const asker = { run, input, settings, runner: null };
  const { choice } = await askOrAssume(asker, "findings", question, { yes: recommended, parse }, assumption);
  return { blocking, all }[choice] ?? numbersIn(choice);
}

function line(finding: ReviewFinding): string {
  const facts = [finding.blocking ? "blocking" : "remark", placeOf(finding)].filter(Boolean).join(", ");
  return `**${finding.number}** ${oneLine(finding.title)} (${facts})`;
}
