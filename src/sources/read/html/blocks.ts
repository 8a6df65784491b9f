import { oneLine, wordSet } from "../../../text.ts";
import { tableText } from "../../tables.ts";
import type { Block, Link } from "../../types.ts";
import { type Element, lineageOf } from "./tree.ts";

export interface HtmlBlock extends Block {
  /** The innermost block element around the text. */
  element: Element;
  /** How many of its characters are inside links. */
  linked: number;
  opensWithLink: boolean;
}

const INLINE = wordSet(`a abbr acronym b bdi bdo big cite code data del dfn em font i img ins kbd label mark nobr q ruby
  s samp small span strike strong sub sup time tt u var wbr picture source math`);
const UNSEEN = wordSet(`script style title template noscript svg canvas iframe object embed video audio map select
  textarea button input datalist rt rp dialog`);
const HEADINGS = wordSet("h1 h2 h3 h4 h5 h6");
/** White space other than a single space, which most text has none of. */
const LOOSE_SPACE = /[^\S ]\s*| \s+/g;
/** Repeating merged cells multiplies a page's text, so it stops at sizes that no real table has. */
const MERGED = { span: 50, columns: 100, characters: 300 };

const TERM_LEVEL = 7;

/** A block without what only the search for the article needs. */
export function documentBlock({ type, text, level, closes, caption, anchor, links }: HtmlBlock): Block {
  const block: Block = { type, text };
  if (level) block.level = level;
  if (closes) block.closes = closes;
  if (caption) block.caption = caption;
  if (anchor) block.anchor = anchor;
  if (links?.length) block.links = links;
  return block;
}

export const isLinks = ({ text, linked }: HtmlBlock): boolean => linked > 0.7 * text.length;

export const isInline = ({ tag }: Element): boolean => INLINE.has(tag);

type Skip = (element: Element) => boolean;

function isUnseen({ tag, attributes }: Element): boolean {
  if (UNSEEN.has(tag)) return true;
  const { hidden, style } = attributes;
  if (hidden === undefined && !(style && /display:\s*none|visibility:\s*hidden/i.test(style))) return false;
  // Pages hide their whole body until a script has run, and React streams content into hidden elements.
  return tag !== "body" && tag !== "html" && !attributes.id?.startsWith("S:");
}

/** A walk so far. It is passed along because V8 would compile closures over it again after each full collection. */
interface Walk {
  skip: Skip;
  blocks: HtmlBlock[];
  text: string;
  linked: number;
  opensWithLink: boolean;
  spaceDue: boolean;
  breaksDue: number;
  bullet: string;
  links: Link[];
  anchor: string | undefined;
  /** An id that was passed, and leads to the next words. */
  anchorDue: string | undefined;
  closesDue: number | undefined;
}

const skipNothing: Skip = () => false;

/** The visible text under an element, as paragraphs, headings, list items and tables. */
export function blocksOf(root: Element, skip = skipNothing): HtmlBlock[] {
  const walk: Walk = {
    skip,
    blocks: [],
    text: "",
    linked: 0,
    opensWithLink: false,
    spaceDue: false,
    breaksDue: 0,
    bullet: "",
    links: [],
    anchor: undefined,
    anchorDue: undefined,
    closesDue: undefined,
  };
  visitBlock(walk, root, false);
  return walk.blocks;
}

function visitBlock(walk: Walk, element: Element, inLink: boolean): void {
  walk.anchorDue = element.attributes.id || walk.anchorDue;
  if (element.tag === "pre") {
    const text = rawText(element).replace(/\r\n?/g, "\n");
    if (text.trim()) add(walk, { type: "code", text, element, linked: 0, opensWithLink: false }, walk.anchorDue);
  } else if (element.tag === "table" && holdsData(element)) {
    const table = tableBlock(element, walk.skip);
    if (table.text) add(walk, table, walk.anchorDue);
  } else {
    let number = Number(element.attributes.start ?? 1) || 0;
    for (const child of element.children) {
      if (typeof child !== "string" && child.tag === "li") {
        flush(walk, element);
        number = Number(child.attributes.value) || number;
        walk.bullet = element.tag === "ol" ? `${number++}. ` : "- ";
      }
      visit(walk, child, element, inLink);
    }
    flush(walk, element);
    if (element.tag === "li" || element.tag === "ul" || element.tag === "ol") walk.bullet = "";
    if (element.tag === "dl") walk.closesDue = termLevel(element);
  }
}

