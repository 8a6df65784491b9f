import { getDocumentProxy, getResolvedPDFJS } from "unpdf";
import { messageOf } from "../../errors.ts";
import type { Block } from "../types.ts";
import { type Content, dateOf } from "./content.ts";
import { UnreadableError } from "./errors.ts";
import { layOut, type Piece } from "./pdf-layout.ts";

type Pdf = Awaited<ReturnType<typeof getDocumentProxy>>;
type PdfPage = Awaited<ReturnType<Pdf["getPage"]>>;

/** A scan often carries a stamp or a page number as real text. */
const STAMP_LENGTH = 20;
/** Titles that a program wrote, not an author. */
const PLACEHOLDER_TITLE =
  /^(untitled|microsoft word|document\d*$|(table of )?contents$|abstract$|about:blank)|\.(docx?|pdf|tex|dvi|indd|html?)$/i;

export async function readPdf(bytes: Uint8Array): Promise<Content> {
  const pdf = await open(bytes);
  try {
    const blocks: Block[] = [];
    let longestPage = 0;
    const scannedPages: number[] = [];
    for (let number = 1; number <= pdf.numPages; number++) {
      const page = await pdf.getPage(number);
      const content = layOut(await piecesOf(page));
      const length = content.reduce((sum, { text }) => sum + text.length, 0);
      longestPage = Math.max(longestPage, length);
      if (length < STAMP_LENGTH && (await hasPicture(page))) scannedPages.push(number);
      for (const block of content) blocks.push({ ...block, page: number });
      page.cleanup();
    }
    if (scannedPages.length > 0 && longestPage < STAMP_LENGTH) {
      throw new UnreadableError("image-only", "image-only: the PDF is a scan with no text layer; run OCR on it first");
    }
    const { Title, CreationDate } = (await pdf.getMetadata()).info as { Title?: string; CreationDate?: string };
    const title = Title?.trim() && !PLACEHOLDER_TITLE.test(Title) ? Title : openingHeading(blocks);
    return { title, date: dateOf(CreationDate), blocks, scannedPages };
  } finally {
    await pdf.destroy();
  }
}

async function open(bytes: Uint8Array): Promise<Pdf> {
  try {
    return await getDocumentProxy(new Uint8Array(bytes), { verbosity: 0, isEvalSupported: false });
  } catch (error) {
    if (error instanceof Error && error.name === "PasswordException") {
      throw new UnreadableError("encrypted", "encrypted: the PDF needs a password; save a copy without one");
    }
    throw new UnreadableError("broken", `broken PDF: ${messageOf(error)}`);
  }
}

async function piecesOf(page: PdfPage): Promise<Piece[]> {
  const { items } = await page.getTextContent();
  return items.flatMap((item) => {
    if (!("str" in item) || !item.str.trim()) return [];
    const [a = 1, b = 0, c = 0, d = 1, x = 0, y = 0] = item.transform as number[];
    // Measure along and across the line, so that turned text is laid out like the rest.
    const scale = Math.hypot(a, b) || 1;
    const [left, baseline] = [(a * x + b * y) / scale, (a * y - b * x) / scale];
    return { text: item.str, left, right: left + item.width, baseline, size: Math.hypot(c, d) };
  });
}

async function hasPicture(page: PdfPage): Promise<boolean> {
  const { OPS } = await getResolvedPDFJS();
  const pictures = [OPS.paintImageXObject, OPS.paintInlineImageXObject, OPS.paintImageMaskXObject];
  return (await page.getOperatorList()).fnArray.some((operation) => pictures.includes(operation));
}

function openingHeading(blocks: Block[]): string | undefined {
  const index = blocks.findIndex(({ type, page }) => type === "heading" && page === 1);
  const heading = blocks[index]?.text;
  const before = blocks.slice(0, index).reduce((sum, { text }) => sum + text.length, 0);
  return heading && !PLACEHOLDER_TITLE.test(heading) && before < 300 ? heading : undefined;
}
