import { stripVTControlCharacters } from "node:util";
import type { Block } from "../types.ts";

/** What a reader finds in a file. Its links are as written, and may be relative. */
export interface Content {
  title?: string;
  date?: string;
  blocks: Block[];
  /** What a page's relative links start from, when that is not its own address. */
  base?: string;
  encoding?: string;
  scannedPages?: number[];
}

/** Control characters could drive a terminal, the invisible ones break word matching, and XML forbids the last two. */
const UNWANTED = /[^\P{Cc}\n\t]|[\u00ad\u200b\ufeff\u202a-\u202e\u2060-\u2064\u2066-\u2069\ufffe\uffff]/gu;
const BEYOND_PLAIN_ASCII = /[^\n\t -~]/;

export function cleanText(text: string): string {
  if (!BEYOND_PLAIN_ASCII.test(text)) return text;
  return stripVTControlCharacters(text).replace(UNWANTED, "").replaceAll("\u00a0", " ").normalize("NFC");
}

/** Cleans each block's text, and drops those that have none. */
export function cleanBlocks(blocks: Block[]): Block[] {
  const cleaned: Block[] = [];
  for (const block of blocks) {
    const raw = cleanText(block.text);
    const text = block.type === "code" || block.type === "table" ? raw.trimEnd().replace(/^\s*\n/, "") : raw.trim();
    if (!text) continue;
    const { caption, ...rest } = block;
    cleaned.push(caption ? { ...rest, text, caption: cleanText(caption) } : { ...rest, text });
  }
  return cleaned;
}

/** A heading among the first blocks, which serves as a title. */
export function openingHeading(blocks: Block[]): string | undefined {
  return blocks.slice(0, 3).find((block) => block.type === "heading")?.text;
}

/** A date as `YYYY`, `YYYY-MM` or `YYYY-MM-DD`. One that could be read two ways, such as 01/02/2024, is left out. */
export function dateOf(written: string | undefined): string | undefined {
  const text = written?.trim().slice(0, 60) ?? "";
  if (/^(1[5-9]|20)\d\d(-(0[1-9]|1[0-2]))?$/.test(text)) return text;
  const numeric = text.match(/^(?:D:)?((?:1[5-9]|20)\d\d)[-/.]?(0[1-9]|1[0-2])[-/.]?(0[1-9]|[12]\d|3[01])/);
  if (numeric) return numeric.slice(1).join("-");
  const spelled = text.match(/(?:\d\d? [A-Z][a-z]{2,8}\.?|[A-Z][a-z]{2,8}\.? \d\d?),? \d{4}/)?.[0];
  const time =
    spelled && /Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec/.test(spelled) && Date.parse(`${spelled} UTC`);
  return time ? new Date(time).toISOString().slice(0, 10) : undefined;
}