function add(walk: Walk, block: HtmlBlock, anchor: string | undefined): void {
  block.anchor = anchor;
  if (walk.closesDue && (block.level ?? Infinity) > walk.closesDue) block.closes = walk.closesDue;
  walk.blocks.push(block);
  if (anchor === walk.anchorDue) walk.anchorDue = undefined;
  walk.closesDue = undefined;
}

const termLevel = (element: Element): number =>
  TERM_LEVEL + lineageOf(element).filter(({ tag }) => tag === "dd").length;

function visit(walk: Walk, node: Element | string, owner: Element, inLink: boolean): void {
  if (typeof node === "string") {
    addWords(walk, node, inLink);
  } else if (isUnseen(node) || walk.skip(node)) {
    if (!isInline(node)) walk.spaceDue = true;
  } else if (node.tag === "br") {
    walk.breaksDue++;
  } else if (node.tag === "math" && node.attributes.alttext) {
    addWords(walk, node.attributes.alttext, false);
  } else if (isInline(node)) {
    if (node.tag === "sup" && isExponent(walk, node)) walk.text += "^";
    const isLink = inLink || (node.tag === "a" && leadsAway(node, owner));
    const { id, name, href } = node.attributes;
    walk.anchorDue ||= id || (node.tag === "a" ? name : undefined);
    if (href && isLink) walk.links.push({ text: oneLine(rawText(node)), url: href });
    for (const child of node.children) visit(walk, child, owner, isLink);
  } else {
    flush(walk, owner);
    visitBlock(walk, node, inLink);
  }
}

/** Spaces and line breaks are held back until words follow, so a block needs no tidying afterwards. */
function addWords(walk: Walk, raw: string, inLink: boolean): void {
  const trimmed = raw.trim();
  if (trimmed) {
    const words = trimmed.replace(LOOSE_SPACE, " ");
    if (!walk.text) walk.opensWithLink = inLink;
    else if (walk.breaksDue > 0) walk.text += "\n".repeat(Math.min(2, walk.breaksDue));
    else if (walk.spaceDue || raw[0] !== trimmed[0]) walk.text += " ";
    walk.breaksDue = 0;
    walk.anchor ??= walk.anchorDue;
    walk.anchorDue = undefined;
    walk.text += words;
    if (inLink) walk.linked += words.length;
  }
  if (raw) walk.spaceDue = raw.at(-1) !== trimmed.at(-1);
}

function flush(walk: Walk, element: Element): void {
  const { text, links, linked, opensWithLink } = walk;
  if (!text) return;
  let { anchor } = walk;
  for (const paragraph of text.split("\n\n")) {
    const block: HtmlBlock = {
      type: "text",
      text: walk.bullet + paragraph,
      links: paragraph === text ? links : links.filter((link) => paragraph.includes(link.text)),
      element,
      linked: linked * (paragraph.length / text.length),
      opensWithLink,
    };
    const level = levelOf(block, anchor);
    if (level) Object.assign(block, { type: "heading", level, text: oneLine(paragraph).replace(/ ?¶$/, "") });
    const previous = walk.blocks.at(-1);
    // Two spellings of one option are one term.
    if (level && element.tag === "dt" && !anchor && previous?.level === level) previous.text += `, ${block.text}`;
    else add(walk, block, anchor);
    anchor = undefined;
    walk.bullet = "";
  }
  walk.text = "";
  walk.linked = 0;
  walk.links = [];
  walk.anchor = undefined;
}

