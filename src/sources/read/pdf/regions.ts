import type { Link } from "../../types.ts";
import { columnsOf } from "./columns.ts";
import { LIST_MARKER, type PrintedLine, quantile, type Word } from "./lines.ts";
import { tablesIn } from "./tables.ts";
import { withHeadingsUpright } from "./upright.ts";

interface Placed {
  page: number;
  ocr: boolean;
  links: Link[];
}

export interface Paragraph extends Placed {
  kind: "paragraph";
  /** Its lines. One that was ended on purpose, as in an address, ends in a line break. */
  lines: string[];
  size: number;
  bold: boolean;
  /** Its last line reaches the right edge of its column, so it may go on in the next. */
  isFull: boolean;
  /** It is among the first lines of its column, so it may go on from the one before. */
  opensColumn: boolean;
  /** A table repeats it, as its title. */
  isTitle?: boolean;
  /** It stands in the margin at the top or the foot of the page. */
  isInMargin?: boolean;
  level?: number;
}

export interface TableRegion extends Placed {
  kind: "table";
  lines: PrintedLine[];
}

export type Region = Paragraph | TableRegion;

/** Where the page starts and ends, as baselines of its text. */
export interface Sheet {
  page: number;
  ocr: boolean;
  top: number;
  bottom: number;
}

const MARGIN = 0.11;

export function commonAngle(words: Word[]): number {
  return quantile(
    words.map((word) => word.angle),
    0.5,
  );
}

/** Text at another angle, such as a stamp, comes last. */
export function columnsOfPage(drawn: Word[]): PrintedLine[][] {
  const common = commonAngle(drawn);
  const words = withHeadingsUpright(drawn, common);
  const angles = new Set([common, ...words.map((word) => word.angle)]);
  return [...angles].flatMap((angle) => columnsOf(words.filter((word) => word.angle === angle)));
}

/** A page's paragraphs and tables, in reading order. */
export function regionsOf(words: Word[], sheet: Sheet): Region[] {
  return columnsOfPage(words).flatMap((rows) => regionsInColumn(rows, sheet));
}

function regionsInColumn(rows: PrintedLine[], sheet: Sheet): Region[] {
  const groupLines = paragraphMaker(rows, sheet);
  // A title starts left of the middle. A heading over some of a table's columns stands to the right.
  const middle = (Math.min(...rows.map((row) => row.left)) + Math.max(...rows.map((row) => row.right))) / 2;
  const regions: Region[] = [];
  let done = 0;
  for (const { start, body, end } of tablesIn(rows)) {
    const titles = groupLines(rows.slice(start, body).filter(({ left }) => left < middle));
    const lines = rows.slice(start, end);
    regions.push(...groupLines(rows.slice(done, start)), ...titles.map((title) => ({ ...title, isTitle: true })), {
      kind: "table",
      ...placeOf(lines, sheet),
      lines,
    });
    done = end;
  }
  return [...regions, ...groupLines(rows.slice(done))];
}

function paragraphMaker(column: PrintedLine[], sheet: Sheet): (lines: PrintedLine[]) => Paragraph[] {
  const steps = column.slice(1).map((line, index) => (line.baseline - (column[index]?.baseline ?? 0)) / line.size);
  // Lines of a paragraph are the closest ones, even on a page that is mostly lists and tables.
  const leading = Math.max(
    1.15,
    quantile(
      steps.filter((step) => step > 0.9),
      0.25,
    ),
  );
  const edge = quantile(
    column.map((line) => line.right),
    0.75,
  );
  const margin = MARGIN * (sheet.bottom - sheet.top);
  const isFull = (line: PrintedLine): boolean => line.right > edge - 0.2 * (edge - line.left) && !isShort(line);

  return (lines) => {
    const groups: PrintedLine[][] = [];
    for (const [index, line] of lines.entries()) {
      const above = lines[index - 1];
      if (above && (continues(above, line, leading) || isLabelled(above, line, lines[index - 2], lines[index + 1]))) {
        groups.at(-1)?.push(line);
      } else groups.push([line]);
    }
    return groups.map((group) => {
      const [first, last] = [group[0] as PrintedLine, group.at(-1) as PrintedLine];
      return {
        kind: "paragraph",
        ...placeOf(group, sheet),
        lines: group.map((line, index) => line.text + (endsEarly(line, group[index + 1]) ? "\n" : "")),
        size: Math.min(...group.map((line) => line.size)),
        bold: group.every((line) => line.bold),
        isFull: isFull(last),
        opensColumn: column.indexOf(first) < 3,
        isInMargin: last.baseline < sheet.top + margin || first.baseline > sheet.bottom - margin,
      };
    });
  };
}

