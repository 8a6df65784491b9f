// A report in any format as a flat list of paragraphs, list items and rows, with its links marked in the text.
import { pathToFileURL } from "node:url";
import { Marked } from "marked";
import { cleanText } from "../../../sources/read/content.ts";
import { docxToHtml, readDocument } from "../../../sources/read/document.ts";
import { UnreadableError } from "../../../sources/read/errors.ts";
import { formatOf } from "../../../sources/read/format.ts";
import { type Element, parseTree, textIn } from "../../../sources/read/html/tree.ts";
import { fileText, htmlText } from "../../../sources/read/parse.ts";
import { cellsIn, isTable } from "../../../sources/tables.ts";
import type { Document } from "../../../sources/types.ts";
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

export interface Outline {
  blocks: TextBlock[];
  links: string[];
}

/**
 * Characters for private use. `CODE_BRACKET` stands for the bracket in code such as `rows[1]`, which cites nothing, and
 * `CELL` for the border between two cells.
 */
export const [LINK_START, LINK_END, CODE_BRACKET, CELL] = ["\ue000", "\ue001", "\ue002", "\ue003"];

const PRIVATE = /[\ue000-\ue003]/g;
const AFTER_MARKER = /\][a-z]{0,30}(?:\ue001\[@\d+\])?(?: \([^()]{1,100}\))*$/;
const UNSEEN = wordSet("head title script style template noscript svg nav button select textarea iframe del s strike");
const BLOCKS = wordSet(`p div li ul ol dl dt dd blockquote section article aside main header footer figure figcaption
  details summary table caption tr hr pre h1 h2 h3 h4 h5 h6`);

export async function readOutline(bytes: Uint8Array, path: string): Promise<Outline> {
  const origin = { url: pathToFileURL(path).href };
  const format = formatOf(bytes, origin);
  if (format === "office" && /\.do[ct][xm]$/i.test(path)) return outlineOf(await docxToHtml(bytes));
  if (format === "html") return outlineOf(htmlText(bytes));
  if (format === "markdown" || format === "text") return outlineOf(markdownToHtml(fileText(bytes)));
  if (format === "pdf" || format === "office") return outlineOfDocument(await readDocument(bytes, origin));
  throw new UnreadableError("unsupported", "a report must be Markdown, HTML, DOCX or PDF");
}

/** The file's reader has already found its blocks, and the words that each link covers. */
function outlineOfDocument({ blocks }: Document): Outline {
  const links: string[] = [];
  const read = blocks.flatMap(({ type, level, text: words, links: own = [] }): TextBlock[] => {
    let [text, rest] = ["", words.replace(PRIVATE, "")];
    for (const link of own) {
      const at = link.text ? rest.indexOf(link.text) : -1;
      if (at < 0) continue;
      text += `${rest.slice(0, at)}${LINK_START}${link.text}${LINK_END}[@${links.push(link.url) - 1}]`;
      rest = rest.slice(at + link.text.length);
    }
    text += rest;
    if (type === "heading" || type === "code") return [{ type, level, text, ids: [] }];
    if (type === "table") {
      const cellsOf = (row: string): string[] => (isTable(words) ? cellsIn(row) : row.trim().split(/ {2,}/));
      const [header, ...rows] = text
        .split("\n")
        .filter(hasWords)
        .map((row) => cellsOf(row).join(CELL));
      return rows.map((row) => ({ type: "row", text: row, header, ids: [] }));
    }
    const [bullet, number] = /^\s*(?:[-•◦]|(\d{1,3})[.)])\s+/.exec(text) ?? [];
    if (!bullet) return [{ type: "paragraph", text, ids: [] }];
    return [{ type: "item", text: text.slice(bullet.length), number: number ? Number(number) : undefined, ids: [] }];
  });
  return { blocks: read, links };
}

function markdownToHtml(markdown: string): string {
  const prepared = markdown
    .trimStart()
    .replace(/^---[ \t]*\n\w[\s\S]{0,10000}?\n---[ \t]*\n/, "")
    // Markdown itself has no footnotes, and would read [1][2] as one link.
    .replace(/^ {0,3}\[(\^[^\s\]^]{1,40})\^?\]:/gm, "\n\\[$1\\] ")
    .replace(/(?<=\[\^?\d{1,4}\])(?=\[\^?\d{1,4}\])/g, " ");
  const marked = new Marked({
    renderer: {
      // The default would percent-encode the address, which is to be reported as it is spelled.
      link({ href, tokens }) {
        return `<a href="${href.replaceAll('"', "&quot;").replace(/&(?!\w+;)/g, "&amp;")}">${this.parser.parseInline(tokens)}</a>`;
      },
    },
  });
  return marked.parse(prepared, { async: false });
}

function outlineOf(html: string): Outline {
  const outline: Outline = { blocks: [], links: [] };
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
    if (isPlace(node) && AFTER_MARKER.test(open.text.slice(-300))) {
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

/** The page that Conductor's HTML and DOCX name beside a marker. It is put in brackets, as in its Markdown. */
function isPlace(element: Element): boolean {
  const { tag, attributes } = element;
  return attributes.class === "place" || ((tag === "a" || tag === "sup") && textIn(element).startsWith("\u00a0"));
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
