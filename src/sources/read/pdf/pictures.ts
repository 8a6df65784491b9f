import type { Word } from "./lines.ts";
import { direct, floatOut, OBJECT, OUT } from "./pdfium.ts";

/** What a font gives that does not say which characters its shapes are. */
export const UNNAMED_GLYPH = /[\ufffd\p{Co}]/u;
const INVISIBLE = 3;
/** A scan often carries a stamp, a page number or an archive's footer as real text. */
const STAMP_LENGTH = 300;
/** Text that was turned into outlines takes a path or more for each line. */
const MANY_PATHS = 30;

/** Where a page's text is: in its characters, in a hidden layer that OCR has already made, or only in how it looks. */
export function textSourceOf(page: number, words: Word[]): "characters" | "ocr-layer" | "appearance" {
  const text = words.map((word) => word.text).join("");
  if (text.split(UNNAMED_GLYPH).length - 1 > 0.3 * text.length) return "appearance";

  const objects = direct.FPDFPage_CountObjects(page);
  const sample = [0.25, 0.5, 0.75].map((share) => direct.FPDFPage_GetObject(page, Math.floor(objects * share)));
  const isHidden = (object: number): boolean => direct.FPDFTextObj_GetTextRenderMode(object) === INVISIBLE;
  if (text.length > 0 && sample.some(isHidden)) return "ocr-layer";
  if (text.length > STAMP_LENGTH) return "characters";

  let [covered, paths] = [0, 0];
  for (let index = 0; index < objects; index++) {
    const object = direct.FPDFPage_GetObject(page, index);
    const type = direct.FPDFPageObj_GetType(object);
    if (type === OBJECT.path) paths++;
    if (type !== OBJECT.image && (type !== OBJECT.form || holdsText(object))) continue;
    direct.FPDFPageObj_GetBounds(object, OUT, OUT + 4, OUT + 8, OUT + 12);
    covered += (floatOut(2) - floatOut(0)) * (floatOut(3) - floatOut(1));
  }
  const share = covered / (direct.FPDF_GetPageWidthF(page) * direct.FPDF_GetPageHeightF(page));
  const isScan = text.length < 20 ? share > 0.02 || paths > MANY_PATHS : share > 0.4;
  return isScan ? "appearance" : "characters";
}

function holdsText(form: number): boolean {
  const objects = Array.from({ length: direct.FPDFFormObj_CountObjects(form) }, (_, at) =>
    direct.FPDFFormObj_GetObject(form, at),
  );
  return objects.some((object) => direct.FPDFPageObj_GetType(object) === OBJECT.text);
}
