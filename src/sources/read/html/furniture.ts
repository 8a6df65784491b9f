import { type Element, wordSet } from "./tree.ts";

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
  // A quoted post is part of the article, whatever the wrapper is called.
  if (names.includes("embed") || names.includes("tweet") || names.includes("footnote")) return undefined;
  return names.some((name) => NAMES.has(name)) ? "furniture" : undefined;
}
