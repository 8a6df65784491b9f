// Cuts a source's text into the lines that code searches, a model points at and a report quotes.
import { splitSentences } from "../../report/sentences.ts";
import type { Passage } from "../../sources/types.ts";
import { hasWords } from "../../text.ts";
import type { Exhibit } from "./exhibits.ts";

/** A run of a source's text that has one place. */
export type Part = Pick<Passage, "text"> & Partial<Passage>;

/** A sentence, a table's row or a line of code. */
export interface Line {
  exhibit: Exhibit;
  position: number;
  part: Part;
  /** Word for word from the part's text, where it begins at `start`. */
  text: string;
  start: number;
  /** A `laid-out` line is a row or code: its spacing has meaning. An `item` belongs to a list. */
  kind: "prose" | "item" | "laid-out";
  /** Of a row: the lines that give its table's caption, units and column headings. */
  header: Line[];
}

const LONGEST_LINE = 600;
const PIECE = new RegExp(`\\S.{0,${LONGEST_LINE}}(?=\\s|$)|\\S.{0,${LONGEST_LINE}}`, "gsu");
/** A line break is only wrapping when it cuts a long line of prose before a small letter. */
const PARAGRAPH = /(?:[^\n]|(?<=[^\n]{50}[\p{L},])\n(?=\p{Ll}))+/gu;
const BULLET = /^\s*(?:[-*•◦]|\d{1,3}[.)])\s/;
const COLUMN_GAP = /\S {3,}\S|^ {4,}\S/;
/** A cell of a table that is laid out with spaces, holding a number other than a year. */
const NUMBER_CELL = / {2,}[$€£(−-]{0,2} ?(?!(?:19|20)\d\d\b)\d[\d,.]*[%)]{0,2}(?: {2,}| \$|\s*$)/;
const HEADER_LINES = 6;

export function linesOf(exhibit: Exhibit, parts: Part[]): Line[] {
  const lines: Line[] = [];
  for (const part of parts) {
    const first = lines.length;
    for (const { text, start, kind } of piecesOf(part.text))
      lines.push({ text, start, kind, exhibit, part, position: lines.length, header: [] });
    const own = lines.slice(first);
    headPipeTables(own);
    headSpacedTables(own);
  }
  return lines;
}

function* piecesOf(text: string): Generator<Pick<Line, "text" | "start" | "kind">> {
  let isFenced = false;
  for (const { 0: paragraph, index } of text.matchAll(PARAGRAPH)) {
    if (paragraph.startsWith("```")) {
      isFenced = !isFenced;
      continue;
    }
    const isLaidOut = isFenced || paragraph.startsWith("|") || COLUMN_GAP.test(paragraph);
    const kind = isLaidOut ? "laid-out" : BULLET.test(paragraph) ? "item" : "prose";
    const sentences = isLaidOut ? paragraph.split("\n") : splitSentences(paragraph.replace(BULLET, bulletOnly));
    let from = 0;
    for (const piece of sentences.flatMap(inPieces).filter(hasWords)) {
      from = paragraph.indexOf(piece, from);
      yield { text: piece, start: index + from, kind };
      from += piece.length;
    }
  }
}

/** A step's number is no sentence of its own, and no figure. */
const bulletOnly = (bullet: string): string => " ".repeat(bullet.length);

const inPieces = (text: string): string[] =>
  text.length > LONGEST_LINE ? (text.match(PIECE) ?? []) : [text.trimEnd()];

/** A table of `| a | b |` rows is headed by its first row, and by a short caption before that. */
function headPipeTables(lines: Line[]): void {
  let header: Line[] = [];
  for (const [index, line] of lines.entries()) {
    if (!line.text.startsWith("|")) continue;
    const before = lines[index - 1];
    const gap = line.part.text.slice(before ? before.start + before.text.length : 0, line.start);
    if (before?.kind === "laid-out" && header.length > 0 && !gap.includes("\n\n")) line.header = header;
    else header = before?.kind === "prose" && before.text.length < 200 ? [before, line] : [line];
  }
}

/** A table laid out with spaces is headed by the lines above its figures, if one of them is in columns. */
function headSpacedTables(lines: Line[]): void {
  let header: Line[] = [];
  let above: Line[] = [];
  for (const line of lines.filter(({ text }) => !text.startsWith("|"))) {
    if (!NUMBER_CELL.test(line.text)) {
      above = [...above.slice(1 - HEADER_LINES), line];
      continue;
    }
    if (above.some(({ text }) => /\S {2,}\S|^ {12}/.test(text))) header = above;
    line.header = header;
    above = [];
  }
}

/** The lines as quotations, in the source's order. Rows and code that follow one another make one quotation. */
export function quotationsOf(lines: Line[]): { exhibit: Exhibit; quote: string; location?: string }[] {
  const exhibits = [...new Set(lines.map(({ exhibit }) => exhibit))];
  const inOrder = lines.toSorted(
    (a, b) => exhibits.indexOf(a.exhibit) - exhibits.indexOf(b.exhibit) || a.position - b.position,
  );
  const runs: { first: Line; last: Line }[] = [];
  for (const line of inOrder) {
    const run = runs.at(-1);
    const follows = run?.last.part === line.part && run.last.position === line.position - 1;
    if (follows && run.last.kind === "laid-out" && line.kind === "laid-out") run.last = line;
    else runs.push({ first: line, last: line });
  }
  return runs.map(({ first: { exhibit, part, start }, last }) => ({
    exhibit,
    quote: part.text.slice(start, last.start + last.text.length).trim(),
    ...(part.location && { location: part.location }),
  }));
}
