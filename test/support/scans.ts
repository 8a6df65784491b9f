import { greyOf, imageOf } from "../../src/sources/read/ocr/picture.ts";
import { render, withPage, withPdf } from "../../src/sources/read/pdf/pdfium.ts";
import { makePdf } from "./documents.ts";

/** Too small for a scan to keep its letters. */
export const ILLEGIBLE = [700, 693, 686].map((y) => ["Wqzx jkv pfgh mnwq zzkx vbnm ".repeat(5), 72, y, 3.5]);

/** A page of `makePdf` as a scanner would see it, as an image of sharp's. */
export function scanOf(page, dotsPerInch = 130) {
  return withPdf(makePdf([page]), (pdf) => withPage(pdf, 1, async (at) => imageOf(render(pdf, at, dotsPerInch))));
}

/** The same, askew by some degrees, as a page for `makePdf` that holds no characters. */
export async function scannedPage(page, degrees = 0) {
  const { data, width, height } = await greyOf((await scanOf(page)).rotate(degrees, { background: "white" }));
  return { grey: data, width, height };
}
