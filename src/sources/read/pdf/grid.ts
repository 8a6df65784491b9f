import { isFigure, type LineCell, overlap, type PrintedLine } from "./lines.ts";

/** Spaces between two cells of a line, and the most that show a label's indentation. */
const GUTTER = 2;
const DEEPEST_INDENT = 4;

interface Column extends LineCell {
  cells: LineCell[];
}

/** A cell and the columns that it lies under, by their index. */
interface Slot {
  text: string;
  first: number;
  last: number;
  /** Where it stands in the room that it has: 0 at the left, 1 at the right. */
  alignment: number;
}

/** Lines as text of fixed width, as narrow as it can be while every cell stays under those that it is under on the page. */
export function gridText(lines: PrintedLine[]): string {
  const columns = columnsOf(lines);
  const alignments = columns.map(({ cells }) =>
    cells.filter(({ text }) => isFigure(text)).length >= cells.length / 2 ? 1 : 0,
  );
  const rows = lines.map((line) =>
    line.cells
      .flatMap((cell) => partsOf(cell, line, columns))
      .map((cell): Slot => {
        const [first, last] = spanOf(cell, columns);
        if (first > 0)
          return { text: cell.text, first, last, alignment: first < last ? 0.5 : (alignments[first] ?? 0) };
        const indent = Math.round((cell.left - (columns[0]?.left ?? 0)) / (0.7 * line.size));
        return {
          text: " ".repeat(Math.min(DEEPEST_INDENT, Math.max(0, indent))) + cell.text,
          first,
          last,
          alignment: 0,
        };
      }),
  );

  // A title or a note on a line of its own may run on, and widens no column.
  const runsOn = ({ first, last, text }: Slot): boolean =>
    first === 0 || first < last || (alignments[first] === 1 && text.length > 20);
  const slots = rows.flatMap((row) => (row.length === 1 && row.every(runsOn) ? [] : row));
  const starts = columns.map(() => 0).concat(0);
  for (const index of columns.keys()) {
    const ends = slots
      .filter(({ last }) => last === index)
      .map(({ first, text }) => (starts[first] ?? 0) + text.length);
    starts[index + 1] = Math.max(starts[index] ?? 0, ...ends.map((end) => end + GUTTER));
  }

  const place = (line: string, { text, first, last, alignment }: Slot): string => {
    const [start = 0, end = 0] = [starts[first], starts[last + 1]];
    const at = start + Math.floor(Math.max(0, end - GUTTER - start - text.length) * alignment);
    return line + " ".repeat(Math.max(line ? GUTTER : 0, at - line.length)) + text;
  };
  return rows.map((row) => row.reduce(place, "")).join("\n");
}

/** The fullest lines set the columns. A cell that lies under none of them makes another. */
function columnsOf(lines: PrintedLine[]): Column[] {
  const columns: Column[] = [];
  const figures = (line: PrintedLine): number => line.cells.filter(({ text }) => isFigure(text)).length;
  for (const line of lines.toSorted((a, b) => b.cells.length - a.cells.length || figures(b) - figures(a))) {
    const fillsAll =
      line.cells.length === columns.length && line.cells.every((cell, at) => isNear(cell, at, columns, line.size));
    for (const [index, cell] of line.cells.entries()) {
      const above = fillsAll ? columns.slice(index, index + 1) : columns.filter((column) => overlap(cell, column) > 0);
      const [column] = above;
      if (!column) columns.push({ ...cell, cells: [cell] });
      else if (above.length === 1 && line.cells.length > 1) join(cell, column, columns);
    }
    columns.sort((a, b) => a.left - b.left);
  }
  return columns;
}

/** A centred heading may miss figures that are set to the right, though it is plainly theirs. */
function isNear(cell: LineCell, index: number, columns: Column[], size: number): boolean {
  const own = overlap(cell, columns[index] as Column);
  return own > -4 * size && columns.every((column, at) => at === index || overlap(cell, column) < Math.min(own, 0));
}

function join(cell: LineCell, column: Column, columns: Column[]): void {
  column.cells.push(cell);
  const wider = { text: "", left: Math.min(column.left, cell.left), right: Math.max(column.right, cell.right) };
  if (columns.every((other) => other === column || overlap(wider, other) < 0)) Object.assign(column, wider);
}

/** Headings that are packed tightly read as one cell, but each has a column to itself and more than a space beside it. */
function partsOf(cell: LineCell, line: PrintedLine, columns: Column[]): LineCell[] {
  const [first, last] = spanOf(cell, columns);
  if (first === last) return [cell];
  const parts: LineCell[] = [];
  for (const word of line.words.filter((each) => overlap(each, cell) > 0)) {
    const part = parts.at(-1);
    if (!part || word.left - part.right > 0.45 * line.size) parts.push({ ...word });
    else Object.assign(part, { text: `${part.text} ${word.text}`, right: word.right });
  }
  const isEachAlone = parts.every((part, index) => spanOf(part, columns).every((at) => at === first + index));
  return parts.length > 1 && isEachAlone ? parts : [cell];
}

function spanOf(cell: LineCell, columns: Column[]): [first: number, last: number] {
  const isAbove = (column: Column): boolean => overlap(cell, column) >= 0;
  const first = columns.findIndex(isAbove);
  return [Math.max(0, first), Math.max(0, columns.findLastIndex(isAbove))];
}
