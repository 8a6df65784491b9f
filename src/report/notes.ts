import { countVerdicts, placeOf } from "./citations.ts";
import { fill } from "./labels.ts";
import { literalText, plainText, shorten } from "./plain.ts";
import type { Report } from "./types.ts";

const MOST_PAGES_NAMED = 10;

/** The lines of "About this report", as plain text: when it was made, what was checked and what could not be read. */
export function methodNotes(report: Report): string[] {
  const { labels, files, web } = report;
  const checks = {
    supported: countVerdicts(report, "supported"),
    unchecked: countVerdicts(report, "unchecked"),
    removed: report.removed.length,
  };
  const notes = [fill(labels.researched, { date: report.date })];
  if (!report.extracts) notes.push(fill(labels.checks, checks));
  if (web) {
    notes.push(fill(labels.pages, { read: web.read, cited: web.cited, missed: web.missed.length }));
    notes.push(
      ...web.missed
        .slice(0, MOST_PAGES_NAMED)
        .map(({ url, reason }) => fill(labels.unreadable, { name: pageName(url), reason: plainText(reason) })),
    );
  }
  if (!files) return notes;
  return [
    ...notes,
    fill(labels.files, { found: files.found, read: files.read, cited: files.cited }),
    ...(files.skipped > 0 ? [fill(labels.skipped, { count: files.skipped })] : []),
    ...files.unreadable.map(({ url, reason }) => fill(labels.unreadable, { name: placeOf(url), reason })),
    ...files.scanned.map(({ url, pages }) => fill(labels.scanned, { name: placeOf(url), pages: pages.join(", ") })),
  ].map(literalText);
}

/** A page that was not read is named in a code span, which no viewer turns into a link. */
function pageName(url: string): string {
  const address = url.replace(/^https?:\/\/(www\.)?|[?#].*/g, "").replace(/[`<[\]|]/g, encodeURIComponent);
  return `\`${shorten(address, 100)}\``;
}