/** A manual's terms are headings too, so that a setting or a function is a place. A list of contents has links for terms. */
function levelOf(block: HtmlBlock, anchor: string | undefined): number | undefined {
  const { element, text } = block;
  if (HEADINGS.has(element.tag)) return text.length < 300 ? Number(element.tag[1]) : undefined;
  return element.tag === "dt" && text.length < 1000 && (anchor || !isLinks(block)) ? termLevel(element) : undefined;
}

/** 10<sup>6</sup> is not 106. */
function isExponent({ text, spaceDue }: Walk, raised: Element): boolean {
  return !spaceDue && /^[-−]?\d/.test(rawText(raised)) && /\d/.test(text.slice(-1));
}

/** Manuals link each heading to itself. */
function leadsAway({ attributes: { href } }: Element, owner: Element): boolean {
  return href !== undefined && !(/^#./.test(href) && /^(h\d|dt)$/.test(owner.tag));
}

function rawText(node: Element | string): string {
  if (typeof node === "string") return node;
  if (isUnseen(node)) return "";
  return node.children.map(rawText).join("") + (node.tag === "br" || node.tag === "div" ? "\n" : "");
}

function childrenOf(element: Element, ...tags: string[]): Element[] {
  return element.children.filter((child): child is Element => typeof child !== "string" && tags.includes(child.tag));
}

function rowsOf(table: Element): Element[][] {
  return childrenOf(table, "tr", "thead", "tbody", "tfoot")
    .flatMap((part) => (part.tag === "tr" ? part : childrenOf(part, "tr")))
    .filter((row) => !isUnseen(row))
    .map((row) => childrenOf(row, "td", "th"));
}

/** Older pages use a table to lay out the whole page. Its cells hold articles and other tables, not values. */
function holdsData(table: Element): boolean {
  const rows = rowsOf(table);
  if (table.attributes.role === "presentation" || rows.length < 2 || rows.every((row) => row.length < 2)) return false;
  const holdsLayout = (element: Element): boolean =>
    element.children.some(
      (child) => typeof child !== "string" && (/^(table|h1|h2)$/.test(child.tag) || holdsLayout(child)),
    );
  const hasHeader = rows[0]?.every((cell) => cell.tag === "th");
  return rows.flat().every((cell) => !holdsLayout(cell) && (hasHeader || oneLine(rawText(cell)).length < 1000));
}

/** A merged cell is repeated in every row and column that it covers, so each value stays under its header. */
function tableBlock(table: Element, skip: Skip): HtmlBlock {
  const rows = rowsOf(table);
  const grid: string[][] = rows.map(() => []);
  const span = (value: string | undefined): number => Math.max(1, Math.min(MERGED.span, Number(value) || 1));
  const links: Link[] = [];
  let linked = 0;
  for (const [top, cells] of rows.entries()) {
    let left = 0;
    for (const cell of cells) {
      while (grid[top]?.[left] !== undefined) left++;
      const blocks = blocksOf(cell, skip);
      const text = blocks.map((block) => block.text).join(" ");
      for (const block of blocks) links.push(...(block.links ?? []));
      linked += blocks.reduce((sum, block) => sum + block.linked, 0);
      const { colspan, rowspan } = left < MERGED.columns ? cell.attributes : { colspan: "1", rowspan: "1" };
      const width = cells.length === 1 && left === 0 ? 1 : span(colspan);
      for (const [down, row] of grid.slice(top, top + span(rowspan)).entries()) {
        for (let across = 0; across < width; across++) {
          row[left + across] = down + across === 0 || text.length <= MERGED.characters ? text : "";
        }
      }
    }
  }
  const text = tableText(grid.map((row) => Array.from(row, (cell) => cell ?? "")));
  const captions = childrenOf(table, "caption").flatMap((caption) => blocksOf(caption, skip));
  const caption = captions.map((block) => block.text).join(" ");
  return { type: "table", text, caption, links, element: table, linked, opensWithLink: false };
}
