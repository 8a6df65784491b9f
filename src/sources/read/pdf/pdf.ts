import type { Block } from "../../types.ts";
import { type Content, dateOf, openingHeading } from "../content.ts";
import { UnreadableError } from "../errors.ts";
import { addAnnotations } from "./annotations.ts";
import { blocksOf } from "./blocks.ts";
import { floatOut, metadataOf, OUT, outlineOf, type Pdf, pdfium, withPage, withPdf } from "./pdfium.ts";
import { commonAngle, type Region, regionsOf } from "./regions.ts";
import { turned, wordsOf } from "./words.ts";

/** Titles that a program wrote, not an author. */
const PLACEHOLDER_TITLE =
  /^(untitled|microsoft word|document\d*$|(table of )?contents$|abstract$|about:blank)|\.(docx?|pdf|tex|dvi|indd|html?)$/i;

export function readPdf(bytes: Uint8Array): Promise<Content> {
  return withPdf(bytes, async (pdf) => {
    const pages: Region[][] = [];
    const scannedPages: number[] = [];
    for (let number = 1; number <= pdf.pages; number++) {
      pages.push(
        await withPage(pdf, number, async (page) => {
          const regions = readPage(pdf, page, number);
          if (regions.length === 0 && pdfium.FPDFPage_CountObjects(page) > 0) scannedPages.push(number);
          return regions;
        }),
      );
    }
    const blocks = blocksOf(pages, outlineOf(pdf));
    if (blocks.length === 0 && scannedPages.length > 0) {
      throw new UnreadableError("image-only", "image-only: the PDF is a scan with no text layer; run OCR on it first");
    }
    return { title: titleOf(pdf, blocks), date: dateOf(metadataOf(pdf, "CreationDate")), blocks, scannedPages };
  });
}

function readPage(pdf: Pdf, page: number, number: number): Region[] {
  const words = wordsOf(page);
  const angle = commonAngle(words);
  addAnnotations(pdf, page, words, angle);
  pdfium.FPDF_GetPageBoundingBox(page, OUT);
  const ends = [turned(floatOut(0), floatOut(1), angle)[1], turned(floatOut(2), floatOut(3), angle)[1]];
  return regionsOf(words, { page: number, ocr: false, top: Math.min(...ends), bottom: Math.max(...ends) });
}

function titleOf(pdf: Pdf, blocks: Block[]): string | undefined {
  const titles = [metadataOf(pdf, "Title").trim(), openingHeading(blocks)];
  return titles.find((title) => title && !PLACEHOLDER_TITLE.test(title));
}
