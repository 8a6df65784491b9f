import { sum } from "../../../lists.ts";
import { wordSet } from "../../../text.ts";
import { blocksOf, type HtmlBlock, isLinks } from "./blocks.ts";
import { isMark, type LabelOf, labeller } from "./furniture.ts";
import { descriptionFinder, type Metadata } from "./metadata.ts";
import { type Element, isWithin, lineageOf, type Tree, totalsOf } from "./tree.ts";
import { standfirstOf, trimArticle } from "./trim.ts";
import { isInline } from "./visible.ts";
import { wholePage } from "./whole.ts";

/** How much of a block's worth counts for the element around it, the next one out, and so on. */
const REACH = [1, 0.6, 0.3, 0.15];
const DISCOUNTS = { content: 1, furniture: 0.35, discussion: 0.05 };
/** These are parts of a text, and never the element that holds it. */
const TEXT_TAGS = wordSet("p li ul ol dl dd dt pre blockquote table");

/** A page with fewer links is a document, not part of a site. */
const FEWEST_SITE_LINKS = 8;
/** So many headings that can be linked to make a reference page. */
const FEWEST_SECTIONS = 4;
const LONGEST_QUESTION = 1000;
/** Text from further out must outweigh its clutter, and add this share to what is already there. */
const WORTHWHILE_GAIN = 0.2;

/** Roughly how many characters of prose a block holds. Links and short labels count for nothing. */
function worthOf(block: HtmlBlock): number {
  if (block.type === "heading" || isLinks(block)) return 0;
  const denseCharacters = block.text.match(/[\u3040-\u9fff\uac00-\ud7af]/g)?.length ?? 0;
  return Math.max(0, block.text.length + 1.5 * denseCharacters - block.linked - 25);
}

/**
 * The page's own text, without what the site puts around it. Only a dated article is cut down to its prose: this finds
 * the element where prose is densest, widens it while that brings in more prose than clutter, and drops the clutter
 * that is left inside. Any other page is kept whole.
 */
export function articleOf(tree: Tree, metadata: Metadata): HtmlBlock[] {
  const all = blocksOf(tree.root, isMark);
  const labelOf = labeller(tree, all);
  const isOnSite = all.filter(isLinks).length >= FEWEST_SITE_LINKS;
  const core = metadata.isArticle && isOnSite && densestElement(all, labelOf, metadata);
  if (!core) return wholePage(tree, all, labelOf);

  const worth = totalsOf(tree, all, worthOf);
  const holdsMostOfCore = (element: Element): boolean => worth(element) > 0.6 * worth(core) && isWithin(element, core);
  const isClutter = (element: Element): boolean =>
    isMark(element) || (labelOf(element) !== "content" && !isWithin(core, element) && !holdsMostOfCore(element));

  const uncluttered = blocksOf(tree.root, isClutter);
  const body = widen(core, tree, uncluttered);
  if (isReference(all.filter(({ element }) => isWithin(element, body)))) return wholePage(tree, all, labelOf);
  // Text that stands directly in an inline element was counted to the block around it.
  const blocks = isInline(body)
    ? blocksOf(body, isClutter)
    : uncluttered.filter(({ element }) => isWithin(element, body));
  const article = trimArticle(blocks, metadata);
  const opened = [...standfirstOf(all, article, metadata), ...article];
  const asks = [metadata.title ?? "", ...opened.map(({ text }) => text)].some((text) => /[?？](?!\w)/.test(text));
  return asks && isThread(opened, all, labelOf) ? wholePage(tree, all, labelOf) : opened;
}

/** A short question that has replies is a thread, whatever the site calls it. */
function isThread(article: HtmlBlock[], page: HtmlBlock[], labelOf: LabelOf): boolean {
  const asked = sum(article.map(worthOf));
  if (asked > LONGEST_QUESTION) return false;
  const replies = page.filter(({ element }) => lineageOf(element).some((outer) => labelOf(outer) === "discussion"));
  return replies.length > 1 && sum(replies.map(worthOf)) > asked / 2;
}

function isReference(blocks: HtmlBlock[]): boolean {
  const sections = blocks.filter(({ type, anchor }) => type === "heading" && anchor);
  return sections.length >= FEWEST_SECTIONS || blocks.some(({ type }) => type === "code");
}

function densestElement(blocks: HtmlBlock[], labelOf: LabelOf, metadata: Metadata): Element | undefined {
  const { headline } = metadata;
  const aroundHeadline = new Set(headline ? lineageOf(headline) : []);
  const headlineAt = blocks.findIndex((block) => block.element === headline);
  const findDescription = descriptionFinder(metadata, 31, 50);
  const discount = (lowest: number, element: Element): number =>
    aroundHeadline.has(element) ? lowest : Math.min(lowest, DISCOUNTS[labelOf(element)]);
  const scores = new Map<Element, number>();
  let proseSinceHeadline = 0;
  for (const [index, block] of blocks.entries()) {
    let worth = worthOf(block);
    if (worth === 0) continue;
    const lineage = lineageOf(block.element);
    worth *= lineage.reduce(discount, 1);
    if (index > headlineAt) proseSinceHeadline += worth;
    // An article starts soon after its headline, and often with the words that describe the page.
    worth *= index < headlineAt ? 0.5 : 0.5 + 0.5 / (1 + proseSinceHeadline / 3000);
    if (findDescription(block.text.slice(0, 300)) >= 0) worth *= 2;
    if (lineage.some((element) => element.attributes.itemprop === "articleBody")) worth *= 2;
    const containers = lineage.filter(({ tag }) => !TEXT_TAGS.has(tag));
    for (const [level, share] of REACH.entries()) {
      const container = containers[level];
      if (container) scores.set(container, (scores.get(container) ?? 0) + worth * share);
    }
  }
  return [...scores].sort((a, b) => b[1] - a[1])[0]?.[0];
}

/** Articles are often split among sections, or by advertisements. */
function widen(core: Element, tree: Tree, blocks: HtmlBlock[]): Element {
  const worth = totalsOf(tree, blocks, worthOf);
  const noise = totalsOf(tree, blocks, (block) => (isLinks(block) ? block.text.length + 20 : worthOf(block) ? 0 : 10));
  let body = core;
  let inner = core;
  for (const wider of lineageOf(core)) {
    const gain = worth(wider) - worth(body);
    const cost = noise(wider) - noise(body);
    const parts = wider.children.filter((child) => isLike(child, inner) && worth(child) > 0);
    if (gain - 2 * cost > (parts.length > 1 ? 0 : WORTHWHILE_GAIN * worth(body))) body = wider;
    inner = wider;
    if (wider.tag === "main" || (wider.tag === "article" && worth(wider) > 1000)) break;
  }
  return body;
}

/** Siblings with the same markup are parts of one text, however unequal their lengths. */
function isLike(node: Element | string, part: Element): node is Element {
  if (typeof node === "string" || node.tag !== part.tag || node.tag === "article") return false;
  return node.attributes.class === part.attributes.class && (node.tag === "section" || Boolean(part.attributes.class));
}
