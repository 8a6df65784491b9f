import { oneLine } from "../../../text.ts";
import { dateOf } from "../content.ts";
import { type Element, textIn } from "./tree.ts";

const DATE_FIELDS = [
  "citation_publication_date",
  "citation_date",
  "article:published_time",
  "datepublished",
  "dc.date.issued",
  "dcterms.issued",
  "dc.date",
  "pubdate",
  "date",
];

export interface Metadata {
  title?: string;
  date?: string;
  description?: string;
  /** The heading on the page that shows the title. */
  headline?: Element;
}

export function metadataOf(elements: Element[]): Metadata {
  const tagged = (tag: string): Element[] => elements.filter((element) => element.tag === tag);
  const fields = new Map<string, string>();
  for (const { attributes } of elements) {
    const name = (attributes.property ?? attributes.name ?? attributes.itemprop)?.toLowerCase();
    const value = attributes.content ?? attributes.datetime;
    if (name && value?.trim() && !fields.has(name)) fields.set(name, oneLine(value));
  }

  const titleTag = tagged("title").find((element) => element.parent?.tag !== "svg");
  const declared = [fields.get("citation_title"), fields.get("og:title"), titleTag && textIn(titleTag)];
  const titles = declared.filter((title): title is string => Boolean(title));
  // A declared title often adds the site's name to the headline.
  const shown = [...tagged("h1"), ...tagged("h2")].slice(0, 50).find((heading) => {
    const text = comparable(textIn(heading));
    return titles.map(comparable).some((title) => title.includes(text) && text.length > 0.4 * title.length);
  });
  const headline = shown ?? tagged("h1").find(textIn);

  const structured = tagged("script")
    .filter((script) => script.attributes.type === "application/ld+json")
    .map((script) => textIn(script).match(/"datePublished" ?: ?"([^"]{4,40})"/)?.[1]);
  const times = tagged("time").map((time) => time.attributes.datetime);
  const dates = [...DATE_FIELDS.map((name) => fields.get(name)), ...structured, times.length <= 2 ? times[0] : ""];
  return {
    title: shown ? textIn(shown).replace(/ ?[¶#]$/, "") : (titles[0] ?? (headline && textIn(headline))),
    date: dates.map(dateOf).find(Boolean),
    description: fields.get("og:description") ?? fields.get("description"),
    headline,
  };
}

/** Letters and digits only, so that quotes, dashes and case do not hide a match. */
export const comparable = (text: string): string => text.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, "");
