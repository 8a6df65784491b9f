// Text of a given length, made the same way for every system.

import { createHash } from "node:crypto";
import { nth } from "../shared.ts";

/** A number from 0 to 1 that depends only on its arguments. */
export function draw(...seeds: (string | number)[]): number {
  return createHash("md5").update(seeds.join(" ")).digest().readUInt32BE() / 2 ** 32;
}

export function shuffled<Item>(items: Item[], ...seeds: (string | number)[]): Item[] {
  const drawn = items.map((item, index) => ({ item, place: draw(...seeds, index) }));
  return drawn.sort((a, b) => a.place - b.place).map(({ item }) => item);
}

export const wordsIn = (text: string): string[] => text.match(/\b[a-z]{2,}\b/gi) ?? [];

const FILLER = "as far as the published accounts and the people who are quoted in them have described it ";

/** The text, lengthened to so many characters. */
export function padded(text: string, length: number): string {
  return `${text} ${FILLER.repeat(1 + length / FILLER.length)}`.slice(0, Math.max(length, text.length)).trim();
}

export interface Material {
  text: string;
  /** What follows a sentence that rests on it. */
  citation: string;
}

const SENTENCE_WORDS = 22;
const OPENING = ["Reports", "say"];
const PARAGRAPH_SENTENCES = 4;

/**
 * Paragraphs of `words` words in all. No sentence is a source's own, since Conductor would pass a quotation
 * without asking the model. With `perParagraph`, only a paragraph's last sentence carries a citation.
 */
export function prose(materials: Material[], words: number, { perParagraph = false } = {}): string[] {
  const count = Math.max(1, Math.round(words / SENTENCE_WORDS));
  const borrowed = Math.round(words / count) - OPENING.length;
  const stocks = materials.map(({ text, citation }) => ({ citation, stock: wordsIn(text), used: 0 }));
  const paragraphs: string[][] = [];
  for (let number = 0; number < count; number++) {
    const paragraph = Math.floor(number / PARAGRAPH_SENTENCES);
    const from = nth(stocks, (perParagraph ? paragraph : number) % stocks.length);
    const taken = Array.from({ length: borrowed }, () => from.stock[from.used++ % from.stock.length]);
    const isLast = (number + 1) % PARAGRAPH_SENTENCES === 0 || number === count - 1;
    paragraphs[paragraph] ??= [];
    paragraphs[paragraph].push(`${[...OPENING, ...taken].join(" ")}${perParagraph && !isLast ? "" : from.citation}.`);
  }
  return paragraphs.map((sentences) => sentences.join(" "));
}
