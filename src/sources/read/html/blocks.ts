import { oneLine, wordSet } from "../../../text.ts";
import { tableText } from "../../tables.ts";
import type { Block } from "../content.ts";
import type { Element } from "./tree.ts";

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
}

const skipNothing: Skip = () => false;

/** The visible text under an element, as paragraphs, headings, list items and tables. */
export function blocksOf(root: Element, skip = skipNothing): HtmlBlock[] {
  const walk = {
    skip,
    blocks: [],
    text: "",
    linked: 0,
    opensWithLink: false,
    spaceDue: false,
    breaksDue: 0,
    bullet: "",
  };
  visitBlock(walk, root, false);
  return walk.blocks;
}

function visitBlock(walk: Walk, element: Element, inLink: boolean): void {
  if (element.tag === "pre") {
    const code = rawText(element).replace(/\r\n?/g, "\n");
    if (code.trim()) walk.blocks.push({ text: code, heading: false, element, linked: 0, opensWithLink: false });
  } else if (element.tag === "table" && holdsData(element)) {
    for (const caption of childrenOf(element, "caption")) visitBlock(walk, caption, inLink);
    const table = tableBlock(element, walk.skip);
    if (table.text) walk.blocks.push(table);
  } else {
    if (element.tag === "li") walk.bullet = "- ";
    for (const child of element.children) visit(walk, child, element, inLink);
    flush(walk, element);
    if (element.tag === "li") walk.bullet = "";
  }
}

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
    walk.text += words;
    if (inLink) walk.linked += words.length;
  }
  if (raw) walk.spaceDue = raw.at(-1) !== trimmed.at(-1);
}

function flush(walk: Walk, element: Element): void {
  const { text, linked, opensWithLink } = walk;
  if (!text) return;
  for (const paragraph of text.split("\n\n")) {
    const heading = HEADINGS.has(element.tag) && paragraph.length < 300;
    walk.blocks.push({
      text: heading ? oneLine(paragraph) : walk.bullet + paragraph,
      heading,
      element,
      linked: linked * (paragraph.length / text.length),
      opensWithLink,
    });
    walk.bullet = "";
  }
  walk.text = "";
  walk.linked = 0;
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
  let linked = 0;
  for (const [top, cells] of rows.entries()) {
    let left = 0;
    for (const cell of cells) {
      while (grid[top]?.[left] !== undefined) left++;
      const blocks = blocksOf(cell, skip);
      const text = blocks.map((block) => block.text).join(" ");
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
  return { text, heading: false, element: table, linked, opensWithLink: false };
}
