import { addToGroup } from "../../../lists.ts";
import { wordSet } from "../../../text.ts";
import type { HtmlBlock } from "./blocks.ts";
import { type Element, lineageOf } from "./tree.ts";

const TAGS = wordSet("nav aside footer header form menu figcaption address");
const ROLES = wordSet("navigation banner complementary contentinfo dialog alertdialog search menu menubar toolbar");

/** Words in a class or an id that mark what surrounds an article. */
const NAMES = wordSet(`
  nav navbar navigation navbox menu breadcrumb breadcrumbs pagination pager toolbar masthead footer sidebar rail aside
  toc skip editsection headerlink noprint
  ad ads adv advert advertisement advertising adsense dfp sponsor sponsored promo promotion banner outbrain taboola cta
  share shares sharing sharedaddy addthis social follow like likes rating print
  related relatedposts recommended recommendations recirc recirculation trending popular teaser readmore prev next
  newsletter subscribe subscription signup login register paywall donate donation
  cookie cookies consent gdpr modal popup overlay tooltip disclaimer copyright
  byline author bio meta metadata date timestamp dateline published tags categories
  caption credit credits gallery slideshow carousel widget btn button`);
const DISCUSSION = wordSet("comment comments commentlist disqus respond replies kommentare comentarios commentaires");

/** Classes that describe a post's subject or a page's state, whatever words they hold. */
const DESCRIPTIVE = /^(tag|category|format|has|is|no|with|not)[-_]|[[:]/;
const FOR_SCREEN_READERS = /\b(sr-only|visually-?hidden|screen-reader)/i;

function namesOf({ tag, attributes }: Element): string[] {
  // The ids of headings and sections are made from their own words.
  const isAnchor = /^(h\d|section|dt|a|span)$/.test(tag) || /\b(section|mw-headline)\b/.test(attributes.class ?? "");
  const id = isAnchor && !/^comments?$/.test(attributes.id ?? "") ? "" : (attributes.id ?? "");
  return `${attributes.class ?? ""} ${id} ${attributes.itemprop ?? ""}`
    .split(/\s+/)
    .filter((name) => name && !DESCRIPTIVE.test(name))
    .flatMap((name) => name.split(/[^a-zA-Z]+|(?<=[a-z])(?=[A-Z])/))
    .map((word) => word.toLowerCase());
}

/** What an element's markup says that it is. This is only a hint: a page's main column may be named "sidebar-left". */
export function labelOf(element: Element): "discussion" | "furniture" | undefined {
  const { tag, attributes } = element;
  if (/^(html|body|main|td|th|tr|code|pre)$/.test(tag)) return undefined;
  const names = namesOf(element);
  if (tag !== "span" && names.some((name) => DISCUSSION.has(name))) return "discussion";
  if (TAGS.has(tag) || ROLES.has(attributes.role ?? "")) return "furniture";
  if (FOR_SCREEN_READERS.test(attributes.class ?? "")) return "furniture";
  // A page's own citation markers would be taken for a report's.
  if (tag === "sup" && names.includes("reference")) return "furniture";
  // A quoted post is part of the article, whatever the wrapper is called.
  if (names.includes("embed") || names.includes("tweet") || names.includes("footnote")) return undefined;
  return names.some((name) => NAMES.has(name)) ? "furniture" : undefined;
}

const TEASER = { fewest: 3, longest: 700, shortestLink: 20, cutOff: /(…|\.\.\.)\W{0,3}([\p{L} ]{4,20}\W{0,3})?$/u };

/** Previews of other pages, whatever their markup says: a run of siblings, each a link and a text that is cut off. */
export function teasersIn(blocks: HtmlBlock[]): Element[] {
  const contents = new Map<Element, { length: number; hasLink: boolean; isCutOff: boolean }>();
  for (const block of blocks) {
    for (const element of lineageOf(block.element)) {
      const { length = 0, hasLink = false, isCutOff = false } = contents.get(element) ?? {};
      contents.set(element, {
        length: length + block.text.length,
        hasLink: hasLink || (block.opensWithLink === true && block.linked >= TEASER.shortestLink),
        isCutOff: isCutOff || (block.text.length > 60 && TEASER.cutOff.test(block.text.slice(-30))),
      });
    }
  }
  const families = new Map<Element | undefined, Element[]>();
  for (const [element, { length, hasLink, isCutOff }] of contents) {
    if (length > TEASER.longest || !hasLink || !(isCutOff || element.tag === "article")) continue;
    addToGroup(families, element.parent, element);
  }
  return [...families.values()].filter((siblings) => siblings.length >= TEASER.fewest).flat();
}
