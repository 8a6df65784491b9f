import { stripVTControlCharacters } from "node:util";
import type { Page } from "../types.ts";

/** What a reader finds in a file. */
export interface Content {
  title?: string;
  date?: string;
  pages: Page[];
  scannedPages?: number[];
}

export interface Block {
  text: string;
  heading?: boolean;
}

/** Control characters could drive a terminal; the invisible ones break word matching. */
const UNWANTED = /[^\P{Cc}\n\t]|[\u00ad\u200b\ufeff\u202a-\u202e\u2066-\u2069]/gu;

export function cleanText(text: string): string {
  return stripVTControlCharacters(text).replace(UNWANTED, "").replaceAll("\u00a0", " ").normalize("NFC");
}

export function pageOf(blocks: Block[]): Page {
  const cleaned = blocks
    .map((block) => ({ ...block, text: cleanText(block.text).trim() }))
    .filter((block) => block.text);
  const headings = cleaned.filter((block) => block.heading).map((block) => block.text);
  return { text: cleaned.map((block) => block.text).join("\n\n"), ...(headings.length > 0 && { headings }) };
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
