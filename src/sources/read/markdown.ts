import MarkdownIt, { type Env, type Token } from "markdown-it";
import { oneLine } from "../../text.ts";
import { tableText } from "../tables.ts";
import type { Block, Link } from "../types.ts";
import { type Content, dateOf, openingHeading } from "./content.ts";
import { needsCaret } from "./equations.ts";
import { documentBlock, blocksOf as htmlBlocks } from "./html/blocks.ts";
import { parseTree } from "./html/tree.ts";

const FRONT_MATTER = /^---[ \t]*\n(?=[\w#"'])([\s\S]{0,10000}?)\n(?:---|\.\.\.)[ \t]*(?:\n|$)/;
/** What is indented under a footnote, a definition, or one of MkDocs' notes and tabs is more of it, and not code. */
const CONTAINER = /^(?:\[\^|: |!!!|\?\?\?|===)/;
/** Any other tag is kept as text, since it is more often a type or a placeholder, as in `List<String>`. */
const FORMATTING_TAG =
  /^<(?:!--|\/?(?:a|b|i|em|strong|span|div|p|img|kbd|code|sub|sup|ins|details|summary|center|picture|source)[\s/>])/;
/** It parts what the parser would join, and `cleanBlocks` drops it. */
const ZERO_WIDTH_SPACE = "\u200b";

// `plain` parses the text within blocks, and only where it may hold markup.
const parser = new MarkdownIt({ html: true });
parser.core.ruler.disable("inline");
// `resolveLinks` checks and normalises every format's links.
parser.validateLink = () => true;
parser.normalizeLink = (url) => url;

export function readMarkdown(markdown: string): Content {
  const [frontMatter = "", fields = ""] = markdown.trimStart().match(FRONT_MATTER) ?? [];
  const field = (pattern: RegExp): string | undefined =>
    fields
      .match(pattern)?.[1]
      ?.trim()
      .replace(/^(["'])(.*)\1$/, "$2");
  const body = withoutMisreadings(markdown.trimStart().slice(frontMatter.length));
  const blocks = [...blocksOf(body, {})].filter((block) => block.text.trim());
  return { title: field(/^title:(.*)/im) || openingHeading(blocks), date: dateOf(field(/^date:(.*)/im)), blocks };
}

/** CommonMark shows a NUL, takes a footnote for a link's definition, joins `[1][2]`, and ends HTML at an empty line. */
function withoutMisreadings(markdown: string): string {
  return markdown
    .replaceAll("\0", "")
    .replace(/^\[\^[\w-]+\](?=:)|\[\d{1,3}\](?=\[\d{1,3}\])/gm, `$&${ZERO_WIDTH_SPACE}`)
    .replace(/^<table\b(?:(?!<table)[\s\S])*?<\/table>/gim, (table) => table.replace(/\n\s*\n/g, "\n"));
}

function* blocksOf(markdown: string, env: Env): Generator<Block> {
  const tokens = parser.parse(markdown, env);
  let rows: string[][] = [];
  let tableLinks: Link[] = [];
  let bullet = "";
  let paragraph: { block: Block; markup: string; endLine?: number } | undefined;
  for (const [index, token] of tokens.entries()) {
    const { type, content, map } = token;
    const markup = tokens[index + 1]?.content ?? "";
    if (type === "code_block" && CONTAINER.test(paragraph?.markup ?? "")) yield* blocksOf(content, env);
    else if (type === "code_block" || type === "fence") yield { type: "code", text: content };
    else if (type === "html_block") yield* htmlBlocks(parseTree(content).root).map(documentBlock);
    else if (type === "list_item_open") bullet = `${token.info}${token.markup} `;
    else if (type === "table_open") [rows, tableLinks] = [[], []];
    else if (type === "tr_open") rows.push([]);
    else if (type === "th_open" || type === "td_open") rows.at(-1)?.push(plain(markup, tableLinks, env));
    else if (type === "table_close") yield { type: "table", text: tableText(rows), links: tableLinks };
    else if (type === "heading_open") {
      const links: Link[] = [];
      yield { type: "heading", text: oneLine(plain(markup, links, env)), level: Number(token.tag[1]), links };
      paragraph = undefined;
    } else if (type === "paragraph_open") {
      // Items with no empty line between them are one block, with the line that introduces them.
      const open = paragraph?.endLine === map?.[0] ? paragraph?.block : undefined;
      const block: Block = open ?? { type: "text", text: "", links: [] };
      block.text += (open ? "\n" : "") + bullet + plain(markup, block.links ?? [], env);
      paragraph = { block, markup, endLine: map?.[1] };
      if (!open) yield block;
    }
    if (type === "inline" || type === "list_item_close") bullet = "";
  }
}

/** The text without its markup, or what is struck out. Its links are added to `links`. */
function plain(markup: string, links: Link[], env: Env): string {
  if (!/[\\`*_~[<&\n]/.test(markup)) return markup;
  const tokens: Token[] = [];
  parser.inline.parse(markup, parser, env, tokens);
  const parts: string[] = [];
  let link = { url: "", start: 0 };
  let struckFrom: number | undefined;
  for (const [index, token] of tokens.entries()) {
    const { type, content } = token;
    const tag = type === "html_inline" ? content : "";
    if (type === "s_open" || /^<(s|del|strike)>/.test(tag)) struckFrom = parts.length;
    else if (type === "s_close" || /^<\/(s|del|strike)>/.test(tag)) parts.splice(struckFrom ?? parts.length);
    else if (type === "softbreak" || type === "hardbreak" || /^<br\b/.test(tag)) parts.push(" ");
    else if (tag === "<sup>" && needsCaret(parts.at(-1) ?? "", tokens[index + 1]?.content ?? "")) parts.push("^");
    else if (type === "image") parts.push(plain(content, links, env));
    else if (type === "link_open") link = { url: String(token.attrGet("href")), start: parts.length };
    else if (type === "link_close") {
      // A bare number is a citation, and would join the word or figure before it.
      const words = parts.splice(link.start).join("");
      const text = /^\d{1,3}$/.test(words) ? `[${words}]` : words;
      parts.push(text);
      links.push({ text, url: link.url });
    } else if (content && !FORMATTING_TAG.test(tag)) parts.push(content);
  }
  return parts.join("").replace(/ {2,}/g, " ");
}
