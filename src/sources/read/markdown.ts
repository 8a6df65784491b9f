import { oneLine } from "../../text.ts";
import { cellsIn, tableText } from "../tables.ts";
import type { Block } from "../types.ts";
import { type Content, dateOf, openingHeading } from "./content.ts";

const FRONT_MATTER = /^---[ \t]*\n(?=[\w#"'])([\s\S]{0,10000}?)\n(?:---|\.\.\.)[ \t]*(?:\n|$)/;
const FENCE = /^\s*(`{3,}(?!.*`)|~{3,})/;
const HEADING = /^ {0,3}#{1,6}\s/;
const RULE = /^(?:={2,}|-{2,}|\*{3,}|_{3,})$/;
const UNDERLINE = /^(?:={2,}|-{2,})$/;
const LIST_ITEM = /^(?:[-*+]|\d{1,3}[.)])\s/;
const LINK_DEFINITION = /^\[[^\]^][^\]]*\]:\s+\S+(?:\s+["'(].*)?$/;

/** Each pattern's first matching group is its text. Lengths are bounded, so that unclosed markup costs little. */
const INLINE_MARKUP = new RegExp(
  [
    /`([^`]{1,500})`/,
    /\\([\\`*_{}[\]()#+.!|<>-])/,
    /!?\[((?:[^[\]]|\[[^[\]]{0,200}\]){0,300})\]\((?:[^()\n]|\([^()\n]{0,200}\)){0,1000}\)/,
    /\*\*(?!\s)([^\n]{1,500}?)\*\*/,
    /(?<![\w*])\*(?![\s*])([^*\n]{1,300})(?<!\s)\*(?![\w*])/,
    /(?<!\w)_(?![\s_])([^_\n]{1,300})(?<!\s)_(?!\w)/,
    /<!--.{0,1000}?-->/,
    /<\/?(?:a|b|i|em|strong|span|div|p|img|kbd|details|summary|center|picture|source)(?:\s[^<>]{0,500})?>/,
  ]
    .map((pattern) => pattern.source)
    .join("|"),
  "g",
);

/** One pass over the lines. Only structure and words are wanted, and a full parser would triple the time to index. */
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
  const blocks: Block[] = [];
  let open: string[] = [];
  const close = (): void => {
    if (open.length > 0) blocks.push(...paragraphAndTable(open));
    open = [];
  };
  for (let index = 0; index < lines.length; index++) {
    const line = (lines[index] ?? "").trim();
    const fence = line.match(FENCE)?.[1];
    if (fence) {
      close();
      const end = lineWhere(lines, index + 1, (later) => later.trim().startsWith(fence));
      blocks.push({ type: "code", text: lines.slice(index + 1, end).join("\n") });
      index = end;
    } else if (line.startsWith("<!--")) {
      index = lineWhere(lines, index, (later) => later.includes("-->"));
      const rest = lines[index]?.replace(/^.*?-->/, "").trim();
      if (rest) open.push(rest);
    } else if (HEADING.test(line)) {
      close();
      blocks.push({
        type: "heading",
        text: oneLine(plain(line.replace(/^#+|\s#+$/g, ""))),
        level: line.search(/[^#]/),
      });
    } else if (UNDERLINE.test(line) && open.length === 1 && !LIST_ITEM.test(open[0] ?? "")) {
      blocks.push({ type: "heading", text: plain(open.pop() ?? ""), level: line.startsWith("=") ? 1 : 2 });
    } else if (!line || line === ">" || RULE.test(line) || LINK_DEFINITION.test(line)) {
      close();
    } else {
      open.push(line.replace(/^(?:> ?)+/, ""));
    }
  }
  close();
  return blocks.filter((block) => block.text.trim());
}

function lineWhere(lines: string[], from: number, test: (line: string) => boolean): number {
  let index = from;
  while (index < lines.length && !test(lines[index] ?? "")) index++;
  return index;
}

function paragraphAndTable(lines: string[]): Block[] {
  const rule = lines.findIndex((line) => /^[-|:\s]+$/.test(line) && line.includes("|") && line.includes("-"));
  if (rule < 1) return [paragraph(lines)];
  const rows = [lines[rule - 1] ?? "", ...lines.slice(rule + 1)].map((line) => cellsIn(line).map(plain));
  return [paragraph(lines.slice(0, rule - 1)), { type: "table", text: tableText(rows) }];
}

/** Wrapped lines are joined, and each list item keeps a line of its own. */
function paragraph(lines: string[]): Block {
  return { type: "text", text: plain(lines.map((line) => (LIST_ITEM.test(line) ? "\n" : " ") + line).join("")) };
}

function plain(text: string): string {
  return text
    .replace(/<br ?\/?>/g, " ")
    .replace(INLINE_MARKUP, (_, code, escaped, label, bold, starred, underscored) => {
      return code ?? escaped ?? plain(label ?? bold ?? starred ?? underscored ?? "");
    });
}
