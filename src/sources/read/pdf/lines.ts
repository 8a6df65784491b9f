/** A word and its place. A page has nothing else: no lines, paragraphs or tables. */
export interface Word {
  text: string;
  left: number;
  right: number;
  /** Grows down the page. */
  baseline: number;
  size: number;
  bold: boolean;
  /** The direction of its line, in degrees. The other measures are taken in that direction. */
  angle: number;
  url?: string;
}

export interface LineCell {
  text: string;
  left: number;
  right: number;
}

/** Words on one baseline, cut into cells wherever there is a gap wider than any space. */
export interface PrintedLine extends LineCell {
  cells: LineCell[];
  words: Word[];
  baseline: number;
  size: number;
  bold: boolean;
}

/** As multiples of the font size: a gap below the first is a space, and one above the second never is. */
const GAP = { space: 0.65, column: 2 };
export const LIST_MARKER = /^([^\p{L}\p{N}\p{Sc}]|[([]?(\d{1,3}|\p{L}|[ivx]{2,4})[.)\]]|\d{1,2}(\.\d{1,2})+\.?)$/u;
const LEADER = /[.·…_]{4,}|(?:\. ){3,}\.?/g;
const RIGHT_TO_LEFT = /[\p{sc=Arabic}\p{sc=Hebrew}]/u;
export const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}。，、；：（）]/u;

/** An amount, a share or a year, as tables print them. */
export const isFigure = (text: string): boolean => /^[^\p{L}]*[\d—–][^\p{L}]*$/u.test(text);

/** Lines in the order in which they are drawn. */
export function drawnLines(words: Word[]): PrintedLine[] {
  const lines: Word[][] = [];
  let largest: Word | undefined;
  for (const word of words) {
    if (largest && isOnLine(word, largest, lines.at(-1)?.at(-1) ?? largest)) {
      lines.at(-1)?.push(word);
      if (word.size > 1.15 * largest.size) largest = word;
    } else {
      lines.push([word]);
      largest = word;
    }
  }
  return lines.map(lineOf);
}

/** A superscript is off the baseline too, but it moves on from the word before it. */
function isOnLine(word: Word, largest: Word, before: Word): boolean {
  const shift = Math.abs(word.baseline - largest.baseline);
  if (shift < 0.3 * Math.min(word.size, largest.size)) return true;
  return shift < 0.55 * Math.max(word.size, largest.size) && word.left > before.right - word.size;
}

/** Lines from the top down, with those that stand side by side made one. */
export function rowsOf(lines: PrintedLine[]): PrintedLine[] {
  const rows: PrintedLine[][] = [];
  for (const line of lines.toSorted((a, b) => a.baseline - b.baseline)) {
    const row = rows.at(-1) ?? [];
    const [first] = row;
    const isLevel = first && line.baseline - first.baseline < 0.45 * Math.max(first.size, line.size);
    if (isLevel && !row.some((other) => collide(other, line))) row.push(line);
    else rows.push([line]);
  }
  return rows.map((row) => (row.length === 1 ? (row[0] as PrintedLine) : lineOf(row.flatMap((line) => line.words))));
}

/** How far two stretches of a line cover each other. Negative for the gap between them. */
export const overlap = (a: LineCell, b: LineCell): number => Math.min(a.right, b.right) - Math.max(a.left, b.left);

const collide = (a: PrintedLine, b: PrintedLine): boolean =>
  a.cells.some((cell) => b.cells.some((other) => overlap(cell, other) > Math.min(a.size, b.size)));

function lineOf(drawn: Word[]): PrintedLine {
  const words = withoutLeaders(drawn.toSorted((a, b) => a.left - b.left));
  const typical = words.reduce((best, word) => (word.right - word.left > best.right - best.left ? word : best));
  const cells = cellsOf(words, typical.size);
  return {
    text: cells.map((cell) => cell.text).join("  "),
    left: cells[0]?.left ?? 0,
    right: cells.at(-1)?.right ?? 0,
    cells,
    words,
    baseline: typical.baseline,
    size: typical.size,
    bold: typical.bold && words.every((word) => word.bold || !/\p{L}{2}/u.test(word.text)),
  };
}

