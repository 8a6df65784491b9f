import { tableText } from "../tables.ts";
import type { Block } from "./content.ts";

/** A run of text and its place on the page. A PDF has nothing else: no lines, paragraphs or tables. */
export interface Piece {
  text: string;
  left: number;
  right: number;
  baseline: number;
  size: number;
}

/** A line, cut into cells wherever there is a gap wider than any space. */
interface Line {
  cells: Piece[];
  baseline: number;
  size: number;
}

// Gaps, as multiples of the font size.
const SPACE = 0.12;
const COLUMN_GAP = 0.95;
const HEADING_SIZE = 1.15;
const FEWEST_TABLE_ROWS = 3;

/** Rebuilds paragraphs, headings and tables. Pieces keep the file's order, which follows columns of prose. */
export function layOut(pieces: Piece[]): Block[] {
  const lines = linesOf(pieces);
  const bodySize = median(lines.map((line) => line.size));
  const steps = lines.slice(1).map((line, index) => (lines[index]?.baseline ?? 0) - line.baseline);
  const leading = Math.min(median(steps.filter((step) => step > 0)), 2.2 * bodySize);

  const blocks: Block[] = [];
  let previous: Line | undefined;
  for (let index = 0; index < lines.length; index++) {
    const line = lines[index] as Line;
    const rows = tableAt(lines, index);
    if (rows.length >= FEWEST_TABLE_ROWS) {
      blocks.push({ text: tableText(rows) });
      index += rows.length - 1;
      previous = undefined;
      continue;
    }
    const text = line.cells.map((cell) => cell.text).join(" ");
    const open = blocks.at(-1);
    if (open && previous && continues(previous, line, (leading * line.size) / bodySize)) {
      open.text = joinLines(open.text, text);
    } else {
      blocks.push({ text, heading: line.size > HEADING_SIZE * bodySize });
    }
    previous = line;
  }
  return blocks.map(({ text, heading }) => ({ text, heading: heading && text.length < 200 && /\p{L}{2}/u.test(text) }));
}

function linesOf(pieces: Piece[]): Line[] {
  const lines: Line[] = [];
  for (const piece of pieces) {
    const line = lines.at(-1);
    const cell = line?.cells.at(-1);
    if (!line || !cell || Math.abs(piece.baseline - line.baseline) > 0.6 * Math.max(line.size, piece.size)) {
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

/** The lines from `start` whose cells each sit under one cell of the first. A cell that is missing stays empty. */
function tableAt(lines: Line[], start: number): string[][] {
  const columns = lines[start]?.cells.map((cell) => ({ ...cell })) ?? [];
  // A bullet or a number before a paragraph makes a list, not a table.
  if (columns.length < 2 || (columns.length === 2 && /^(\W|\W?\w{1,2}[.)\]])$/.test(columns[0]?.text ?? ""))) return [];
  if (columns.length > 100) return [];
  const rows: string[][] = [];
  for (let index = start; index < lines.length; index++) {
    const cells = lines[index]?.cells ?? [];
    const places = cells.map((cell, place) => {
      const under = columns.flatMap((column, at) => (cell.left < column.right && cell.right > column.left ? at : []));
      if (under.length === 0 && cells.length === columns.length) return place;
      return under.length === 1 ? (under[0] ?? -1) : -1;
    });
    if (cells.length < 2 || places.includes(-1) || new Set(places).size < places.length) break;
    rows.push(columns.map((_, column) => cells[places.indexOf(column)]?.text ?? ""));
  }
  return rows;
}

function continues(previous: Line, line: Line, leading: number): boolean {
  const [above, below] = [previous.cells[0] as Piece, line.cells[0] as Piece];
  if (Math.abs(previous.size - line.size) > 0.1 * line.size || /^([•▪◦●]|\w{1,2}\)( |$))/.test(below.text))
    return false;
  const step = previous.baseline - line.baseline;
  const endsSentence = /[.!?:。]["”)]?$/.test(previous.cells.at(-1)?.text.slice(-2) ?? "");
  const startsColumn = step < 0;
  if (startsColumn) return !endsSentence && /^\p{Ll}/u.test(below.text);
  const isIndented = below.left - above.left > 0.8 * line.size;
  return step <= 1.25 * leading && !(isIndented && endsSentence);
}

function joinLines(text: string, line: string): string {
  const end = text.slice(-2);
  if (/\p{Ll}-/u.test(end) && /^\p{Ll}/u.test(line)) return text.slice(0, -1) + line;
  const needsNoSpace = /\S-$|[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}。，、]$/u.test(end);
  return needsNoSpace ? text + line : `${text} ${line}`;
}

function median(values: number[]): number {
  return values.toSorted((a, b) => a - b)[Math.floor((values.length - 1) / 2)] ?? 0;
}
