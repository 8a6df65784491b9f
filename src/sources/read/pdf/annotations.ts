import { oneLine } from "../../../text.ts";
import type { PageBox } from "./covers.ts";
import type { Word } from "./lines.ts";
import { floatOut, OUT, type Pdf, pdfium, stringFrom } from "./pdfium.ts";
import { turned } from "./words.ts";

const SUBTYPE = { link: 2, freeText: 3, widget: 20 };
const FIELD = { button: 1, checkbox: 2, radio: 3 };
const HIDDEN = 0x02 | 0x20;
const PASSWORD_FIELD = 0x2000;

/** Adds what was typed or ticked on the page, each beside its label, and gives linked words their address. */
export function addAnnotations(pdf: Pdf, page: number, words: Word[], angle: number): void {
  for (let index = 0, count = pdfium.FPDFPage_GetAnnotCount(page); index < count; index++) {
    const annotation = pdfium.FPDFPage_GetAnnot(page, index);
    const subtype = pdfium.FPDFAnnot_GetSubtype(annotation);
    const box = boxOf(annotation, angle);
    if (subtype === SUBTYPE.link) {
      const url = addressOf(pdf, annotation);
      if (url) for (const word of words) if (isInside(word, box)) word.url = url;
    } else if (!(pdfium.FPDFAnnot_GetFlags(annotation) & HIDDEN)) {
      const text = oneLine(entryOf(pdf, annotation, subtype));
      if (text) insert(text, box, words, angle);
    }
    pdfium.FPDFPage_CloseAnnot(annotation);
  }
}

function boxOf(annotation: number, angle: number): PageBox {
  pdfium.FPDFAnnot_GetRect(annotation, OUT);
  const [x1, y1] = turned(floatOut(0), floatOut(1), angle);
  const [x2, y2] = turned(floatOut(2), floatOut(3), angle);
  return { left: Math.min(x1, x2), right: Math.max(x1, x2), top: Math.min(y1, y2), bottom: Math.max(y1, y2) };
}

const isLevelWith = ({ baseline, size }: Word, box: PageBox): boolean =>
  baseline - size / 3 > box.top && baseline - size / 3 < box.bottom;

const isInside = (word: Word, box: PageBox): boolean =>
  isLevelWith(word, box) && word.right > box.left + 1 && word.left < box.right - 1;

function addressOf(pdf: Pdf, annotation: number): string {
  const action = pdfium.FPDFLink_GetAction(pdfium.FPDFAnnot_GetLink(annotation));
  return stringFrom((buffer, length) => pdfium.FPDFAction_GetURIPath(pdf.handle, action, buffer, length), "utf-8");
}

function entryOf({ form }: Pdf, annotation: number, subtype: number): string {
  if (subtype === SUBTYPE.freeText) {
    return stringFrom((buffer, length) => pdfium.FPDFAnnot_GetStringValue(annotation, "Contents", buffer, length));
  }
  if (subtype !== SUBTYPE.widget) return "";
  const type = pdfium.FPDFAnnot_GetFormFieldType(form, annotation);
  if (type === FIELD.checkbox || type === FIELD.radio) return pdfium.FPDFAnnot_IsChecked(form, annotation) ? "☒" : "☐";
  if (type === FIELD.button || pdfium.FPDFAnnot_GetFormFieldFlags(form, annotation) & PASSWORD_FIELD) return "";
  // An empty field is shown, or its label would seem to own the next field's value.
  return stringFrom((buffer, length) => pdfium.FPDFAnnot_GetFormFieldValue(form, annotation, buffer, length)) || "___";
}

function insert(text: string, box: PageBox, words: Word[], angle: number): void {
  const distance = (word: Word): number =>
    Math.max(0, box.left - word.right, word.left - box.right) +
    (isLevelWith(word, box) ? 0 : 10 * Math.abs(word.baseline - box.top) + 100);
  const nearest = words.reduce<Word | undefined>(
    (best, word) => (best && distance(best) <= distance(word) ? best : word),
    undefined,
  );
  const size = Math.min(nearest?.size ?? 10, 12);
  const baseline = nearest && isLevelWith(nearest, box) ? nearest.baseline : Math.min(box.top + 1.2 * size, box.bottom);
  const right = Math.min(box.right, box.left + 0.5 * size * text.length);
  const place = nearest ? words.indexOf(nearest) + (nearest.left >= box.right ? 0 : 1) : 0;
  words.splice(place, 0, { text, left: box.left, right, baseline, size, bold: false, angle });
}
