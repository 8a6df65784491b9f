import { placeOf } from "../report/citations.ts";
import type { LibrarySummary } from "../sources/types.ts";
import type { ResearchContext } from "./context.ts";
import { pagesMissed, pagesRead } from "./coverage.ts";
import type { ResearchFinding } from "./state.ts";

const EXAMPLES = 3;

export function whyNothingWasFound(
  findings: ResearchFinding[],
  files: LibrarySummary | undefined,
  context: ResearchContext,
): string {
  const cap = findings.find(({ stopped }) => stopped)?.stopped;
  return [
    "Nothing was found on this topic, so no report was written.",
    cap && `The run reached its cap on ${cap} first.`,
    files && aboutFiles(files),
    context.web && aboutWeb(findings, context),
    context.earlier && "Nothing in the earlier run's evidence matches.",
  ]
    .filter(Boolean)
    .join(" ");
}

function aboutFiles({ found, read, unreadable, skipped }: LibrarySummary): string {
  if (found === 0 && unreadable.length === 0)
    return `No readable file was found${skipped > 0 ? ` (${skipped} in other formats left out)` : ""}.`;
  const failed = examples(unreadable.map(({ url, reason }) => `${placeOf(url)}: ${reason}`));
  const matched = read > 0 ? ", and no passage matches" : "";
  return `Files: ${found} found, ${read} read${matched}.${failed && ` Could not read ${failed}.`}`;
}

function aboutWeb(findings: ResearchFinding[], { input }: ResearchContext): string {
  const read = pagesRead(findings).size;
  const failures = [...new Set(findings.flatMap((finding) => finding.failures))];
  const missed = pagesMissed(findings).map(({ url, reason }) => `${url}: ${reason}`);
  const filtered = input.dateRange || input.exclude?.length ? " within the dates and domains allowed" : "";
  return [
    ...failures.slice(0, EXAMPLES),
    read > 0 && `Web pages: ${read} read, and no passage matches.`,
    missed.length > 0 && `Could not use ${examples(missed)}.`,
    read + missed.length + failures.length === 0 && `The web search gave no results${filtered}.`,
  ]
    .filter(Boolean)
    .join(" ");
}

function examples(items: string[]): string {
  const more = items.length > EXAMPLES ? `; and ${items.length - EXAMPLES} more` : "";
  return (
    items
      .slice(0, EXAMPLES)
      .map((item) => item.replace(/\.$/, ""))
      .join("; ") + more
  );
}
