import type { RecognisedPage } from "../ocr/recognise.ts";
import { mayScan, type Scans } from "../ocr/scans.ts";
import { addAnnotations } from "./annotations.ts";
import { lettersIn, type Word } from "./lines.ts";
import { floatOut, OUT, type Pdf, pdfium, render } from "./pdfium.ts";
import { textSourceOf, UNNAMED_GLYPH } from "./pictures.ts";
import { commonAngle, type Sheet } from "./regions.ts";
import { turned, wordsOf } from "./words.ts";

const OCR_DOTS_PER_INCH = 300;
/** Fewer words than this beside a picture are a stamp or a page number, not the page's text. */
const FEW_WORDS = 10;

export interface PdfPage {
  words: Word[];
  sheet: Omit<Sheet, "page">;
  /** Set when the words were recognised, and so are not measured as the PDF's own are. */
  locate?: RecognisedPage["locate"];
  /** It shows print that was not read. */
  isUnread?: boolean;
}

/** A page's words: its own characters, or else what OCR makes of its look. */
export async function readPage(pdf: Pdf, page: number, scans: Scans): Promise<PdfPage> {
  const all = wordsOf(pdf, page);
  const source = textSourceOf(page, all);
  const angle = commonAngle(all);
  addAnnotations(pdf, page, all, angle);
  pdfium.FPDF_GetPageBoundingBox(page, OUT);
  const ends = [turned(floatOut(0), floatOut(1), angle)[1], turned(floatOut(2), floatOut(3), angle)[1]];
  const sheet = { ocr: source === "ocr-layer", top: Math.min(...ends), bottom: Math.max(...ends) };
  if (source !== "appearance") return { words: all, sheet };

  const words = all.filter((word) => !UNNAMED_GLYPH.test(word.text));
  const isUnread = words.length < all.length || words.length < FEW_WORDS;
  if (!mayScan(scans)) return { words, sheet, isUnread };
  const { greyOf, holdsPrint, imageOf } = await import("../ocr/picture.ts");
  const picture = await greyOf(imageOf(render(pdf, page, OCR_DOTS_PER_INCH)));
  if (!(await holdsPrint(picture))) return { words, sheet };
  const scan = await (await import("../ocr/recognise.ts")).recognise(picture);
  scans[scan ? "read" : "failed"]++;
  if (!scan) return { words, sheet, isUnread };
  // Exact characters are better than recognised ones, unless the picture says more, as a slide's photograph does not.
  if (lettersIn(scan.words) < 1.2 * lettersIn(words)) return { words, sheet };
  return { words: scan.words, sheet: { ocr: true, top: 0, bottom: scan.height }, locate: scan.locate };
}
