// Turns the cells of a table, from any format, into rows of text in which each value stays under its headings.
import { oneLine } from "../../text.ts";

/** A merged cell is one object, which stands in every slot that it covers. */
export interface GridCell {
  text: string;
}
export type GridRow = (GridCell | undefined)[];

export interface GridTable {
  /** The lines that stood above the headings, such as a title and the units. */
  caption: string[];
  /** One name for each column. All are empty if the table has no headings. */
  header: string[];
  /** Each row's cells, and its index in the grid. */
  body: { cells: string[]; index: number }[];
}

const MOST_HEADER_ROWS = 5;
/** A long merged cell is written once, since repeating it would multiply the text. */
const LONGEST_REPEATED = 300;
const FIGURE = /^[^\p{L}\d]*\d[\d\s.,'’]*[^\p{L}\d]*$/u;
const YEAR_OR_DATE = /^(19|20)\d\d(\s?[(*].*)?$|^\d\d?\.\d\d?\.\d{4}$/;
/** Financial tables give these a column of their own, to line up the digits. */
const BEFORE_FIGURE = /^[$€£¥(]+$/;
const AFTER_FIGURE = /^[)%]+$/;

export const filledCells = (row: GridRow): GridCell[] =>
  [...new Set(row)].filter((cell): cell is GridCell => Boolean(cell?.text));

const isFigure = ({ text }: GridCell): boolean => FIGURE.test(text) && !YEAR_OR_DATE.test(text);

/** Whether a row holds figures beside its label, as a row of headings does not. */
export const hasFigures = (row: GridRow): boolean => row.some((cell) => cell && cell !== row[0] && isFigure(cell));

/** `declaredHeader` is how many rows the format marks as headings. If it does not say, the rows themselves tell. */
export function tableOf(grid: GridRow[], declaredHeader?: number): GridTable {
  const filled = grid.map((row, index) => ({ row, index })).filter(({ row }) => row.some((cell) => cell?.text));
  const firstWide = filled.findIndex(({ row }) => !isLabelAlone(row));
  const titles = firstWide > 0 && firstWide < filled.length - 1 ? filled.splice(0, firstWide) : [];
  const rows = withoutSpacers(filled.map(({ row }) => row));
  const headerRows = filled.filter(({ index }) => index < (declaredHeader ?? 0)).length;
  const isDeclared = declaredHeader === 0 || (headerRows > 0 && headerRows < rows.length);
  const count = isDeclared ? headerRows : countHeaderRows(rows);
  const width = rows.reduce((widest, row) => Math.max(widest, row.length), 0);
  const nameOf = (column: number): string => textOf(filledCells(rows.slice(0, count).map((row) => row[column])));
  return {
    caption: titles.map(({ row }) => textOf(filledCells(row))),
    header: Array.from({ length: width }, (_, column) => nameOf(column)),
    body: filled.slice(count).map(({ index }, place) => ({ index, cells: cellsOf(rows, count + place) })),
  };
}

export function rowsText(header: string[], body: GridTable["body"]): string {
  const line = (cells: string[]): string =>
    `| ${cells.map((cell) => oneLine(cell).replaceAll("|", "\\|")).join(" | ")} |`;
  return [line(header), line(header.map(() => "---")), ...body.map(({ cells }) => line(cells))].join("\n");
}

const textOf = (cells: GridCell[]): string => cells.map((cell) => cell.text).join(" ");

const isLabelAlone = (row: GridRow): boolean =>
  Boolean(row[0]?.text) && row.every((cell) => !cell?.text || cell === row[0]);

function countHeaderRows(rows: GridRow[]): number {
  const [first = []] = rows;
  if (hasFigures(first) && first[0]?.text) return 0;
  const hasData = rows.some(hasFigures);
  let count = 1;
  while (
    count < Math.min(MOST_HEADER_ROWS, rows.length - 1) &&
    continuesHeader(rows.slice(0, count), rows[count] ?? [], hasData)
  )
    count++;
  return count;
}

/** In a table of words alone, only merged cells tell a second row of headings from the first row of values. */
function continuesHeader(header: GridRow[], row: GridRow, hasData: boolean): boolean {
  if (hasFigures(row) || isLabelAlone(row)) return false;
  const above = header.at(-1) ?? [];
  const hasLabel = Boolean(row[0]?.text) && row[0] !== above[0];
  const splitsGroup = above.some((group, column) => {
    const [left, right] = [row[column - 1], row[column]];
    return group?.text && group === above[column - 1] && left?.text && right?.text && left !== right;
  });
  if (!hasData) return splitsGroup && (header.length === 1 || !hasLabel);
  const isUnderGroups =
    header.every(([label]) => !label?.text) && filledCells(row).length > filledCells(above).length + 1;
  return splitsGroup || !hasLabel || isUnderGroups;
}

function cellsOf(rows: GridRow[], index: number): string[] {
  const row = rows[index] ?? [];
  const isLabel = isLabelAlone(row);
  return Array.from(row, (cell, column) => {
    if (!cell) return "";
    const isLong = cell.text.length > LONGEST_REPEATED;
    const isRepeat =
      ((isLabel || isLong) && cell === row[column - 1]) || (isLong && cell === rows[index - 1]?.[column]);
    return isRepeat ? "" : cell.text;
  });
}

/** Drops empty columns, and joins those that only lay out one value. */
function withoutSpacers(rows: GridRow[]): GridRow[] {
  const width = rows.reduce((widest, row) => Math.max(widest, row.length), 0);
  // A ragged table would be filled out to the square of its size.
  if (width * rows.length > 50 * rows.reduce((slots, row) => slots + row.length, 0)) return rows;
  const columns: GridRow[] = [];
  for (let index = 0; index < width; index++) {
    const column = rows.map((row) => row[index]);
    if (!column.some((cell) => cell?.text)) continue;
    const joined = join(columns.at(-1) ?? [], column);
    if (joined) columns[columns.length - 1] = joined;
    else columns.push(column);
  }
  return rows.map((_, index) => columns.map((column) => column[index]));
}

/** Two columns as one, if something ties them together and no row has a value in each. */
function join(left: GridRow, right: GridRow): GridRow | undefined {
  const joined: GridRow = [];
  let isTied = false;
  for (const [index, first] of left.entries()) {
    const second = right[index];
    if (!first?.text || !second?.text) {
      joined.push(first?.text ? first : second);
    } else if (first === second) {
      joined.push(first);
      isTied = true;
    } else if (
      (BEFORE_FIGURE.test(first.text) && /^[\d(.—–-]/.test(second.text)) ||
      (AFTER_FIGURE.test(second.text) && /\d$/.test(first.text))
    ) {
      joined.push({ text: first.text + second.text });
      isTied = true;
    } else {
      return undefined;
    }
  }
  return isTied ? joined : undefined;
}
