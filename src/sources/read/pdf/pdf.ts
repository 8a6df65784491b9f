import type { Block } from "../../types.ts";
import { type Content, dateOf, openingHeading } from "../content.ts";
import { illegible, UnreadableError } from "../errors.ts";
import { allowMore } from "../job.ts";
import type { Scans } from "../ocr/scans.ts";
import { blocksOf } from "./blocks.ts";
import { readPage } from "./page.ts";
import { metadataOf, outlineOf, type Pdf, withPage, withPdf } from "./pdfium.ts";
import { type Region, regionsOf } from "./regions.ts";

const MOST_PAGES = 10_000;
const SECONDS_PER_PAGE = 0.1;
/** Titles that a program wrote, not an author. */
const PLACEHOLDER_TITLE =
  /^(untitled|microsoft word|document\d*$|(table of )?contents$|abstract$|about:blank|[\d\W]+$)|\.(docx?|pdf|tex|dvi|indd|html?)$/i;

export function readPdf(bytes: Uint8Array): Promise<Content> {
  return withPdf(bytes, async (pdf) => {
    if (pdf.pages > MOST_PAGES) {
      throw new UnreadableError("oversized", `too large: ${pdf.pages} pages, and the limit is ${MOST_PAGES}`);
    }
    const regions: Region[][] = [];
    const scannedPages: number[] = [];
    const scans: Scans = { read: 0, failed: 0 };
    for (let page = 1; page <= pdf.pages; page++) {
      const { words, sheet, isUnread } = await withPage(pdf, page, (handle) => readPage(pdf, handle, scans));
      regions.push(regionsOf(words, { ...sheet, page }));
      if (isUnread) scannedPages.push(page);
      allowMore(SECONDS_PER_PAGE);
    }
    const blocks = blocksOf(regions, outlineOf(pdf));
    if (blocks.length === 0 && scannedPages.length > 0) throw illegible("scan");
    return { title: titleOf(pdf, blocks), date: dateOf(metadataOf(pdf, "CreationDate")), blocks, scannedPages };
  });
}

function titleOf(pdf: Pdf, blocks: Block[]): string | undefined {
  const titles = [metadataOf(pdf, "Title").trim(), openingHeading(blocks)];
  return titles.find((title) => title && !PLACEHOLDER_TITLE.test(title));
}
