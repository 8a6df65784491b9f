import { sourceId } from "../ids.ts";
import type { Document } from "../types.ts";
import { isInRange } from "./filters.ts";
import { hasRetractionNotice, kindOf } from "./kinds.ts";
import type { Hit, Opened, WebOptions } from "./types.ts";
import { isInDomains, isWebUrl } from "./urls.ts";

/** Adds what the search knew about a page to what the fetch found, and applies the date range. */
export function describeOpened(opened: Opened, page: string | Hit, options: WebOptions): Opened {
  const hit = typeof page === "string" ? undefined : page;
  const document = opened.ok ? opened.document : abstractOf(hit, options);
  if (!document) return opened;

  const { url, title } = document.source;
  // An index knows when a paper was published; a PDF only knows when it was made.
  const date = hit?.paper ? (hit.date ?? document.source.date) : (document.source.date ?? hit?.date);
  if (!isInRange(date, options.dateRange)) {
    return { ok: false, url, kind: "out-of-range", reason: `published ${date}, outside the date range` };
  }
  const retracted = hit?.paper?.retracted || [title, hit?.title ?? ""].some(hasRetractionNotice);
  const source = { ...document.source, date, kind: kindOf(url, hit?.paper), ...(retracted && { retracted }) };
  return { ok: true, document: { ...document, source } };
}

/** When a paper is out of reach, its abstract is still text that was read. It is cited as that, where it was read. */
function abstractOf(hit: Hit | undefined, { exclude }: WebOptions): Document | undefined {
  if (!hit?.paper?.abstract) return undefined;
  const { record: url, abstract: text } = hit.paper;
  if (!isWebUrl(url) || isInDomains(url, exclude)) return undefined;
  return { source: { id: sourceId(url), url, title: `${hit.title} (abstract)` }, blocks: [{ type: "text", text }] };
}
