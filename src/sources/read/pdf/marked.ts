// A cited page as a picture, with the quoted words marked.
import { maskCredentials } from "../../../credentials/mask.ts";
import { UnreadableError } from "../errors.ts";
import type { CitedPassage } from "../job.ts";
import { imageOf } from "../ocr/picture.ts";
import { blocksOf } from "./blocks.ts";
import type { Word } from "./lines.ts";
import { readPage } from "./page.ts";
import { placeOnPage, render, withPage, withPdf } from "./pdfium.ts";
import { columnsOfPage, regionsOf } from "./regions.ts";
import { turned } from "./words.ts";

const DOTS_PER_INCH = 144;
const HIGHLIGHTER = "#ffe45c";
/** In letters: the shortest stretch that is taken for the same text. */
const SHORTEST_MATCH = 12;
/** The rest of a passage can be lent by another page, as a table's headings or the end of a sentence are. */
const LEAST_FOUND = 0.4;

/** A PNG. The page must still hold the passage, or the picture would show what the run never read. */
export function markedPage(bytes: Uint8Array, { page: number, text, quoted }: CitedPassage): Promise<Uint8Array> {
  const changed = new UnreadableError("broken", "the file has changed since it was cited");
  return withPdf(bytes, async (pdf) => {
    if (number > pdf.pages) throw changed;
    return withPage(pdf, number, async (page) => {
      const { words, sheet, locate } = await readPage(pdf, page, { read: 0, failed: 0 });
      const blocks = blocksOf([regionsOf(words, { ...sheet, page: number })], []);
      const shown = blocks.flatMap((block) => [block.caption ?? [], block.text].flat()).join("\n\n");
      if (text.includes("[masked") || maskCredentials(shown) !== shown) {
        throw new UnreadableError("credentials", "it holds a credential, which a picture cannot mask");
      }
      const inOrder = columnsOfPage(words).flatMap((lines) => lines.flatMap((line) => line.words));
      const letters = align(text, inOrder);
      if (letters.filter(({ word }) => word).length < LEAST_FOUND * letters.length) throw changed;
      const isQuoted = (offset: number): boolean => quoted.some(([start, end]) => offset >= start && offset < end);
      const marked = new Set(letters.flatMap(({ offset, word }) => (word && isQuoted(offset) ? word : [])));

      const bitmap = render(pdf, page, DOTS_PER_INCH);
      const shapes = [...marked].map((word) => {
        const points = cornersOf(word).map(([along, down]) => {
          const [x, y] = locate ? locate(along, down) : placeOnPage(page, ...turned(along, down, word.angle));
          return `${x * bitmap.width},${y * bitmap.height}`;
        });
        return `<polygon points="${points.join(" ")}"/>`;
      });
      const marks = `<svg width="${bitmap.width}" height="${bitmap.height}" fill="${HIGHLIGHTER}">${shapes.join("")}</svg>`;
      return imageOf(bitmap)
        .composite([{ input: Buffer.from(marks), blend: "multiply" }])
        .png()
        .toBuffer();
    });
  });
}

/** Wide enough to meet the next word's mark. */
function cornersOf({ left, right, baseline, size }: Word): [along: number, down: number][] {
  const [start, end, top, bottom] = [left - size / 4, right + size / 4, baseline - 0.9 * size, baseline + 0.3 * size];
  return [
    [start, top],
    [end, top],
    [end, bottom],
    [start, bottom],
  ];
}

/** Letters and digits alone are compared, since reading changes spaces, hyphens and leaders. */
const lettersOf = (text: string) => [...text.normalize("NFC").matchAll(/[\p{L}\p{N}]/gu)];

/** Each letter of the passage, with the word of the page that it came from. The longest match places a repeated figure. */
function align(passage: string, words: Word[]): { offset: number; word?: Word }[] {
  const page = words.flatMap((word) => lettersOf(word.text).map(([letter]) => ({ letter, word })));
  const letters = lettersOf(passage);
  const owners: (Word | undefined)[] = [];
  let cursor = 0;
  while (owners.length < letters.length) {
    let best = { start: 0, length: 0 };
    for (let step = 0; step < page.length; step++) {
      const start = (cursor + step) % page.length;
      let length = 0;
      while (page[start + length] && page[start + length]?.letter === letters[owners.length + length]?.[0]) length++;
      if (length > best.length) best = { start, length };
    }
    if (best.length < Math.min(SHORTEST_MATCH, letters.length)) owners.push(undefined);
    else {
      cursor = best.start + best.length;
      owners.push(...page.slice(best.start, cursor).map(({ word }) => word));
    }
  }
  return letters.map(({ index }, at) => ({ offset: index, word: owners[at] }));
}
