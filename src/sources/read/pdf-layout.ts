import { isTable, tableText } from "../tables.ts";
import type { Block } from "../types.ts";
import { tableAt } from "./pdf-tables.ts";

/** A run of text and its place on the page. A PDF has nothing else: no lines, paragraphs or tables. */
export interface Piece {
  text: string;
  left: number;
  right: number;
  baseline: number;
  size: number;
}

/** A line, cut into cells wherever there is a gap wider than any space. */
export interface Line {
  cells: Piece[];
  baseline: number;
  size: number;
}

// Gaps, as multiples of the font size.
const SPACE = 0.12;
const COLUMN_GAP = 0.55;
const HEADING_SIZE = 1.15;

/** Rebuilds paragraphs, headings and tables. Pieces keep the file's order, which follows columns of prose. */
export function layOut(pieces: Piece[]): Block[] {
  const lines = linesOf(pieces);
  const bodySize = quantile(
    lines.map((line) => line.size),
    0.5,
  );
  const steps = lines.slice(1).map((line, index) => (lines[index]?.baseline ?? 0) - line.baseline);
  // Lines of a paragraph are the closest ones, even on a page that is mostly lists and tables.
  const leading = quantile(
    steps.filter((step) => step > 0.9 * bodySize),
    0.25,
  );

  const blocks: { text: string; heading?: boolean }[] = [];
  let previous: Line | undefined;
  for (let index = 0; index < lines.length; index++) {
    const line = lines[index] as Line;
    const table = tableAt(lines, index);
    if (table) {
      blocks.push({ text: tableText(table.rows) });
      index += table.lines - 1;
      previous = undefined;
      continue;
    }
    const text = line.cells.map((cell) => cell.text).join(" ");
    const open = blocks.at(-1);
    if (open && previous && continues(previous, line, (leading * line.size) / bodySize)) {
      open.text = joinLines(open.text, text, isShort(previous) ? "\n" : " ");
    } else {
      blocks.push({ text, heading: line.size > HEADING_SIZE * bodySize });
    }
    previous = line;
  }
  return blocks.map(({ text, heading }) => {
    if (heading && text.length < 200 && /\p{L}{2}/u.test(text)) return { type: "heading", text, level: 2 };
    return { type: isTable(text) ? "table" : "text", text };
  });
}

function linesOf(pieces: Piece[]): Line[] {
  const lines: Line[] = [];
  for (const piece of pieces) {
    const line = lines.at(-1);
    const cell = line?.cells.at(-1);
    if (!line || !cell || startsLine(piece, line, cell)) {
      lines.push({ cells: [{ ...piece }], baseline: piece.baseline, size: piece.size });
      continue;
    }
    if (piece.size > line.size) Object.assign(line, { size: piece.size, baseline: piece.baseline });
    const gap = Math.max(piece.left - cell.right, cell.left - piece.right) / line.size;
    if (gap > COLUMN_GAP) {
      line.cells.push({ ...piece });
      continue;
    }
    // A raised digit after a number would otherwise change its value.
    const isRaised = piece.baseline - line.baseline > 0.2 * line.size && /\d$/.test(cell.text.slice(-1));
    cell.text += (gap > SPACE ? " " : isRaised ? "^" : "") + piece.text;
    cell.right = Math.max(cell.right, piece.right);
  }
  return lines;
}

/** A superscript is off the baseline too, but it moves on from the text before it. */
function startsLine(piece: Piece, line: Line, before: Piece): boolean {
  const shift = Math.abs(piece.baseline - line.baseline) / Math.max(line.size, piece.size);
  return shift > 0.6 || (shift > 0.3 && piece.left < before.right - 2 * line.size);
}

function continues(previous: Line, line: Line, leading: number): boolean {
  const [above, below] = [previous.cells[0] as Piece, line.cells[0] as Piece];
  if (Math.abs(previous.size - line.size) > 0.1 * line.size || /^([•▪◦●]|\w{1,2}\)( |$))/.test(below.text)) {
    return false;
  }
  const step = previous.baseline - line.baseline;
  const endsSentence = /[.!?:。]["”)]?$/.test(previous.cells.at(-1)?.text.slice(-2) ?? "");
  const startsColumn = step < 0;
  if (startsColumn) return !endsSentence && /^\p{Ll}/u.test(below.text);
  const isIndented = below.left - above.left > 0.8 * line.size;
  return step <= 1.25 * leading && step < 2.6 * line.size && !(isIndented && endsSentence);
}

/** A line narrower than any column of prose was ended on purpose, as in an address or a list. */
function isShort({ cells, size }: Line): boolean {
  return (cells.at(-1)?.right ?? 0) - (cells[0]?.left ?? 0) < 8 * size;
}

function joinLines(text: string, line: string, separator: string): string {
  const end = text.slice(-2);
  if (/\p{Ll}-/u.test(end) && /^\p{Ll}/u.test(line)) return text.slice(0, -1) + line;
  const needsNoSpace = /\S-$|[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}。，、]$/u.test(end);
  return needsNoSpace ? text + line : text + separator + line;
}

function quantile(values: number[], share: number): number {
  return values.toSorted((a, b) => a - b)[Math.floor((values.length - 1) * share)] ?? 0;
}
