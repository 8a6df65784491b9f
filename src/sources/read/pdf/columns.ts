import { drawnLines, overlap, type PrintedLine, rowsOf, type Word, wraps } from "./lines.ts";

/** Wrapped lines that make a column of prose: when other lines stand beside it, and when only one does. */
const WRAPPED = { besideLines: 2, alone: 5 };
/** In lines. */
const TALLEST_CELL = 15;

/**
 * The page's columns in reading order, each as rows from the top down. A file draws one column of prose and then goes
 * back up for the next. It also goes back up after a table's wrapped cell, and that starts no column.
 */
export function columnsOf(words: Word[]): PrintedLine[][] {
  const columns: PrintedLine[][] = [];
  for (const run of downwardRuns(drawnLines(words))) {
    const column = columns.at(-1);
    if (!column || (columns.length > 1 && isAboveProse(run, column)) || areSideBySide(column, run)) columns.push(run);
    else column.push(...run);
  }
  return columns.map(rowsOf);
}

function downwardRuns(lines: PrintedLine[]): PrintedLine[][] {
  const runs: PrintedLine[][] = [];
  for (const [index, line] of lines.entries()) {
    if (line.baseline > (lines[index - 1]?.baseline ?? Infinity)) runs.at(-1)?.push(line);
    else runs.push([line]);
  }
  return runs;
}

/** A running head that is drawn last does not belong to the last column. */
function isAboveProse(run: PrintedLine[], column: PrintedLine[]): boolean {
  return column.every((line) => line.baseline > (run.at(-1)?.baseline ?? 0)) && wrappedIn(column) > 0;
}

function areSideBySide(column: PrintedLine[], run: PrintedLine[]): boolean {
  const old = levelWith(column, run);
  const fresh = levelWith(run, old);
  const isClear = (line: PrintedLine): boolean => old.every((other) => overlap(line, other) < 0);
  // A line or two may run across both columns, such as a note at the foot of the page.
  const clear = fresh.filter(isClear);
  if (clear.length === 0 || clear.length < 0.7 * fresh.length) return false;
  const below = column.filter((line) => line.baseline > (run[0]?.baseline ?? 0) - line.size);
  const [fewer = 0, more = 0] = [wrappedIn(below), wrappedIn(fresh)].sort((a, b) => a - b);
  const isProse = fewer > 0 || more >= (Math.min(old.length, fresh.length) > 1 ? WRAPPED.besideLines : WRAPPED.alone);
  return isProse && !(old.length <= TALLEST_CELL && isUnderTable(column, clear[0] as PrintedLine));
}

/** Whether a row above has a cell on each side of the gap that opens left of `line`. */
function isUnderTable(column: PrintedLine[], line: PrintedLine): boolean {
  const gap = line.left - line.size / 2;
  const above = rowsOf(column.slice(-4 * TALLEST_CELL).filter(({ baseline }) => baseline < line.baseline - line.size));
  const row = above.findLast(({ left, right }) => left < gap && right > gap);
  return row !== undefined && row.cells.length > 1 && line.baseline - row.baseline < TALLEST_CELL * line.size;
}

function levelWith(lines: PrintedLine[], others: PrintedLine[]): PrintedLine[] {
  const baselines = others.map((line) => line.baseline);
  const [top, bottom] = [Math.min(...baselines), Math.max(...baselines)];
  return lines.filter(({ baseline, size }) => baseline > top - size && baseline < bottom + size);
}

const wrappedIn = (lines: PrintedLine[]): number => lines.filter((line, index) => wraps(line, lines[index + 1])).length;
