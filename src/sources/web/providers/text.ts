import { z } from "zod";
import { parseTree, textIn } from "../../read/html/tree.ts";

/** A field that a provider may leave out, or send as null. */
export const text = z.string().nullish();

export function isoDay(date: string | null | undefined): string | undefined {
  const written = /^\d{4}-\d\d-\d\d/.exec(date ?? "")?.[0];
  const time = Date.parse(written ?? date ?? "");
  return Number.isNaN(time) ? undefined : new Date(time).toISOString().slice(0, 10);
}

/** White space and control characters, other than the single spaces that need no replacing. */
const GAP = /(?! [^\s\p{Cc}])[\s\p{Cc}]+/gu;

export function cleanLine(line: string | null | undefined): string {
  return (line ?? "").replace(GAP, " ").trim();
}

export async function parseMarkup(markup: string, type: "text/html" | "text/xml"): Promise<ParentNode> {
  const { DOMParser } = await import("linkedom");
  return new DOMParser().parseFromString(markup, type) as unknown as ParentNode;
}

/** A snippet without its highlighting tags and entities. */
export function withoutTags(html: string | null | undefined): string {
  return cleanLine(textIn(parseTree(html ?? "").root));
}

export function textAt(parent: ParentNode, selector: string): string {
  return cleanLine(parent.querySelector(selector)?.textContent);
}
