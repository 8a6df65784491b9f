import { blocksOf, type HtmlBlock, isLinks } from "./blocks.ts";
import { labelOf, teasersIn } from "./furniture.ts";
import { comparable, type Metadata } from "./metadata.ts";
import { type Element, lineageOf, type Tree } from "./tree.ts";
import { standfirstOf, trimArticle } from "./trim.ts";

/** How much of a block's worth counts for the element around it, the next one out, and so on. */
const REACH = [1, 0.6, 0.3, 0.15];
const DISCOUNTS = { furniture: 0.35, discussion: 0.05 };

const FEWEST_SITE_LINKS = 8;
/** Text from further out must outweigh its clutter, and add this share to what is already there. */
const WORTHWHILE_GAIN = 0.2;

type Totals = Map<Element, number>;

const add = (totals: Totals, element: Element, amount: number): Totals =>
  totals.set(element, (totals.get(element) ?? 0) + amount);

/** Roughly how many characters of prose a block holds. Links and short labels count for nothing. */
function worthOf(block: HtmlBlock): number {
  if (block.heading || isLinks(block)) return 0;
  const denseCharacters = block.text.match(/[\u3040-\u9fff\uac00-\ud7af]/g)?.length ?? 0;
  return Math.max(0, block.text.length + 1.5 * denseCharacters - block.linked - 25);
}

/**
 * The page's own text, without what the site puts around it. Finds the element where prose is densest, widens it while
 * that brings in more prose than clutter, and drops the clutter that is left inside.
 */
export function articleOf(tree: Tree, metadata: Metadata): HtmlBlock[] {
  const all = blocksOf(tree.root);
  const labels = new Map(tree.elements.map((element) => [element, labelOf(element)]));
  for (const teaser of teasersIn(all)) labels.set(teaser, "furniture");
  const core = densestElement(all, labels, metadata);
  if (!core) return all;

  const around = new Set(lineageOf(core));
  const worth = totalsOf(tree, all, worthOf);
  const holdsMostOfCore = (element: Element): boolean =>
    (worth.get(element) ?? 0) > 0.6 * (worth.get(core) ?? 0) && lineageOf(element).includes(core);
  const isClutter = (element: Element): boolean =>
    labels.get(element) !== undefined && !around.has(element) && !holdsMostOfCore(element);

  if (all.filter(isLinks).length < FEWEST_SITE_LINKS) return plainPage(core, isClutter);
  const body = widen(core, tree, blocksOf(tree.root, isClutter));
  const article = trimArticle(blocksOf(body, isClutter), metadata);
  return [...standfirstOf(all, article, metadata), ...article];
}

/** A page with no menus is a document, not part of a site: every part of it is there to be read. */
function plainPage(core: Element, isClutter: (element: Element) => boolean): HtmlBlock[] {
  const lineage = lineageOf(core);
  const body = lineage.find(({ tag }) => tag === "main") ?? lineage.at(-1) ?? core;
  return blocksOf(body, (element) => isClutter(element) && !/^(figcaption|address)$/.test(element.tag));
}

function totalsOf({ elements }: Tree, blocks: HtmlBlock[], measure: (block: HtmlBlock) => number): Totals {
  const totals: Totals = new Map();
  for (const block of blocks) add(totals, block.element, measure(block));
  for (const element of elements.toReversed()) {
    if (element.parent) add(totals, element.parent, totals.get(element) ?? 0);
  }
  return totals;
}

function densestElement(
  blocks: HtmlBlock[],
  labels: Map<Element, ReturnType<typeof labelOf>>,
  { headline, description }: Metadata,
): Element | undefined {
  const aroundHeadline = new Set(headline ? lineageOf(headline) : []);
  const headlineAt = blocks.findIndex((block) => block.element === headline);
  const opening = comparable(description ?? "").slice(0, 50);
  const scores: Totals = new Map();
  let proseSinceHeadline = 0;
  for (const [index, block] of blocks.entries()) {
    let worth = worthOf(block);
    if (worth === 0) continue;
    const lineage = lineageOf(block.element);
    const discounts = lineage.map((element) => {
      const label = labels.get(element);
      return label && !aroundHeadline.has(element) ? DISCOUNTS[label] : 1;
    });
    worth *= Math.min(...discounts);
    if (index > headlineAt) proseSinceHeadline += worth;
    // An article starts soon after its headline, and often with the words that describe the page.
    worth *= index < headlineAt ? 0.5 : 0.5 + 0.5 / (1 + proseSinceHeadline / 3000);
    if (opening.length > 30 && comparable(block.text.slice(0, 300)).includes(opening)) worth *= 2;
    if (lineage.some((element) => element.attributes.itemprop === "articleBody")) worth *= 2;
    const containers = lineage.filter((element) => !/^(p|li|ul|ol|dl|dd|dt|pre|blockquote|table)$/.test(element.tag));
    for (const [level, share] of REACH.entries()) {
      const container = containers[level];
      if (container) add(scores, container, worth * share);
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
    const gain = (worth.get(wider) ?? 0) - (worth.get(body) ?? 0);
    const cost = (noise.get(wider) ?? 0) - (noise.get(body) ?? 0);
    const parts = wider.children.filter((child) => isLike(child, inner) && (worth.get(child) ?? 0) > 0);
    if (gain - 2 * cost > (parts.length > 1 ? 0 : WORTHWHILE_GAIN * (worth.get(body) ?? 0))) body = wider;
    inner = wider;
    if (wider.tag === "main" || (wider.tag === "article" && (worth.get(wider) ?? 0) > 1000)) break;
  }
  return body;
}

/** Siblings with the same markup are parts of one text, however unequal their lengths. */
function isLike(node: Element | string, part: Element): node is Element {
  if (typeof node === "string" || node.tag !== part.tag || node.tag === "article") return false;
  return node.attributes.class === part.attributes.class && (node.tag === "section" || Boolean(part.attributes.class));
}
