// A report as a flat list of paragraphs, list items and rows, with its links marked in the text.
import { cleanText } from "../../../sources/read/content.ts";
import { type Element, parseTree, textIn } from "../../../sources/read/html/tree.ts";
import { hasWords, wordSet } from "../../../text.ts";

export interface TextBlock {
  /** A link is `LINK_START`, its words, `LINK_END`, then `[@n]` for `links[n]`. */
  text: string;
  type: "heading" | "paragraph" | "item" | "row" | "quote" | "code";
  /** Of a heading. */
  level?: number;
  /** Its number in an ordered list. */
  number?: number;
  /** The first row of its table. */
  header?: string;
  /** The ids by which a link can lead here. */
  ids: string[];
}

export interface FlatReport {
  blocks: TextBlock[];
  links: string[];
}

/**
 * Characters for private use. `CODE_BRACKET` stands for the bracket in code such as `rows[1]`, which cites nothing, and
 * `CELL` for the border between two cells.
 */
export const [LINK_START, LINK_END, CODE_BRACKET, CELL] = ["\ue000", "\ue001", "\ue002", "\ue003"];

export const PRIVATE = /[\ue000-\ue003]/g;
const AFTER_MARKER = /\][a-z]{0,30}(?:\ue001\[@\d+\])?(?: \([^()]{1,100}\))*$/;
const UNSEEN = wordSet("head title script style template noscript svg nav button select textarea iframe del s strike");
const BLOCKS = wordSet(`p div li ul ol dl dt dd blockquote section article aside main header footer figure figcaption
  details summary table caption tr hr pre h1 h2 h3 h4 h5 h6`);

export function outlineOfHtml(html: string): FlatReport {
  const outline: FlatReport = { blocks: [], links: [] };
  let open: TextBlock = { text: "", type: "paragraph", ids: [] };
  let tableHeader: string | undefined;
  let quoteDepth = 0;

  /** Ends the open block. One that has no text yet hands on its place, as a list item does to its paragraph. */
  function close(): void {
    const text = open.text.replace(/^\s*\ue003?/, "").trimEnd();
    if (!text.replaceAll(CELL, "").trim()) {
      open.text = "";
      return;
    }
    if (open.type !== "row") outline.blocks.push({ ...open, text });
    else if (tableHeader === undefined) tableHeader = text;
    else outline.blocks.push({ ...open, text, header: tableHeader });
    open = { text: "", type: "paragraph", ids: [] };
  }

  function walk(node: Element | string, number?: number): void {
    if (typeof node === "string") {
      const text = cleanText(node).replace(PRIVATE, "");
      // In a quotation, only a break that was meant ends a line.
      open.text += quoteDepth > 0 ? text.replaceAll("\n", " ") : text;
      return;
    }
    const { tag, attributes } = node;
    if (isUnseen(node)) return;
    // The page that Conductor's HTML names beside a marker is put in brackets, as in its Markdown.
    if (attributes.class === "place" && AFTER_MARKER.test(open.text.slice(-300))) {
      open.text += ` (${textIn(node).trim().replace(/[()]/g, "")})`;
      return;
    }
    const isBlock = BLOCKS.has(tag) && (open.type !== "row" || tag === "tr");
    if (isBlock) close();
    if (isBlock && (tag !== "p" || open.type !== "item")) {
      const type = quoteDepth > 0 && typeOf(tag) === "paragraph" ? "quote" : typeOf(tag);
      Object.assign(open, { type, number, level: type === "heading" ? Number(tag[1]) : undefined });
    }
    if (tag === "blockquote") quoteDepth++;
    if (tag === "table") tableHeader = undefined;
    // An id further in belongs to a marker, to which its note links back.
    if (!hasWords(open.text.slice(0, 200))) {
      open.ids.push(...[attributes.id, attributes.name].filter((id) => id !== undefined));
    }
    const [before, after] = marksAround(node, outline.links);
    open.text += before;
    let count = Number(attributes.start ?? 1);
    for (const child of tag === "code" || tag === "pre" ? [] : node.children) {
      const isNumbered = tag === "ol" && typeof child !== "string";
      if (isNumbered) count = Number(child.attributes.value ?? count);
      walk(child, isNumbered ? count++ : undefined);
    }
    open.text += after;
    if (tag === "blockquote") quoteDepth--;
    if (isBlock) close();
  }

  walk(parseTree(html).root);
  close();
  return outline;
}

/** A button is furniture, unless it is a marker that opens its evidence, as in Conductor's own HTML. */
function isUnseen(element: Element): boolean {
  const { tag, attributes } = element;
  if (tag === "button" && /^\[\d{1,4}\][a-z]*$/.test(textIn(element))) return false;
  const isHidden = "hidden" in attributes || "popover" in attributes || /display: ?none/.test(attributes.style ?? "");
  return UNSEEN.has(tag) || isHidden;
}

function typeOf(tag: string): TextBlock["type"] {
  if (/^h\d$/.test(tag)) return "heading";
  if (tag === "tr") return "row";
  if (tag === "pre") return "code";
  if (tag === "blockquote") return "quote";
  return tag === "li" ? "item" : "paragraph";
}

function marksAround(element: Element, links: string[]): [string, string] {
  const { tag, attributes, children } = element;
  if (tag === "a" && attributes.href) return [LINK_START, `${LINK_END}[@${links.push(attributes.href.trim()) - 1}]`];
  if (tag === "td" || tag === "th") return [CELL, ""];
  if (tag === "pre") return [textIn(element), ""];
  if (tag === "code") return [`\`${textIn(element).replaceAll("[", CODE_BRACKET)}\``, ""];
  if (tag === "br") return ["\n", ""];
  const isBareNumber = children.every((child) => typeof child === "string") && /^\d[\d, –-]*$/.test(textIn(element));
  if (tag === "sup" && isBareNumber) return ["[^^", "]"];
  return BLOCKS.has(tag) ? [" ", ""] : ["", ""];
}
