// Choices that every format makes in the same way.
import type { Report, Section, Sentence } from "./types.ts";

export const SINGLE_SOURCE_SIGN = "†";

export function hasSingleSource({ blocks }: Section): boolean {
  return blocks.some(({ sentences }) => sentences.some(({ singleSource }) => singleSource));
}

/** Markers go before a closing full stop. An extract keeps its punctuation, so that it stays word for word. */
export function splitAtStop(text: string, { extracts }: Report): { words: string; stop: string } {
  const stop = !extracts && /[^.]\.$|。$/.test(text) ? text.slice(-1) : "";
  return { words: text.slice(0, text.length - stop.length), stop };
}

/** A table's row is cited in its last cell. */
export function renderRow<Cell>(
  row: Sentence,
  plain: (text: string) => Cell,
  cite: (row: Sentence, text?: string) => Cell,
): Cell[] {
  const cells = row.cells ?? [row.text];
  return [...cells.slice(0, -1).map(plain), cite(row, cells.at(-1))];
}

/** What goes between this sentence and the next. */
export function spaceAfter(text: string): string {
  return /[。！？]$/.test(text) ? "" : " ";
}

/** Extracts were chosen by their words alone, so nothing is known about what they leave out. */
export function showsGaps({ gaps, extracts }: Report): boolean {
  return gaps.length > 0 || !extracts;
}
