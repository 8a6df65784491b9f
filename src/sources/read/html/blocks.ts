import { oneLine, wordSet } from "../../../text.ts";
import type { Block, Link } from "../../types.ts";
import { mathMlText, needsCaret } from "../equations.ts";
import { rowsText, tableOf } from "../grid.ts";
import { gridOf, headerRowsIn, holdsData, rowsOf } from "./table.ts";
import { childrenOf, type Element, lineageOf } from "./tree.ts";
import { isInline, isUnseen, rawText } from "./visible.ts";

export interface HtmlBlock extends Block {
  /** The innermost block element around the text. */
  element: Element;
  /** How many of its characters are inside links. */
  linked: number;
  opensWithLink: boolean;
}

const HEADINGS = wordSet("h1 h2 h3 h4 h5 h6");
/** White space other than a single space, which most text has none of. */
const LOOSE_SPACE = /[^\S ]\s*| \s+/g;
const LONGEST_HEADING = 300;
const LONGEST_LISTED = 60;
const TERM_LEVEL = 7;
const BOX = /(?:^| )(?:admonition|callout|note|tip|caution|warning|important)(?: |$)/;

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

type Skip = (element: Element) => boolean;

/** A walk so far. It is passed along because V8 would compile closures over it again after each full collection. */
interface Walk {
  skip: Skip;
  blocks: HtmlBlock[];
  text: string;
  /** Kept apart, since looking at the end of a text that is being joined copies all of it. */
  lastCharacter: string;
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

/** A rule or a row parts one entry of a reference from the next. It ends a passage, and no section. */
const BELOW_ANY_HEADING = 1000;

const skipNothing: Skip = () => false;

/** The visible text under an element, as paragraphs, headings, list items and tables. */
export function blocksOf(root: Element, skip = skipNothing): HtmlBlock[] {
  const walk: Walk = {
    skip,
    blocks: [],
    text: "",
    lastCharacter: "",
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
  const rows = element.tag === "table" && rowsOf(element);
  if (element.tag === "pre") {
    const text = rawText(element).replace(/\r\n?/g, "\n");
    if (text.trim()) add(walk, { type: "code", text, element, linked: 0, opensWithLink: false }, walk.anchorDue);
  } else if (rows && holdsData(element, rows)) {
    const table = tableBlock(element, rows, walk.skip);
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
    // Sphinx may leave a term's definition empty, and give it in the paragraphs that follow.
    if (element.tag === "dl" && walk.blocks.at(-1)?.type !== "heading") walk.closesDue = termLevel(element);
    if (element.tag === "hr" || (element.tag === "tr" && !isListItem(element))) walk.closesDue ??= BELOW_ANY_HEADING;
  }
}

/** DocBook sets a list of words as a table of one column. */
const isListItem = (row: Element): boolean =>
  childrenOf(row, "td").length === 1 && rawText(row).trim().length < LONGEST_LISTED;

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
  } else if (node.tag === "input" && node.attributes.type === "checkbox" && "disabled" in node.attributes) {
    addWords(walk, "checked" in node.attributes ? "☒ " : "☐ ", false);
  } else if (node.tag === "script" && node.attributes.type?.startsWith("math/tex")) {
    addWords(walk, node.children.join(""), false);
  } else if (isUnseen(node) || walk.skip(node)) {
    if (!isInline(node)) walk.spaceDue = true;
  } else if (node.tag === "br") {
    if (++walk.breaksDue > 1) flush(walk, owner);
  } else if (node.tag === "math" || node.tag.endsWith(":math")) {
    addWords(walk, node.attributes.alttext || mathMlText(node), false);
  } else if (isInline(node)) {
    visitInline(walk, node, owner, inLink);
  } else if (HEADINGS.has(owner.tag) && /^(div|button)$/.test(node.tag) && rawText(node).length < LONGEST_HEADING) {
    walk.spaceDue = true;
    visitInline(walk, node, owner, inLink);
  } else {
    flush(walk, owner);
    visitBlock(walk, node, inLink);
  }
}

