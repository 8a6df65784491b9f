import type { Block } from "../../types.ts";
import { gridText } from "./grid.ts";
import { markHeadings } from "./headings.ts";
import { lineJoiner } from "./hyphens.ts";
import { withoutRunningLines } from "./margins.ts";
import type { Bookmark } from "./pdfium.ts";
import type { Paragraph, Region, TableRegion } from "./regions.ts";
import { headingsFor } from "./tables.ts";

/** Footnotes, figures and tables that may stand between the two halves of a sentence. */
const MOST_INTERRUPTIONS = 30;
/** Anything shorter may be a label or a heading, which needs no full stop. */
const FEWEST_WORDS = 10;
const SENTENCE_END = /(?<!\b\p{Lu}|\bal|\bInc|\bNo)[.!?]["”’)]?(?= \P{Ll})|。/u;
const CAPTION = /^(Tab(le|elle|leau|la)?\.?|TABLE|Fig(ure)?\.?|表) ?[A-Z]?[\dIVX][\d.]*\s?[:.|–—]/u;

/** Joins what pages and columns cut apart, and tells headings from text. */
export function blocksOf(pages: Region[][], outline: Bookmark[]): Block[] {
  const all = withoutRunningLines(pages);
  const paragraphs = all.filter((region) => region.kind === "paragraph");
  markHeadings(paragraphs, outline);
  const join = lineJoiner(paragraphs.flatMap((paragraph) => paragraph.lines));
  const regions = all.filter((region) => region.kind === "table" || !region.isTitle || region.level);

  const blocks = regions.map((region): Block => {
    const { page, ocr, links } = region;
    const place = { page, ...(ocr && { ocr }), ...(links.length > 0 && { links }) };
    if (region.kind === "table") return { type: "table", text: "", ...place };
    const text = region.lines.reduce(join, "");
    if (region.level) return { type: "heading", level: region.level, text: text.replace(/\s+/g, " "), ...place };
    return { type: "text", text, ...place };
  });

  for (const [index, region] of regions.entries()) {
    const block = blocks[index] as Block;
    if (region.kind === "table") {
      lendHeadings(region, regions[index - 1]);
      block.text = gridText(region.lines);
      takeCaption(block, blocks[index - 1], blocks[index + 1]);
      continue;
    }
    const start = blocks[unfinishedBefore(index, regions, blocks)];
    if (!start) continue;
    // Text is cited by its page, so only the rest of the sentence goes back to an earlier one.
    const end = start.page === block.page ? null : block.text.match(SENTENCE_END);
    const cut = end ? (end.index ?? 0) + end[0].length : block.text.length;
    start.text = join(start.text, block.text.slice(0, cut));
    block.text = block.text.slice(cut).trim();
    if (block.text) continue;
    if (block.links) start.links = [...(start.links ?? []), ...block.links];
    blocks[index] = start;
  }
  return [...new Set(blocks)];
}

function lendHeadings(table: TableRegion, before: Region | undefined): void {
  if (before?.kind !== "table" || before.page !== table.page - 1) return;
  table.lines.unshift(...headingsFor(table.lines, before.lines));
}

/** The sentence that leads in to a table often gives its units. */
function takeCaption(table: Block, before: Block | undefined, after: Block | undefined): void {
  const isCaption = (block: Block | undefined): block is Block =>
    block?.type === "text" && block.page === table.page && CAPTION.test(block.text) && !block.text.startsWith("F");
  const named = [before, after].find(isCaption);
  if (named) {
    table.caption = named.text;
    named.text = "";
  } else if (before?.type === "text" && before.page === table.page && /(:|\)\.?)$/.test(before.text)) {
    const sentences = before.text.split(/(?<=\p{Ll}{2}[.!?]) (?=\p{Lu})/u);
    table.caption = sentences.pop();
    before.text = sentences.join(" ");
  }
}

/** The index of the paragraph whose last sentence this one finishes, or -1. */
function unfinishedBefore(index: number, regions: Region[], blocks: Block[]): number {
  const paragraph = regions[index] as Paragraph;
  const text = blocks[index]?.text ?? "";
  if (paragraph.level || paragraph.isInMargin || !/^[\p{L}\d($“"]/u.test(text) || CAPTION.test(text)) return -1;
  const isLowerCase = /^[\p{Ll}\p{Lo}]/u.test(text);
  for (let at = index - 1; at >= Math.max(0, index - MOST_INTERRUPTIONS); at--) {
    const [region, earlier] = [regions[at] as Region, blocks[at]?.text ?? ""];
    if (region.page < paragraph.page - 1) break;
    if (region.kind === "table") {
      if (isLowerCase) continue;
      break;
    }
    const isOtherType = Math.abs(region.size - paragraph.size) > 0.07 * paragraph.size;
    if (region.isInMargin || !earlier || CAPTION.test(earlier) || (isOtherType && !region.level)) continue;
    const isFinished =
      region.level || (/[.!?:。]["”’)]?\d{0,2}$/.test(earlier.slice(-4)) && !/\d\.\d+$/.test(earlier.slice(-5)));
    // A page that was printed from the web can end on a short line, in the middle of a sentence.
    const isCutOff = region.isFull
      ? isLowerCase || (paragraph.opensColumn && region.lines.length > 1)
      : paragraph.opensColumn &&
        /^\p{Ll}+(-\p{L}+)*[,.;]? /u.test(text) &&
        !/^\w\. /.test(text) &&
        earlier.split(" ", FEWEST_WORDS).length === FEWEST_WORDS;
    return !isFinished && isCutOff ? at : -1;
  }
  return -1;
}
