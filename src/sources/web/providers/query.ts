// Fits a query and a date range to what a provider takes.
import { termsOf, wordsOf } from "../../terms.ts";
import type { DateRange } from "../types.ts";

/** Cuts a query to a provider's limits, between words where the language has spaces. */
export function clamp(query: string, characters: number, words = Number.POSITIVE_INFINITY): string {
  const text = query.trim().split(/\s+/).slice(0, words).join(" ");
  if (text.length <= characters) return text;
  const lastSpace = text.lastIndexOf(" ", characters);
  return text.slice(0, lastSpace > characters / 2 ? lastSpace : characters).replace(/[\uD800-\uDBFF]$/, "");
}

/** On DuckDuckGo and SearXNG, `!word`, `:word` or `\word` would send the query elsewhere or change the search. */
export function withoutCommands(query: string): string {
  return query.replaceAll("!", " ").replace(/(^|\s)[:\\<]+/g, "$1");
}

/** The words that carry meaning, free of any query syntax, for indexes that match words and not questions. */
export function keywords(query: string): string[] {
  const words = [...new Set(wordsOf(clamp(query, 250).toLowerCase()))];
  const telling = words.filter((word) => termsOf(word).length > 0);
  return (telling.length > 0 ? telling : words).slice(0, 12);
}

/** For providers that know only "the past month" or "the past year": the shorter one that covers the range. */
export function recentPeriod({ from }: DateRange = {}): "month" | "year" | undefined {
  if (!from) return undefined;
  const days = (Date.now() - Date.parse(from)) / 86_400_000;
  if (days <= 28) return "month";
  return days <= 365 ? "year" : undefined;
}
