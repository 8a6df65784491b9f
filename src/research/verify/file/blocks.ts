// A report in any format as a flat list of paragraphs, list items and rows, with its links marked in the text.
import { pathToFileURL } from "node:url";
import { Marked } from "marked";
import { cleanText } from "../../../sources/read/content.ts";
import { docxToHtml } from "../../../sources/read/document.ts";
import { UnreadableError } from "../../../sources/read/errors.ts";
import { formatOf } from "../../../sources/read/format.ts";
import { type Element, parseTree, textIn } from "../../../sources/read/html/tree.ts";
import { fileText, htmlText } from "../../../sources/read/parse.ts";
import { hasWords, wordSet } from "../../../text.ts";

export interface TextBlock {
  /** A link is `LINK_START`, its words, `LINK_END`, then `[@n]` for `links[n]`. */
  text: string;
  type: "heading" | "paragraph" | "item" | "row";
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

/** Characters for private use. `CODE_BRACKET` stands for the bracket in code such as `rows[1]`, which cites nothing. */
export const [LINK_START, LINK_END, CODE_BRACKET] = ["\ue000", "\ue001", "\ue002"];

const UNSEEN = wordSet("head title script style template noscript svg nav pre button select textarea iframe");
const BLOCKS = wordSet(`p div li ul ol dl dt dd blockquote section article aside main header footer figure figcaption
  details summary table caption tr hr h1 h2 h3 h4 h5 h6`);

export async function readOutline(bytes: Uint8Array, path: string): Promise<Outline> {
  const format = formatOf(bytes, { url: pathToFileURL(path).href });
  if (format === "pdf" || format === "csv") {
    throw new UnreadableError("unsupported", "a report must be Markdown, HTML or DOCX");
  }
  if (format === "office") return outlineOf(await docxToHtml(bytes));
  return outlineOf(format === "html" ? htmlText(bytes) : markdownToHtml(fileText(bytes)));
}

function markdownToHtml(markdown: string): string {
  const prepared = markdown
    .trimStart()
    .replace(/^---[ \t]*\n\w[\s\S]{0,10000}?\n---[ \t]*\n/, "")
    // Markdown itself has no footnotes, and would read [1][2] as one link.
    .replace(/^ {0,3}\[(\^[^\s\]]{1,40})\]:/gm, "\n\\[$1\\] ")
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

  /** Ends the open block. One that has no text yet hands on its place, as a list item does to its paragraph. */
  function close(): void {
    const text = open.text.replace(/^[\s|]+/, "").trimEnd();
    if (!text) return;
    if (open.type !== "row") outline.blocks.push({ ...open, text });
    else if (tableHeader === undefined) tableHeader = text;
    else outline.blocks.push({ ...open, text, header: tableHeader });
    open = { text: "", type: "paragraph", ids: [] };
  }

  function walk(node: Element | string, number?: number): void {
    if (typeof node === "string") {
      open.text += cleanText(node).replace(/[\ue000-\ue002]/g, "");
      return;
    }
    const { tag, attributes } = node;
    if (isUnseen(node)) return;
    const isBlock = BLOCKS.has(tag) && (open.type !== "row" || tag === "tr");
    if (isBlock) close();
    if (isBlock && (tag !== "p" || open.type !== "item")) Object.assign(open, { type: typeOf(tag), number });
    if (tag === "table") tableHeader = undefined;
    // An id further in belongs to a marker, to which its note links back.
    if (!hasWords(open.text.slice(0, 200))) {
      open.ids.push(...[attributes.id, attributes.name].filter((id) => id !== undefined));
    }
    const [before, after] = marksAround(node, outline.links);
    open.text += before;
    let count = Number(attributes.start ?? 1);
    for (const child of tag === "code" ? [] : node.children) {
      const isNumbered = tag === "ol" && typeof child !== "string";
      if (isNumbered) count = Number(child.attributes.value ?? count);
      walk(child, isNumbered ? count++ : undefined);
    }
    open.text += after;
    if (isBlock) close();
  }

  walk(parseTree(html).root);
  close();
  return outline;
}

/** A button is furniture, unless it is a marker that opens its evidence, as in Conductor's own HTML. */
function isUnseen(element: Element): boolean {
  const { tag, attributes } = element;
  if (tag === "button" && /^\[\d{1,4}\]$/.test(textIn(element))) return false;
  return UNSEEN.has(tag) || "hidden" in attributes || "popover" in attributes;
}

function typeOf(tag: string): TextBlock["type"] {
  if (/^h\d$/.test(tag)) return "heading";
  if (tag === "tr") return "row";
  return tag === "li" ? "item" : "paragraph";
}

function marksAround(element: Element, links: string[]): [string, string] {
  const { tag, attributes, children } = element;
  if (tag === "a" && attributes.href) return [LINK_START, `${LINK_END}[@${links.push(attributes.href.trim()) - 1}]`];
  if (tag === "td" || tag === "th") return [" | ", ""];
  if (tag === "code") return [textIn(element).replaceAll("[", CODE_BRACKET), ""];
  if (tag === "br") return ["\n", ""];
  const isBareNumber = children.every((child) => typeof child === "string") && /^\d[\d, –-]*$/.test(textIn(element));
  if (tag === "sup" && isBareNumber) return ["[^^", "]"];
  return BLOCKS.has(tag) ? [" ", ""] : ["", ""];
}