/** The dots that lead the eye from a label to its figure stand for a gap. */
function withoutLeaders(words: Word[]): Word[] {
  const isDot = (index: number): boolean => words[index]?.text === ".";
  const kept = words.flatMap((word, index) => {
    if (isDot(index) && (isDot(index - 1) || isDot(index + 1))) return [];
    const text = word.text.length < 4 ? word.text : word.text.replace(LEADER, " ").trim();
    return text === word.text ? word : text ? { ...word, text } : [];
  });
  return kept.length > 0 ? kept : words;
}

function cellsOf(words: Word[], size: number): LineCell[] {
  const gaps = words.map((word, index) => (word.left - (words[index - 1]?.right ?? -Infinity)) / size);
  // Justified text stretches all the spaces of a line alike, and none as far as a column's gap.
  const hasColumns = gaps.some((gap, index) => index > 1 && gap > GAP.column);
  const space = hasColumns ? 0 : Math.min(...gaps.filter((gap) => gap > 0.15));
  function startsCell(index: number): boolean {
    const [before, text, gap] = [words[index - 1]?.text ?? "", words[index]?.text ?? "", gaps[index] ?? 0];
    if (index === 0) return true;
    if (index === 1 && LIST_MARKER.test(before) && /\p{L}/u.test(text) && gap < 5) return false;
    const closesAmount = /^[%)]+$/.test(text) && isFigure(before) && !/^\p{L}/u.test(words[index + 1]?.text ?? "");
    if (opensAmount(index - 1) || closesAmount) return false;
    if (opensAmount(index) && isFigure(before)) return true;
    if (gap > GAP.column || (gap > 0.5 && isFigure(before) && isFigure(text))) return true;
    return gap > GAP.space && gap > 2.2 * space;
  }
  /** Accounts set the currency sign at the far left of its column, next to the figure of the column before. */
  function opensAmount(index: number): boolean {
    const [sign = "", next = ""] = [words[index]?.text, words[index + 1]?.text];
    const mayFollowAmount = sign !== "$" && (gaps[index] ?? 0) < 0.5;
    return sign.length === 1 && /\p{Sc}/u.test(sign) && isFigure(next) && !mayFollowAmount;
  }

  const cells: Word[][] = [];
  for (const [index, word] of words.entries()) {
    if (startsCell(index)) cells.push([word]);
    else cells.at(-1)?.push(word);
  }
  return cells.map(cellOf);
}

function cellOf(words: Word[]): LineCell {
  const parts = words.map((word, index) => {
    const before = words[index - 1];
    const touches = !before || (word.left - before.right < 0.05 * word.size && !/\d/.test(word.text[0] ?? ""));
    return touches ? word.text : ` ${word.text}`;
  });
  const text = parts.join("");
  return {
    text: RIGHT_TO_LEFT.test(text) ? inReadingOrder(words) : text,
    left: words[0]?.left ?? 0,
    right: Math.max(...words.map((word) => word.right)),
  };
}

/** Words of Arabic or Hebrew run leftwards, and a phrase in another script among them keeps its own order. */
function inReadingOrder(words: Word[]): string {
  const phrases: string[][] = [];
  let isForeign = false;
  for (const { text } of words) {
    const continues = isForeign;
    isForeign = /\p{L}/u.test(text) && !RIGHT_TO_LEFT.test(text);
    if (continues && isForeign) phrases.at(-1)?.push(text);
    else phrases.push([text]);
  }
  return phrases.reverse().flat().join(" ");
}

/** Whether `next` carries on a sentence that filled `line`. */
export function wraps(line: PrintedLine, next: PrintedLine | undefined): boolean {
  if (!next || line.cells.length > 1) return false;
  const step = (next.baseline - line.baseline) / line.size;
  const isLong = line.right - line.left > 9 * line.size && line.right > next.right - 0.25 * (next.right - next.left);
  const isBelow = step > 0.7 && step < 2.6 && Math.abs(next.left - line.left) < 4 * line.size;
  return isLong && isBelow && /^[\p{Ll}\p{Lo}]/u.test(next.text);
}

export function quantile(values: number[], share: number): number {
  return values.toSorted((a, b) => a - b)[Math.floor((values.length - 1) * share)] ?? 0;
}

export const lettersIn = (words: Pick<Word, "text">[]): number =>
  words.reduce((sum, word) => sum + word.text.length, 0);
