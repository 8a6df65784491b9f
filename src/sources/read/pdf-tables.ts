import type { Line, Piece } from "./pdf-layout.ts";

const MOST_COLUMNS = 60;
const LONGEST_CELL = 400;
/** As multiples of the font size: the widest step between rows, and between the lines of one cell. */
const STEP = { row: 5, wrapped: 1.6 };
const LIST_MARKER = /^(\W|\W?\w{1,2}[.)\]])$/;

interface Row {
  cells: string[];
  lastColumn: number;
  lines: number;
}

/**
 * The table whose header is the line at `start`, if there is one. A PDF draws a table cell by cell, so a cell left of
 * the one before it starts a row, and one in the same column continues a wrapped cell.
 */
export function tableAt(lines: Line[], start: number): { rows: string[][]; lines: number } | undefined {
  const columns = lines[start]?.cells.map((cell) => ({ ...cell })) ?? [];
  const isList = columns.length === 2 && LIST_MARKER.test(columns[0]?.text ?? "");
  if (columns.length < 2 || columns.length > MOST_COLUMNS || isList) return undefined;

  const rows: Row[] = [];
  for (let index = start; index < lines.length; index++) {
    const line = lines[index] as Line;
    const step = index === start ? 0 : Math.abs((lines[index - 1]?.baseline ?? 0) - line.baseline) / line.size;
    const places = line.cells.map((cell) => columnOf(cell, columns));
    const ascends = places.every((place, at) => place > (places[at - 1] ?? -1));
    if (step > STEP.row || !ascends) break;

    const [first = 0] = places;
    let row = rows.at(-1);
    if (!row || first < row.lastColumn || (first === row.lastColumn && step > STEP.wrapped)) {
      row = { cells: columns.map(() => ""), lastColumn: 0, lines: 0 };
      rows.push(row);
    }
    for (const [at, cell] of line.cells.entries()) fill(cell, places[at] ?? 0, row, columns);
    row.lines++;
  }

  // What follows a table may happen to fit under its first column.
  const isRow = ({ cells }: Row): boolean => cells.filter(Boolean).length > 1;
  const tooLong = rows.findIndex(({ cells }) => cells.some((cell) => cell.length > LONGEST_CELL));
  const fitting = tooLong < 0 ? rows : rows.slice(0, tooLong);
  const table = fitting.slice(0, fitting.findLastIndex(isRow) + 1);
  const full = table.filter(isRow).length;
  if (full < 3 || full < 0.7 * table.length) return undefined;
  return { rows: table.map((row) => row.cells), lines: table.reduce((sum, row) => sum + row.lines, 0) };
}

/** The one column that a cell lies under, or else the nearest. -1 if it spans several. */
function columnOf(cell: Piece, columns: Piece[]): number {
  const gaps = columns.map((column) => Math.max(column.left - cell.right, cell.left - column.right));
  return gaps.filter((gap) => gap < 0).length > 1 ? -1 : gaps.indexOf(Math.min(...gaps));
}

function fill(cell: Piece, index: number, row: Row, columns: Piece[]): void {
  const column = columns[index] as Piece;
  column.left = Math.min(column.left, cell.left);
  column.right = Math.max(column.right, cell.right);
  row.cells[index] = `${row.cells[index]} ${cell.text}`.trim();
  row.lastColumn = index;
}
