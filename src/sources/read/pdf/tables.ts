import { isFigure, type LineCell, overlap, type PrintedLine, wraps } from "./lines.ts";

/** The most lines that a title with its units takes, and that may part two rows of one table. */
const MOST_LINES = { title: 7, between: 10 };
/** As multiples of the font size: the widest step between a table's lines, and between the lines of one cell, and the least to a footer. */
const STEP = { row: 6, wrapped: 1.45, footer: 3 };

/** Lines `start` up to `end` of a column. Those before `body` are its title, units and the like. */
export interface TableSpan {
  start: number;
  body: number;
  end: number;
}

const isSplit = (line: PrintedLine): boolean => line.cells.length > 1;
const stepTo = (line: PrintedLine, above: PrintedLine): number =>
  (line.baseline - above.baseline) / Math.max(line.size, above.size);
const endsSentence = (line: PrintedLine): boolean => /[.:。]$/.test(line.text);

/** The stretches of a column whose meaning lies in their layout: lines with several cells, and what belongs to them. */
export function tablesIn(rows: PrintedLine[]): TableSpan[] {
  const spans: TableSpan[] = [];
  for (let body = 0; body < rows.length; body++) {
    if (!isSplit(rows[body] as PrintedLine)) continue;
    const end = endOfTable(rows, body);
    if (!isTable(rows.slice(body, end)) || isFooter(rows, body)) continue;
    spans.push({ start: startOfTitle(rows, body, spans.at(-1)?.end ?? 0), body, end });
    body = end - 1;
  }
  return spans;
}

/** A name, a title and a page number look like a row, but stand well below the rest. */
function isFooter(rows: PrintedLine[], index: number): boolean {
  const above = rows[index - 1];
  return index === rows.length - 1 && above !== undefined && stepTo(rows[index] as PrintedLine, above) > STEP.footer;
}

function endOfTable(rows: PrintedLine[], first: number): number {
  let last = first;
  for (let next = first + 1; next < rows.length; next++) {
    if (!isSplit(rows[next] as PrintedLine)) continue;
    if (!belongTogether(rows[last] as PrintedLine, rows.slice(last + 1, next), rows[next] as PrintedLine)) break;
    if (opensAnother(rows.slice(first, last + 1), rows.slice(next, next + MOST_LINES.between))) break;
    last = next;
  }
  const row = rows[last] as PrintedLine;
  let end = last + 1;
  const isWrapped = (line: PrintedLine, above: PrintedLine): boolean =>
    stepTo(line, above) < STEP.wrapped && row.cells.filter((cell) => overlap(cell, line) > 0).length === 1;
  while (rows[end] && isWrapped(rows[end] as PrintedLine, rows[end - 1] as PrintedLine)) end++;
  return end;
}

/** New column headings, over figures that do not stand in the columns above. */
function opensAnother(table: PrintedLine[], next: PrintedLine[]): boolean {
  if (!hasFigures(table.at(-1) as PrintedLine) || hasFigures(next[0] as PrintedLine)) return false;
  const figuresOf = (lines: PrintedLine[]) => lines.filter(hasFigures).flatMap(({ cells }) => cells.slice(1));
  const [above, below] = [figuresOf(table), figuresOf(next).slice(0, 12)];
  const isAligned = (cell: LineCell): boolean =>
    above.some((other) => Math.min(Math.abs(other.right - cell.right), Math.abs(other.left - cell.left)) < 4);
  return below.filter(isAligned).length < 0.7 * below.length;
}

/** Parting a table loses its column headings, and joining two loses little, so only plain prose parts rows. */
function belongTogether(above: PrintedLine, between: PrintedLine[], below: PrintedLine): boolean {
  const lines = [above, ...between, below];
  if (lines.some((line, index) => index > 0 && stepTo(line, lines[index - 1] as PrintedLine) > STEP.row)) return false;
  const left = Math.min(above.left, below.left);
  const lastColumn = Math.max(...[above, below].map((line) => line.cells.at(-1)?.left ?? 0));
  const atMargin = between.filter((line) => line.left < left + 4 * line.size);
  const crossing = atMargin.filter((line) => line.right > lastColumn);
  const isProse = crossing.length > 2 || (crossing.length > 0 && between.some(endsSentence));
  const leadsIn = atMargin.some((line) => line.words.length > 8 && endsSentence(line));
  const opensTable =
    below.left > left + 4 * below.size || below.cells.slice(1).some(({ text }) => /\p{L}{3}/u.test(text));
  return !isProse && !(leadsIn && opensTable && hasFigures(above)) && atMargin.length <= MOST_LINES.between;
}

/** One wide gap may be chance. Gaps that line up are columns. */
function isTable(lines: PrintedLine[]): boolean {
  const split = lines.filter(isSplit);
  if (split.length === 1) return (split[0]?.cells.length ?? 0) > 2 && split.some(hasFigures);
  return split.some((line, index) =>
    split
      .slice(index + 1, index + 4)
      .some((other) => gapsOf(line).some((a) => gapsOf(other).some((b) => overlap(a, b) > 0))),
  );
}

const gapsOf = ({ cells }: PrintedLine): LineCell[] =>
  cells.slice(1).map((cell, index) => ({ text: "", left: cells[index]?.right ?? 0, right: cell.left }));

function startOfTitle(rows: PrintedLine[], body: number, earliest: number): number {
  const left = Math.min(...rows.slice(body, body + 8).map((line) => line.left));
  let start = body;
  for (; start > earliest && body - start < MOST_LINES.title + 5; start--) {
    const [above, line, below] = [rows[start - 2], rows[start - 1] as PrintedLine, rows[start] as PrintedLine];
    const isOverColumns = line.left > left + 8 * line.size && !(line.words.length > 6 && wraps(line, below));
    const isProse = line.words.length > 5 && endsSentence(line);
    const endsParagraph =
      above &&
      (wraps(above, line) || (endsSentence(line) && stepTo(line, above) < STEP.wrapped && above.words.length > 9));
    if (stepTo(below, line) > STEP.row) break;
    if (!isOverColumns && (isProse || endsParagraph || body - start >= MOST_LINES.title)) break;
  }
  return start;
}

/** A row of data, as against a heading of years. */
function hasFigures({ cells }: PrintedLine): boolean {
  return cells.slice(1).some(({ text }) => isFigure(text) && !/^(19|20)\d\d\b/.test(text));
}

/** The title and column headings that a table lends to its continuation, on a page that does not repeat them. */
export function headingsFor(continuation: PrintedLine[], table: PrintedLine[]): PrintedLine[] {
  const [first, last] = [continuation.find(isSplit), table.findLast(isSplit)];
  const headings = table.slice(0, Math.max(0, table.findIndex(hasFigures)));
  if (!first || !last || !hasFigures(first) || !headings.some(isSplit)) return [];
  const under = (cell: LineCell): number => last.cells.filter((other) => overlap(cell, other) > 0).length;
  const aligned = first.cells.filter((cell) => under(cell) === 1).length;
  if (aligned < 0.8 * Math.max(first.cells.length, last.cells.length)) return [];
  // What follows the last heading heads only the first rows.
  return headings.slice(
    0,
    headings.findLastIndex((line) => isSplit(line) || line.left > last.left + 8 * line.size) + 1,
  );
}