function continues(above: PrintedLine, line: PrintedLine, leading: number): boolean {
  const endsSentence = /[.!?:。]["”)]?$/.test(above.text.slice(-2));
  const marker = line.words[0]?.text ?? "";
  const startsItem =
    /^[•▪◦●·☐☒]/.test(marker) ||
    (LIST_MARKER.test(marker) && (endsSentence || endsEarly(above, line) || /(;|, and|; and|; or)$/.test(above.text)));
  if (startsItem || Math.abs(above.size - line.size) > 0.12 * line.size) return false;
  if (above.bold !== line.bold && /^\P{Ll}/u.test(line.text) && (endsSentence || endsEarly(above, line))) return false;
  const step = (line.baseline - above.baseline) / line.size;
  const isIndented = line.left - above.left > 0.8 * line.size && !LIST_MARKER.test(above.words[0]?.text ?? "");
  return step <= 1.25 * leading && step < 2.6 && !(isIndented && endsSentence);
}

/** A large figure belongs with the nearer of the small lines above and below it. */
function isLabelled(
  above: PrintedLine,
  line: PrintedLine,
  before: PrintedLine | undefined,
  after: PrintedLine | undefined,
): boolean {
  const gap = (a: PrintedLine | undefined, b: PrintedLine | undefined): number =>
    a && b ? b.baseline - 0.7 * b.size - a.baseline : Infinity;
  const isLargeFigure = (figure: PrintedLine, label: PrintedLine): boolean =>
    figure.size > 1.3 * label.size && isAmount(figure.text);
  if (gap(above, line) > 1.5 * Math.max(above.size, line.size)) return false;
  if (isLargeFigure(line, above)) return gap(above, line) < gap(line, after);
  return isLargeFigure(above, line) && gap(above, line) < gap(before, above);
}

/** A figure with a word or two at most, such as "$35 million". A numbered heading is not one. */
export const isAmount = (text: string): boolean =>
  /^(\p{Lu}{0,3}[^\p{L}\d]{0,3}|\p{L}{1,3}\.? ?)\d[\d.,]*\S{0,3}( ?[^\s\p{Lu}]+){0,2}$/u.test(text) ||
  /^\S{0,3}(\p{Sc} ?\d|\d[\d.,]*%|\d+,\d\d)\S*( \S+){0,2}$/u.test(text);

/** The next line's first word would have fitted, with room to spare. */
function endsEarly(line: PrintedLine, next: PrintedLine | undefined): boolean {
  if (!next) return false;
  if (
    [line, next].some(({ cells }) =>
      cells.some((cell, at) => cell.left - (cells[at - 1]?.right ?? Infinity) > 2 * line.size),
    )
  )
    return true;
  const word = next.words[0] as Word;
  return (
    (isShort(line) && /^\P{Ll}/u.test(next.text)) || line.right + word.right - word.left + 4 * line.size < next.right
  );
}

/** Narrower than any column of prose. */
const isShort = ({ left, right, size }: PrintedLine): boolean => right - left < 8 * size;

function placeOf(lines: PrintedLine[], { page, ocr }: Sheet): Placed {
  const links: Link[] = [];
  for (const { url, text } of lines.flatMap((line) => line.words)) {
    const last = links.at(-1);
    if (last && last.url === url) last.text += ` ${text}`;
    else if (url) links.push({ text, url });
  }
  return { page, ocr, links };
}
