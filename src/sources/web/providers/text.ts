import { termsOf } from "../../terms.ts";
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
  const words = [
    ...new Set(
      clamp(query, 250)
        .toLowerCase()
        .match(/[\p{L}\p{M}\p{N}]+/gu),
    ),
  ];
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

export function isoDay(date: string | null | undefined): string | undefined {
  const written = /^\d{4}-\d\d-\d\d/.exec(date ?? "")?.[0];
  const time = Date.parse(written ?? date ?? "");
  return Number.isNaN(time) ? undefined : new Date(time).toISOString().slice(0, 10);
}

export function cleanLine(text: string | null | undefined): string {
  return (text ?? "").replace(/[\s\p{Cc}]+/gu, " ").trim();
}

export async function parseMarkup(markup: string, type: "text/html" | "text/xml"): Promise<ParentNode> {
  const { DOMParser } = await import("linkedom");
  return new DOMParser().parseFromString(markup, type) as unknown as ParentNode;
}

/** A snippet without its highlighting tags and entities. */
export async function withoutTags(html: string | null | undefined): Promise<string> {
  const fragment = await parseMarkup(`<div>${html ?? ""}</div>`, "text/html");
  return textAt(fragment, "div");
}

export function textAt(parent: ParentNode, selector: string): string {
  return cleanLine(parent.querySelector(selector)?.textContent);
}
