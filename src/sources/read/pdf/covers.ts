// A box that is drawn over text, to black it out or white it out, leaves the text in the file.
import type { Word } from "./lines.ts";
import { type Bitmap, direct, floatOut, intOut, OBJECT, OUT, type Pdf, placeOnPage, render } from "./pdfium.ts";

/** Square, highlight and redaction. */
const COVERING_ANNOTATIONS = [5, 9, 28];
/** In points. */
const SMALLEST = 4;
/** A taller picture is a scan or a figure, and no patch. */
const TALLEST_PATCH = 200;
const DOTS_PER_INCH = 144;
/** Of 255: the least difference from its ground at which print can be seen. */
const CONTRAST = 12;
const DARK = 128;

/** `top` and `bottom` grow down the page, as a baseline does. */
export interface PageBox {
  left: number;
  right: number;
  top: number;
  bottom: number;
}

export interface Cover extends PageBox {
  isDark: boolean;
  /** The text objects that were typed on top of a box, and so are not hidden. */
  retyped: Set<number>;
}

export function covers({ left, right, top, bottom }: PageBox, word: Word): boolean {
  const middle = word.baseline - word.size / 3;
  return word.angle === 0 && middle > top && middle < bottom && word.left < right && word.right > left;
}

/** Only the picture can tell: a box may be see-through or clipped. One counts if none of its words show. */
export function coversOn(pdf: Pdf, page: number, words: Word[]): Cover[] {
  const { boxes, retyped } = drawnBoxes(page);
  const suspects = [...boxes, ...annotatedBoxes(page)].filter((box) => words.some((word) => covers(box, word)));
  if (suspects.length === 0) return [];
  for (const object of retyped) direct.FPDFPageObj_SetIsActive(object, false);
  const picture = render(pdf, page, DOTS_PER_INCH);
  for (const object of retyped) direct.FPDFPageObj_SetIsActive(object, true);
  return suspects.flatMap((box) => {
    let [darkest, lightest] = [255, 0];
    for (const word of words.filter((each) => covers(box, each))) {
      for (const grey of greysIn(overlapOf(box, word), page, picture)) {
        [darkest, lightest] = [Math.min(darkest, grey), Math.max(lightest, grey)];
        if (lightest - darkest >= CONTRAST) return [];
      }
    }
    return darkest <= lightest ? { ...box, isDark: lightest < DARK, retyped } : [];
  });
}

/** It keeps clear of the box's edge, which may have another colour. */
const overlapOf = (box: PageBox, word: Word): PageBox => ({
  left: Math.max(box.left + 1.5, word.left),
  right: Math.min(box.right - 1.5, word.right),
  top: Math.max(box.top + 1.5, word.baseline - 0.7 * word.size),
  bottom: Math.min(box.bottom - 1.5, word.baseline + 0.2 * word.size),
});

function* greysIn(
  { left, right, top, bottom }: PageBox,
  page: number,
  { data, width, height }: Bitmap,
): Generator<number> {
  if (left >= right || top >= bottom) return;
  const [[x1, y1], [x2, y2]] = [placeOnPage(page, left, -top), placeOnPage(page, right, -bottom)];
  const pixel = (share: number, size: number): number => Math.max(0, Math.min(size - 1, Math.floor(share * size)));
  for (let y = pixel(Math.min(y1, y2), height); y <= pixel(Math.max(y1, y2), height); y++) {
    for (let x = pixel(Math.min(x1, x2), width); x <= pixel(Math.max(x1, x2), width); x++) {
      const [red = 0, green = 0, blue = 0] = data.subarray(4 * (y * width + x), 4 * (y * width + x) + 3);
      yield 0.3 * red + 0.59 * green + 0.11 * blue;
    }
  }
}

/** Filled shapes and pictures that are drawn after text that they overlap, or in its colour. Others are shading. */
function drawnBoxes(page: number): { boxes: PageBox[]; retyped: Set<number> } {
  const [shapes, texts]: [Drawn[], Drawn[]] = [[], []];
  for (let index = 0, count = direct.FPDFPage_CountObjects(page); index < count; index++) {
    const object = direct.FPDFPage_GetObject(page, index);
    const type = direct.FPDFPageObj_GetType(object);
    if (type === OBJECT.text || type === OBJECT.form) texts.push(drawn(object, index));
    if (type !== OBJECT.path && type !== OBJECT.image) continue;
    const shape = drawn(object, index);
    const height = shape.bottom - shape.top;
    if (Math.min(shape.right - shape.left, height) < SMALLEST) continue;
    if (type === OBJECT.image ? height <= TALLEST_PATCH : isFilled(shape)) shapes.push(shape);
  }
  const boxes = shapes.filter((shape) => texts.some((text) => mayHide(shape, text)));
  const retyped = texts.filter(
    (text) =>
      direct.FPDFPageObj_GetType(text.object) === OBJECT.text &&
      boxes.some((box) => overlaps(box, text)) &&
      !boxes.some((box) => mayHide(box, text)),
  );
  return { boxes, retyped: new Set(retyped.map(({ object }) => object)) };
}

const isFilled = ({ object }: Drawn): boolean => direct.FPDFPath_GetDrawMode(object, OUT, OUT + 4) && intOut(0) !== 0;

const mayHide = (shape: Drawn, text: Drawn): boolean =>
  overlaps(shape, text) && (text.index < shape.index || colourOf(text) === colourOf(shape));

interface Drawn extends PageBox {
  object: number;
  index: number;
}

function drawn(object: number, index: number): Drawn {
  direct.FPDFPageObj_GetBounds(object, OUT, OUT + 4, OUT + 8, OUT + 12);
  return { left: floatOut(0), bottom: -floatOut(1), right: floatOut(2), top: -floatOut(3), object, index };
}

const overlaps = (a: PageBox, b: PageBox): boolean =>
  a.top + 2 < b.bottom && b.top + 2 < a.bottom && a.left + 1 < b.right && b.left + 1 < a.right;

function colourOf({ object }: Drawn): number {
  const isKnown = direct.FPDFPageObj_GetFillColor(object, OUT, OUT + 4, OUT + 8, OUT + 12);
  return isKnown ? (intOut(0) << 16) + (intOut(1) << 8) + intOut(2) : Number.NaN;
}

function annotatedBoxes(page: number): PageBox[] {
  const boxes: PageBox[] = [];
  for (let index = 0, count = direct.FPDFPage_GetAnnotCount(page); index < count; index++) {
    const annotation = direct.FPDFPage_GetAnnot(page, index);
    if (COVERING_ANNOTATIONS.includes(direct.FPDFAnnot_GetSubtype(annotation))) {
      direct.FPDFAnnot_GetRect(annotation, OUT);
      const [xs, ys] = [
        [floatOut(0), floatOut(2)],
        [-floatOut(1), -floatOut(3)],
      ];
      boxes.push({ left: Math.min(...xs), right: Math.max(...xs), top: Math.min(...ys), bottom: Math.max(...ys) });
    }
    direct.FPDFPage_CloseAnnot(annotation);
  }
  return boxes;
}
