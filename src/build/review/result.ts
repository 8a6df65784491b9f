// What a review gives, and its Markdown. The web page loads this too, so it imports nothing of Node's.
import { bullets, numbered, oneLine, paragraphs, plural } from "../../text.ts";
import type { Finding, TeamCheck, TeamVerdict } from "../documents.ts";
import { section, shortCommit } from "../markdown.ts";

export interface ReviewFinding extends Finding {
  /** From 1, the worst first. The user picks findings by it. */
  number: number;
  /** It describes a weakness, so it stays out of a public pull request. */
  confidential?: boolean;
}

export interface Review {
  verdict: TeamVerdict;
  base: string;
  commit: string;
  /** The commit holds work that was not committed. */
  uncommitted: boolean;
  checks: (TeamCheck & { confidential?: boolean })[];
  findings: ReviewFinding[];
  /** The titles of problems that the change did not bring in. */
  noticed: string[];
  /** What was left out, or taken for granted. */
  limits: string[];
}

/** How text from models and from the branch is made safe for the place where it is shown. */
export interface Escaping {
  prose(text: string): string;
  code(text: string): string;
}

const AS_IT_IS: Escaping = { prose: (text) => text, code: (text) => text };
const MOST_REMARKS_IN_FULL = 8;

export const placeOf = ({ file, line }: Pick<Finding, "file" | "line">): string =>
  file ? `${file}${line ? `:${line}` : ""}` : "";

export function headlineOf({ verdict, findings, checks }: Review): string {
  const blocking = findings.filter((finding) => finding.blocking).length;
  const open = checks.filter(({ status }) => status === "inconclusive").map(({ name }) => name);
  if (verdict === "fail") return `Blocked by ${plural(blocking, "finding")} that Conductor proved`;
  return verdict === "pass" ? "Passed: nothing blocks" : `Inconclusive: no verdict from ${open.join(", ")}`;
}

export function renderReview(review: Review, escaping = AS_IT_IS, headline = headlineOf(review)): string {
  const { prose } = escaping;
  const blocking = review.findings.filter((finding) => finding.blocking);
  const remarks = review.findings
    .filter((finding) => !finding.blocking)
    .map((finding, index) => {
      const detail = index < MOST_REMARKS_IN_FULL ? ` ${oneLine(finding.evidence)}` : "";
      return prose(`**${finding.number}. ${oneLine(finding.title)}** (${factsOf(finding)}).${detail}`);
    });
  const checks = review.checks.map(({ name, status, detail }) =>
    prose(`**${name}**: ${status.replace("_", " ")}. ${oneLine(detail)}`),
  );
  return paragraphs(
    `**${headline}.** Compared ${shortCommit(review.commit)} with ${shortCommit(review.base)}.`,
    section("Blocking", paragraphs(...blocking.map((finding) => renderReviewFinding(finding, escaping)))),
    section("Remarks", remarks),
    section("Checks", checks),
    section("Noticed outside this change", prose(bullets(review.noticed))),
    section("Limits", prose(bullets(review.limits))),
  );
}

export function renderReviewFinding(finding: ReviewFinding, { prose, code } = AS_IT_IS): string {
  const { number, title, evidence, steps, test } = finding;
  return paragraphs(
    prose(paragraphs(`### ${number}. ${oneLine(title)}`, `${factsOf(finding)}.`, evidence)),
    steps.length > 0 && prose(paragraphs("Steps that Conductor replayed:", numbered(steps))),
    test && prose(`The proof, to save as \`${test.path}\`:`),
    test && fenced(code(test.content)),
  );
}

function factsOf(finding: ReviewFinding): string {
  const place = placeOf(finding);
  const finders = [finding.check, ...(finding.alsoFoundBy ?? [])].join(", ");
  return [place && `\`${place}\``, finding.severity, `found by ${finders}`].filter(Boolean).join(", ");
}

/** The fence is longer than any in the text, so the text cannot end it. */
function fenced(text: string): string {
  const fence = "`".repeat(Math.max(2, ...(text.match(/`+/g) ?? []).map(({ length }) => length)) + 1);
  return `${fence}\n${text.trimEnd()}\n${fence}`;
}
