import { oneLine } from "../../text.ts";
import { cellsIn, tableText } from "../tables.ts";
import type { Block, Link } from "../types.ts";
import { type Content, dateOf, openingHeading } from "./content.ts";
import { needsCaret } from "./equations.ts";
import { documentBlock, blocksOf as htmlBlocks } from "./html/blocks.ts";
import { parseTree, textIn } from "./html/tree.ts";

const FRONT_MATTER = /^---[ \t]*\n(?=[\w#"'])([\s\S]{0,10000}?)\n(?:---|\.\.\.)[ \t]*(?:\n|$)/;
const FENCE = /^\s*(`{3,}(?!.*`)|~{3,})/;
const HEADING = /^ {0,3}#{1,6}\s/;
const RULE = /^(?:={2,}|-{2,}|\*{3,}|_{3,})$/;
const UNDERLINE = /^(?:={2,}|-{2,})$/;
const LIST_ITEM = /^(?:[-*+]|\d{1,3}[.)])\s/;
const LINK_DEFINITION = /^\[([^\]^][^\]]*)\]:\s+<?([^\s>]+)>?(?:\s+["'(].*)?$/;
const INDENTED = /^(?: {4}|\t)/;
/** What is indented under these is more of the same item, note or tab, and not code. */
const CONTAINER = /^(?:\s|[-*+]\s|\d{1,3}[.)]\s|!!!|\?\?\?|===\s|:|<|\[\^)/;
const TABLE_START = /^<table\b/i;

/** The addresses that a file defines for its links, by their labels in lower case. */
type Definitions = Map<string, string>;

/** The groups are `plain`'s arguments. Lengths are bounded, so that unclosed markup costs little. */
const INLINE_MARKUP = new RegExp(
  [
    /`([^`]{1,500})`/,
    /\\([\\`*_{}[\]()#+.!|<>-])/,
    /!?\[((?:[^[\]]|\[[^[\]]{0,200}\]){0,300})\]\(((?:[^()\n]|\([^()\n]{0,200}\)){0,1000})\)/,
    /\[([^[\]]{1,300})\](?:\[([^[\]]{0,100})\])?/,
    /<(https?:[^\s<>]{1,1000})>/,
    /<sup>([^<]{1,50})<\/sup>/,
    /(&#?\w{2,8};)/,
    /\*\*(?!\s)([^\n]{1,500}?)\*\*/,
    /(?<![\w*])\*(?![\s*])([^*\n]{1,300})(?<!\s)\*(?![\w*])/,
    /(?<!\w)_(?![\s_])([^_\n]{1,300})(?<!\s)_(?!\w)/,
    /<!--.{0,1000}?-->|~~(?![\s~])[^\n]{1,2000}?~~ ?|<(?:s|del|strike)>.{0,2000}?<\/(?:s|del|strike)> ?/,
    /<\/?(?:a|b|i|em|strong|span|div|p|img|kbd|sub|ins|details|summary|center|picture|source)(?:\s[^<>]{0,500})?>/,
  ]
    .map((pattern) => pattern.source)
    .join("|"),
  "g",
);

/** One pass over the lines. A full parser is slower, and `marked` can be held up by unclosed emphasis in a web page. */
export function readMarkdown(markdown: string): Content {
  const [frontMatter = "", fields = ""] = markdown.trimStart().match(FRONT_MATTER) ?? [];
  const field = (name: string): string | undefined =>
    fields
      .match(new RegExp(`^${name}:(.*)`, "im"))?.[1]
      ?.trim()
      .replace(/^(["'])(.*)\1$/, "$2");
  const blocks = blocksOf(markdown.trimStart().slice(frontMatter.length).split("\n"));
  return { title: field("title") || openingHeading(blocks), date: dateOf(field("date")), blocks };
}

function blocksOf(lines: string[]): Block[] {
  const definitions: Definitions = new Map();
  for (const line of lines) {
    const [, label, url] = (line.startsWith("[") && line.match(LINK_DEFINITION)) || [];
    if (label && url) definitions.set(label.toLowerCase(), url);
  }
  const blocks: Block[] = [];
  let open: string[] = [];
  let isInContainer = false;
  const close = (): void => {
    if (open.length > 0) blocks.push(...paragraphAndTable(open, definitions));
    open = [];
  };
  const addHeading = (markup: string, level: number): void => {
    const block = textBlock(markup, definitions);
    blocks.push({ ...block, type: "heading", text: oneLine(block.text), level });
  };
  for (let index = 0; index < lines.length; index++) {
    const raw = lines[index] ?? "";
    const line = raw.trim();
    const fence = line.match(FENCE)?.[1];
    if (line && !INDENTED.test(raw) && (open.length === 0 || !isInContainer)) isInContainer = CONTAINER.test(raw);
    if (fence) {
      close();
      const end = lineWhere(lines, index + 1, (later) => later.trim().startsWith(fence));
      blocks.push(codeBlock(lines.slice(index + 1, end), raw.indexOf(fence)));
      index = end;
    } else if (line && open.length === 0 && INDENTED.test(raw) && !isInContainer) {
      const end = lineWhere(lines, index, (later) => later.trim() !== "" && !INDENTED.test(later));
      blocks.push(codeBlock(lines.slice(index, end), raw.startsWith("\t") ? 1 : 4));
      index = end - 1;
    } else if (TABLE_START.test(line)) {
      close();
      const end = lineWhere(lines, index, (later) => /<\/table>/i.test(later));
      for (const block of htmlBlocks(parseTree(lines.slice(index, end + 1).join("\n")).root))
        blocks.push(documentBlock(block));
      index = end;
    } else if (line.startsWith("<!--")) {
      index = lineWhere(lines, index, (later) => later.includes("-->"));
      const rest = lines[index]?.replace(/^.*?-->/, "").trim();
      if (rest) open.push(rest);
    } else if (HEADING.test(line)) {
      close();
      addHeading(line.replace(/^#+|\s#+$/g, ""), line.search(/[^#]/));
    } else if (UNDERLINE.test(line) && open.length === 1 && !LIST_ITEM.test(open[0] ?? "")) {
      addHeading(open.pop() ?? "", line.startsWith("=") ? 1 : 2);
    } else if (!line || line === ">" || RULE.test(line) || LINK_DEFINITION.test(line)) {
      close();
    } else {
      open.push(line.replace(/^(?:> ?)+/, ""));
    }
  }
  close();
  return blocks.filter((block) => block.text.trim());
}

function codeBlock(lines: string[], indent: number): Block {
  return { type: "code", text: lines.map((line) => line.slice(0, indent).trimStart() + line.slice(indent)).join("\n") };
}

function lineWhere(lines: string[], from: number, test: (line: string) => boolean): number {
  let index = from;
  while (index < lines.length && !test(lines[index] ?? "")) index++;
  return index;
}

function paragraphAndTable(lines: string[], definitions: Definitions): Block[] {
  // Wrapped lines are joined, and each list item keeps a line of its own.
  const paragraph = (own: string[]): Block =>
    textBlock(own.map((line) => (LIST_ITEM.test(line) ? "\n" : " ") + line).join(""), definitions);
  const rule = lines.findIndex((line) => /^[-|:\s]+$/.test(line) && line.includes("|") && line.includes("-"));
  if (rule < 1) return [paragraph(lines)];
  const links: Link[] = [];
  const rows = [lines[rule - 1] ?? "", ...lines.slice(rule + 1)].map((line) =>
    cellsIn(line).map((cell) => plain(cell, links, definitions)),
  );
  return [paragraph(lines.slice(0, rule - 1)), { type: "table", text: tableText(rows), links }];
}

function textBlock(markup: string, definitions: Definitions): Block {
  const links: Link[] = [];
  return { type: "text", text: plain(markup, links, definitions), links };
}

/** The text without its markup. Its links are added to `links`. */
function plain(markup: string, links: Link[], definitions: Definitions): string {
  const inner = (text: string): string => plain(text, links, definitions);
  function linked(text: string, url: string): string {
    links.push({ text, url });
    return text;
  }
  const spaced = markup.replace(/<br ?\/?>/g, " ");
  return spaced.replace(
    INLINE_MARKUP,
    (all, code, escaped, label, target, name, reference, address, raised, entity, bold, starred, underscored, at) => {
      if (target !== undefined) {
        return all.startsWith("!")
          ? inner(label)
          : linked(inner(label), target.trim().replace(/^<|>?(\s+["'].*)?$/g, ""));
      }
      if (name) {
        const url = definitions.get((reference || name).toLowerCase());
        const written = `[${inner(name)}]${reference === undefined ? "" : `[${reference}]`}`;
        // A bare number is a citation, and would join the word or figure before it.
        if (url && /^\d+$/.test(name)) return linked(written, url);
        return url ? linked(written.slice(1, written.indexOf("]")), url) : written;
      }
      if (address) return linked(address, address);
      if (raised) return (needsCaret(spaced.charAt(at - 1), raised) ? "^" : "") + inner(raised);
      if (entity) return textIn(parseTree(entity).root) || " ";
      return code ?? escaped ?? inner(bold ?? starred ?? underscored ?? "");
    },
  );
}