function visitInline(walk: Walk, element: Element, owner: Element, inLink: boolean): void {
  const { tag, attributes } = element;
  const before = walk.spaceDue || walk.breaksDue > 0 ? " " : walk.lastCharacter;
  if (tag === "sup" && walk.text && needsCaret(before, rawText(element))) walk.text += "^";
  if (tag === "sub" && walk.text && /^\d\d/.test(before + rawText(element))) walk.text += "_";
  // A style sheet usually sets a site's own elements apart.
  if (tag.includes("-") && /[\p{L}\d]/u.test(before)) walk.spaceDue = true;
  const isLink = tag === "a" && leadsAway(element, owner);
  walk.anchorDue ||= attributes.id || (tag === "a" ? attributes.name : undefined);
  if (isLink && attributes.href) walk.links.push({ text: oneLine(rawText(element)), url: attributes.href });
  for (const child of element.children) visit(walk, child, owner, inLink || isLink);
}

/** Spaces and line breaks are held back until words follow, so a block needs no tidying afterwards. */
function addWords(walk: Walk, raw: string, inLink: boolean): void {
  const trimmed = raw.trim();
  if (trimmed) {
    const words = trimmed.replace(LOOSE_SPACE, " ");
    if (!walk.text) walk.opensWithLink = inLink;
    else if (walk.breaksDue > 0) walk.text += "\n";
    else if (walk.spaceDue || raw[0] !== trimmed[0]) walk.text += " ";
    walk.breaksDue = 0;
    walk.anchor ??= walk.anchorDue;
    walk.anchorDue = undefined;
    walk.text += words;
    walk.lastCharacter = words.slice(-1);
    if (inLink) walk.linked += words.length;
  }
  if (raw) walk.spaceDue = raw.at(-1) !== trimmed.at(-1);
}

function flush(walk: Walk, element: Element): void {
  const { text, links, linked, opensWithLink, anchor } = walk;
  if (!text) return;
  const block: HtmlBlock = { type: "text", text: walk.bullet + text, links, element, linked, opensWithLink };
  const level = levelOf(block, anchor);
  if (level) Object.assign(block, { type: "heading", level, text: oneLine(text).replace(/ ?¶$/, "") });
  const previous = walk.blocks.at(-1);
  const isSecondSpelling =
    level && element.tag === "dt" && !anchor && previous?.level === level && previous.element.parent === element.parent;
  if (isSecondSpelling && previous.text.length < LONGEST_HEADING) {
    previous.text += `, ${block.text}`;
    previous.links = previous.links?.concat(links);
  } else {
    add(walk, block, anchor);
  }
  walk.bullet = "";
  walk.text = "";
  walk.linked = 0;
  walk.links = [];
  walk.anchor = undefined;
}

/** A manual's terms are headings too, so that a setting or a function is a place. A list of contents has links for terms. */
function levelOf(block: HtmlBlock, anchor: string | undefined): number | undefined {
  const { element, text } = block;
  if (HEADINGS.has(element.tag)) {
    return text.length < LONGEST_HEADING && !isBox(element.parent) ? Number(element.tag[1]) : undefined;
  }
  return element.tag === "dt" && text.length < 1000 && (anchor || !block.opensWithLink)
    ? termLevel(element)
    : undefined;
}

/** The label of a boxed note is no heading: the section around the box goes on after it. */
function isBox(element: Element | undefined): boolean {
  return element?.tag === "aside" || BOX.test(`${element?.attributes.class} ${element?.attributes.role}`);
}

/** Manuals link each heading to itself. */
function leadsAway({ attributes: { href } }: Element, owner: Element): boolean {
  return href !== undefined && !(/^#./.test(href) && /^(h\d|dt)$/.test(owner.tag));
}

function tableBlock(element: Element, rows: Element[][], skip: Skip): HtmlBlock {
  const links: Link[] = [];
  let linked = 0;
  function textOf(cell: Element): string {
    const blocks = blocksOf(cell, skip);
    for (const block of blocks) {
      for (const link of block.links ?? []) links.push(link);
      linked += block.linked;
    }
    return blocks.map((block) => block.text).join(" ");
  }
  const { caption: titles, header, body } = tableOf(gridOf(rows, textOf), headerRowsIn(rows));
  const caption = [...childrenOf(element, "caption").map(textOf), ...titles].join(" ");
  const text = header.length > 0 ? rowsText(header, body) : "";
  return { type: "table", text, caption, links, element, linked, opensWithLink: false };
}
