import { addToGroup } from "../../../lists.ts";
import { wordSet } from "../../../text.ts";
import type { HtmlBlock } from "./blocks.ts";
import { type Element, type Tree, totalsOf } from "./tree.ts";

const TAGS = wordSet("nav aside footer header form menu figcaption address");
const ROLES = wordSet("navigation banner complementary contentinfo dialog alertdialog search menu menubar toolbar");

/** Words in a class or an id that mark what surrounds an article. */
const NAMES = wordSet(`
  nav navbar navigation navheader navfooter sphinxsidebar navbox menu breadcrumb breadcrumbs pagination pager toolbar masthead footer sidebar rail aside
  toc skip noprint
  ad ads adv advert advertisement advertising adsense dfp sponsor sponsored promo promotion banner outbrain taboola cta
  share shares sharing sharedaddy addthis social follow like likes rating print
  related relatedposts recommended recommendations recirc recirculation trending popular teaser readmore prev next
  newsletter subscribe subscription signup login register paywall donate donation
  cookie cookies consent gdpr modal popup overlay tooltip disclaimer copyright
  byline author bio meta metadata date timestamp dateline published tags categories
  caption credit credits gallery slideshow carousel widget btn button`);
const DISCUSSION = wordSet("comment comments commentlist disqus respond replies kommentare comentarios commentaires");

/** A quoted post is part of the article, whatever the wrapper is called. */
const QUOTED = wordSet("embed tweet");
const NEVER_LABELLED = wordSet("html body main td th tr code pre");
/** Their ids are made from their own words. */
const ANCHORS = wordSet("h1 h2 h3 h4 h5 h6 section dt a span");

/** Classes that describe a post's subject or a page's state, whatever words they hold. */
const DESCRIPTIVE = /(?<!\S)(?:(?:tag|category|format|has|is|no|with|not)[-_]|[^\s[:]*[[:])\S*/g;
const WORDS = /[A-Z]+[a-z]*|[a-z]+/g;
const FOR_SCREEN_READERS = /\b(sr-only|visually-?hidden|screen-reader)/i;

/** Marks beside the text that are no part of it. A page's own citation markers would be taken for a report's. */
const MARKS = /\b(headerlink|hash-link|editsection|linenos|katex-html|MathJax_Preview)\b/;

export function isMark({ tag, attributes: { class: classes } }: Element): boolean {
  if (!classes) return false;
  return MARKS.test(classes) || (tag === "sup" && /\breference\b/.test(classes));
}

const NAVIGATION = wordSet("navigation banner contentinfo search menubar dialog alertdialog");
const NAVIGATION_NAMES = /\b(navheader|navfooter|cookies?|consent)\b/i;

/** What says outright that it leads around the site, or belongs to every page of it. */
export function isNavigation({ tag, attributes, parent }: Element): boolean {
  if (tag === "nav" || (tag === "footer" && parent?.tag === "body") || NAVIGATION.has(attributes.role ?? ""))
    return true;
  return tag === "div" && NAVIGATION_NAMES.test(attributes.class ?? "");
}

export const isContents = (element: Element): boolean => namesOf(element).some((name) => /^(toc|contents)/.test(name));

type Label = "discussion" | "furniture" | "content";
export type LabelOf = (element: Element) => Label;

/** Labels elements as they are asked about, since most lie inside furniture and never are. */
export function labeller(tree: Tree, blocks: HtmlBlock[]): LabelOf {
  const labels = new Array<Label | undefined>(tree.elements.length);
  for (const { index } of teasersIn(tree, blocks)) labels[index] = "furniture";
  return (element) => (labels[element.index] ??= labelOf(element));
}

function namesOf({ tag, attributes: { class: classes = "", id = "", itemprop = "" } }: Element): string[] {
  if (!classes && !id && !itemprop) return [];
  const isAnchor = id && (ANCHORS.has(tag) || /\b(section|mw-headline)\b/.test(classes)) && !/^comments?$/.test(id);
  const names = `${classes} ${isAnchor ? "" : id} ${itemprop}`.replace(DESCRIPTIVE, "");
  return names.match(WORDS)?.map((word) => word.toLowerCase()) ?? [];
}

/** What an element's markup says that it is. This is only a hint: a page's main column may be named "sidebar-left". */
function labelOf(element: Element): Label {
  const { tag, attributes } = element;
  if (NEVER_LABELLED.has(tag)) return "content";
  const names = namesOf(element);
  if (tag !== "span" && names.some((name) => DISCUSSION.has(name))) return "discussion";
  if (names.includes("footnote")) return "content";
  if (TAGS.has(tag) || ROLES.has(attributes.role ?? "")) return "furniture";
  if (FOR_SCREEN_READERS.test(attributes.class ?? "")) return "furniture";
  return names.some((name) => NAMES.has(name)) && !names.some((name) => QUOTED.has(name)) ? "furniture" : "content";
}

const TEASER = { fewest: 3, longest: 700, shortestLink: 20, cutOff: /(…|\.\.\.)\W{0,3}([\p{L} ]{4,20}\W{0,3})?$/u };

/** Previews of other pages, whatever their markup says: a run of siblings, each a link and a text that is cut off. */
function teasersIn(tree: Tree, blocks: HtmlBlock[]): Element[] {
  const length = totalsOf(tree, blocks, ({ text }) => text.length);
  const links = totalsOf(tree, blocks, (block) => Number(block.opensWithLink && block.linked >= TEASER.shortestLink));
  const cutOff = totalsOf(tree, blocks, ({ text }) => Number(text.length > 60 && TEASER.cutOff.test(text.slice(-30))));
  const families = new Map<Element | undefined, Element[]>();
  for (const element of tree.elements) {
    const isPreview = links(element) > 0 && (cutOff(element) > 0 || element.tag === "article");
    if (isPreview && length(element) <= TEASER.longest) addToGroup(families, element.parent, element);
  }
  return [...families.values()].filter((siblings) => siblings.length >= TEASER.fewest).flat();
}
