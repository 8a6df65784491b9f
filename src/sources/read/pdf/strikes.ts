// A PDF does not say that text is struck out. It draws a line through it, or a reviewer's annotation does.
import type { Word } from "./lines.ts";
import { type Bitmap, direct, floatOut, OBJECT, OUT, type Pdf, placeOnPage, render } from "./pdfium.ts";

const STRIKE_OUT = 12;
/** In points. */
const THICKEST = 3;
/** As multiples of the font size: how far above the baseline a strike runs, and how far it may pass the words' ends. */
const HEIGHT = { least: 0.15, most: 0.55 };
const OVERHANG = 0.6;
const DOTS_PER_INCH = 144;
/** Of 255. */
const INK = 190;

export interface Strike {
  left: number;
  right: number;
  /** Grows down the page, as a baseline does. */
  down: number;
}

export function crosses({ left, right, down }: Strike, word: Word): boolean {
  const height = (word.baseline - down) / word.size;
  return height > HEIGHT.least && height < HEIGHT.most && word.angle === 0 && word.left < right && word.right > left;
}

/** A line that runs on beyond the words is a table's rule or a chart's grid. */
export function strikesOn(pdf: Pdf, page: number, words: Word[]): Strike[] {
  const lines = [...pathLines(page), ...annotatedLines(page)].filter((line) => {
    const crossed = words.filter((word) => crosses(line, word));
    const holds = (end: number): boolean =>
      crossed.some(({ left, right, size }) => end > left - OVERHANG * size && end < right + OVERHANG * size);
    const covered = crossed.reduce(
      (sum, word) => sum + Math.min(word.right, line.right) - Math.max(word.left, line.left),
      0,
    );
    return holds(line.left) && holds(line.right) && covered > 0.6 * (line.right - line.left);
  });
  if (lines.length === 0) return [];
  const picture = render(pdf, page, DOTS_PER_INCH);
  return lines.filter((line) => isSeen(line, page, picture));
}

/** A line may be clipped or painted over. One that shows leaves no gap between the letters. */
function isSeen({ left, right, down }: Strike, page: number, { data, width, height }: Bitmap): boolean {
  const steps = Array.from({ length: 50 }, (_, step) => left + 1 + ((right - left - 2) * step) / 50);
  const inked = steps.filter((along) =>
    [-1, -0.5, 0, 0.5, 1].some((offset) => {
      const [x, y] = placeOnPage(page, along, offset - down);
      const at = 4 * (Math.floor(y * height) * width + Math.floor(x * width));
      return Math.min(...data.subarray(at, at + 3)) < INK;
    }),
  );
  return inked.length >= 0.96 * steps.length;
}

function pathLines(page: number): Strike[] {
  const lines: Strike[] = [];
  for (let index = 0, count = direct.FPDFPage_CountObjects(page); index < count; index++) {
    const object = direct.FPDFPage_GetObject(page, index);
    if (direct.FPDFPageObj_GetType(object) !== OBJECT.path) continue;
    direct.FPDFPageObj_GetBounds(object, OUT, OUT + 4, OUT + 8, OUT + 12);
    const [left, bottom, right, top] = [floatOut(0), floatOut(1), floatOut(2), floatOut(3)];
    if (top - bottom < THICKEST && right - left > THICKEST) lines.push({ left, right, down: -(top + bottom) / 2 });
  }
  return lines;
}

function annotatedLines(page: number): Strike[] {
  const lines: Strike[] = [];
  for (let index = 0, count = direct.FPDFPage_GetAnnotCount(page); index < count; index++) {
    const annotation = direct.FPDFPage_GetAnnot(page, index);
    const isStrike = direct.FPDFAnnot_GetSubtype(annotation) === STRIKE_OUT;
    // Four corners for each line of text.
    for (let at = 0; isStrike && direct.FPDFAnnot_GetAttachmentPoints(annotation, at, OUT); at++) {
      const [xs, ys] = [[0, 2, 4, 6].map(floatOut), [1, 3, 5, 7].map(floatOut)];
      lines.push({ left: Math.min(...xs), right: Math.max(...xs), down: -(Math.min(...ys) + Math.max(...ys)) / 2 });
    }
    direct.FPDFPage_CloseAnnot(annotation);
  }
  return lines;
}
