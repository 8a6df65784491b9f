import { numbered, paragraphs } from "../text.ts";
import { distinct } from "./checks/ranking.ts";
import {
  type Brief,
  type CheckSummary,
  type Design,
  type FeatureSummary,
  type Finding,
  type Idea,
  Prose,
} from "./documents.ts";
import { isRefactoring } from "./gates/refactoring.ts";
import { section, shortCommit } from "./markdown.ts";
import type { DocumentType } from "./teams/types.ts";

const REFACTORING =
  "**This is a refactoring: behaviour must not change.** No new test has to fail first. " +
  "The existing tests stay as they are, and the same tests must pass before and after.";

export { section, shortCommit };

/** A finding in a list. */
export const nameFinding = ({ title, severity, check }: Finding): string => `${title} (${severity}, ${check})`;

/** A document that is only Markdown, and is shown whole in the build's summary. */
export const PROSE: DocumentType<Prose> = {
  schema: Prose,
  render: ({ text }) => text,
  inSummary: ({ text }) => ({ section: text }),
};

export function renderIdea({ text, changes }: Idea): string {
  return paragraphs(text, section("Changes that the user asked for since", changes));
}

export function renderBrief(brief: Brief): string {
  const criteria = brief.criteria.map(({ id, text }) => `**${id}** ${text}`);
  return paragraphs(
    `# ${brief.title}`,
    isRefactoring(brief) && REFACTORING,
    brief.problem,
    section("Scenarios", brief.scenarios),
    section("Acceptance criteria", criteria),
    section("Non-goals", brief.nonGoals),
    section("Assumptions", brief.assumptions),
    section("Open questions of fact", brief.openQuestions),
  );
}

/** How the job was sized, why, and what follows from it. */
export function describeSize({ size, whyThisSize }: Brief): string {
  const small = "It needs no design, and gets only the checks that its diff can affect.";
  return [`This is a ${size} change.`, whyThisSize, size === "small" && small].filter(Boolean).join(" ");
}

export function renderDesign(design: Design): string {
  return paragraphs(`# Design: ${design.direction}`, design.summary, section("Open points", design.openPoints));
}

export function renderFeature(feature: FeatureSummary): string {
  return paragraphs(
    `# Feature at commit ${shortCommit(feature.commit)}`,
    feature.summary,
    section("How to try it", feature.howToTry),
    section("Routes", feature.routes),
    section("Changed files", feature.changedFiles),
    section("Tests that failed before the change and pass after it", feature.tests.added),
    section("Tests that already failed at the start", feature.tests.failingAtStart),
    section("Decisions", feature.decisions),
    section("Open points", feature.openPoints),
  );
}

export function describeTests({ tests }: FeatureSummary): string {
  const { passed, added, failingAtStart, skipped = 0 } = tests;
  const failed = tests.failed ?? failingAtStart.filter((id) => !added.includes(id)).length;
  if (passed + failed + skipped === 0) return "The project has no tests, and none could see this change.";
  const before =
    added.length > 0 ? `of which ${added.length} failed before the change` : "as they did before the change";
  const others = [failed > 0 && `; ${failed} failed, as before the change`, skipped > 0 && `; ${skipped} skipped`];
  return `Conductor ran the tests: ${passed} passed, ${before}${others.filter(Boolean).join("")}.`;
}

export function renderChecks({ verdict, commit, summary, checks, findings }: CheckSummary): string {
  const rows = checks.map(({ name, status, detail }) => `**${name}**: ${status.replace("_", " ")}. ${detail}`);
  // A team that checks a live site gives its origin in place of a commit.
  const subject = URL.canParse(commit) ? commit : `commit ${shortCommit(commit)}`;
  return paragraphs(
    `# Verdict on ${subject}: ${verdict}`,
    summary,
    section("Checks", rows),
    section("Findings", paragraphs(...distinct(findings).map(renderFinding))),
  );
}

export function renderFinding(finding: Finding): string {
  return paragraphs(
    `### ${finding.title}`,
    `Severity ${finding.severity}, found by ${[finding.check, ...(finding.alsoFoundBy ?? [])].join(", ")}${finding.blocking ? ", blocking" : ""}.`,
    numbered(finding.steps),
    finding.evidence,
  );
}
