import { citedPassages, countVerdicts, placeOf } from "./citations.ts";
import { fill, labelsOf } from "./labels.ts";
import { spaceAfter } from "./layout.ts";
import { literalText, plainText, shorten } from "./plain.ts";
import type { Report } from "./types.ts";

const MOST_NAMED = 10;

/** "About this report", as plain text: a paragraph on what was read and checked, and a list of what could not be read. */
export function methodNotes(report: Report): { summary: string; unread: string[] } {
  const { files, web } = report;
  const labels = labelsOf(report);
  const checks = {
    supported: countVerdicts(report, "supported"),
    unchecked: countVerdicts(report, "unchecked"),
    removed: report.removed.length,
  };
  const facts = [
    fill(labels.researched, { date: report.date }),
    !report.extracts && fill(labels.checks, checks),
    web && fill(labels.pages, { read: web.read, cited: web.cited, missed: web.missed.length }),
    files && fill(labels.files, { found: files.found, read: files.read, cited: files.cited }),
    files?.skipped && fill(labels.skipped, { count: files.skipped }),
    citedPassages(report.sections, report.passages).some(({ ocr }) => ocr) && labels.ocr,
    files?.scanned.length && fill(labels.addLanguage, { command: "`conductor doctor`" }),
  ];
  const named = (lines: string[] = []): string[] =>
    lines.length > MOST_NAMED
      ? [...lines.slice(0, MOST_NAMED), fill(labels.more, { count: lines.length - MOST_NAMED })]
      : lines;
  const unreadable = (name: string, reason: string): string => fill(labels.unreadable, { name, reason });
  return {
    summary: facts
      .map((fact) => (fact ? fact + spaceAfter(fact) : ""))
      .join("")
      .trim(),
    unread: [
      ...named(web?.missed.map(({ url, reason }) => unreadable(pageName(url), plainText(reason)))),
      ...named(files?.unreadable.map(({ url, reason }) => unreadable(fileName(url, report), withoutFolders(reason)))),
      ...named(
        files?.scanned.map(({ url, pages }) =>
          fill(labels.scanned, { name: fileName(url, report), pages: pages.join(", ") }),
        ),
      ),
    ].map(literalText),
  };
}

/** A page that was not read is named in a code span, which no viewer turns into a link. */
function pageName(url: string): string {
  const address = url.replace(/^https?:\/\/(www\.)?|[?#].*/g, "").replace(/[`<[\]|]/g, encodeURIComponent);
  return `\`${shorten(address, 100)}\``;
}

/** A file's path from the given folder, which any source that was read from there shows. */
function fileName(url: string, { sources }: Report): string {
  const folders = sources.flatMap(({ url: other, path }) =>
    path && other.startsWith("file:") ? `${other.split("/").slice(0, -path.split("/").length).join("/")}/` : [],
  );
  const folder = folders.find((candidate) => url.startsWith(candidate));
  return folder ? decodeURIComponent(url.slice(folder.length)) : placeOf(url);
}

/** The system's errors quote a file's absolute path. */
function withoutFolders(reason: string): string {
  return reason.replace(/(?<=')(?:\/|[A-Z]:\\)[^']*[/\\]/g, "");
}
