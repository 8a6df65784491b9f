import { addToGroup } from "../../../lists.ts";
import { oneLine, wordSet } from "../../../text.ts";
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
const NOT_LETTERS = /[^\p{L}\p{N}]+/gu;
const TELLING_TAGS = wordSet("title h1 h2 script time");
const THREAD = /DiscussionForumPosting|QAPage/;
const MANUAL_OR_FORUM =
  /docusaurus|mkdocs|sphinx|docutils|docbook|asciidoc|vitepress|starlight|gitbook|mediawiki|discourse|vbulletin|phpbb/i;
const FORUM_NAME = /\b(forums?|discuss|viewtopic|showthread|threads|mailing list)\b/i;

export interface Metadata {
  title?: string;
  date?: string;
  description?: string;
  /** The heading on the page that shows the title. */
  headline?: Element;
  /** It is published as news or a post, and is no thread or page of a manual. */
  isArticle: boolean;
}

export function metadataOf(elements: Element[]): Metadata {
  const byTag = new Map<string, Element[]>();
  const tagged = (tag: string): Element[] => byTag.get(tag) ?? [];
  const fields = new Map<string, string>();
  const itemTypes: string[] = [];
  for (const element of elements) {
    const { tag, attributes } = element;
    if (TELLING_TAGS.has(tag)) addToGroup(byTag, tag, element);
    if (attributes.itemtype) itemTypes.push(attributes.itemtype);
    const value = attributes.content ?? attributes.datetime;
    const name = value?.trim() && (attributes.property ?? attributes.name ?? attributes.itemprop)?.toLowerCase();
    if (value && name && !fields.has(name)) fields.set(name, value);
  }
  const field = (name: string): string | undefined => (fields.has(name) ? oneLine(fields.get(name) ?? "") : undefined);

  const [titleTag] = tagged("title");
  const declared = [field("citation_title"), field("og:title"), titleTag && textIn(titleTag)];
  const titles = declared.filter((title): title is string => Boolean(title));
  const comparableTitles = titles.map(comparable);
  // A declared title often adds the site's name to the headline.
  const shown = [...tagged("h1"), ...tagged("h2")].slice(0, 50).find((heading) => {
    const text = comparable(textIn(heading));
    return comparableTitles.some((title) => title.includes(text) && text.length > 0.4 * title.length);
  });
  // The site's name may be a heading too, and the longer one. If another opens the title, the title keeps both.
  const opening = shown && comparableTitles[0]?.split(comparable(textIn(shown)))[0];
  const isOpeningShown = opening && tagged("h1").some((heading) => comparable(textIn(heading)) === opening);
  const headline = shown ?? tagged("h1").find(textIn);

  const linkedData = tagged("script")
    .filter((script) => script.attributes.type === "application/ld+json")
    .map((script) => script.children.join(""));
  const structured = linkedData.map((json) => json.match(/"datePublished"\s*:\s*"([^"]{4,40})"/)?.[1]);
  const times = tagged("time").map((time) => time.attributes.datetime);
  const dates = [...DATE_FIELDS.map(field), ...structured, times.length <= 2 ? times[0] : ""];
  const types = [...linkedData, ...itemTypes];
  const isPublished =
    dates.some(Boolean) || field("og:type") === "article" || types.some((type) => /Article|BlogPosting/.test(type));
  // An article's own title and the end of its address may well speak of a forum.
  const site = `${field("og:site_name")} ${field("og:url")?.replace(/[^/]*-[^/]*\/?$/, "")}`;
  const isThread = types.some((type) => THREAD.test(type)) || FORUM_NAME.test(site);
  return {
    isArticle: isPublished && !isThread && !MANUAL_OR_FORUM.test(field("generator") ?? ""),
    title:
      shown && !isOpeningShown ? textIn(shown).replace(/ ?[¶#]$/, "") : (titles[0] ?? (headline && textIn(headline))),
    date: dates.map(dateOf).find(Boolean),
    description: field("og:description") ?? field("description"),
    headline,
  };
}

/**
 * Finds the first `length` letters of the page's description in a text. Gives how many letters come before them, or -1,
 * which it always does if the description has fewer than `fewest`.
 */
export function descriptionFinder({ description = "" }: Metadata, fewest: number, length: number) {
  const opening = comparable(description).slice(0, length);
  // Looking for one word is much quicker than comparing, and rules out nearly every text.
  const words = description.slice(0, length).toLowerCase().split(NOT_LETTERS);
  const longestWord = words.reduce((longest, word) => (word.length > longest.length ? word : longest));
  return (text: string): number =>
    opening.length >= fewest && text.toLowerCase().includes(longestWord) ? comparable(text).indexOf(opening) : -1;
}

/** Letters and digits only, so that quotes, dashes and case do not hide a match. */
export const comparable = (text: string): string => text.toLowerCase().replace(NOT_LETTERS, "");
