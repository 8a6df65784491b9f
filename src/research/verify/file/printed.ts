// The outline of a report that has no markup, such as a PDF. Its reader has found the blocks, and what each link covers.
import { cellsIn, isTable } from "../../../sources/tables.ts";
import type { Block, Document } from "../../../sources/types.ts";
import { hasWords, oneLine } from "../../../text.ts";
import { CELL, LINK_END, LINK_START, type Outline, PRIVATE, type TextBlock } from "./blocks.ts";
import { REFERENCES_HEADING } from "./references.ts";

export function outlineOfDocument(document: Document): Outline {
  const links: string[] = [];
  const sections: Block[][] = [[]];
  for (const block of document.blocks) {
    if (block.type === "heading" || REFERENCES_HEADING.test(block.text)) sections.push([]);
    sections.at(-1)?.push({ ...block, text: withLinksMarked(block, links) });
  }
  const blocks = sections.flatMap((section) => {
    const [heading, ...body] = section;
    const entries = heading && REFERENCES_HEADING.test(heading.text) ? numberedEntries(body) : [];
    return heading && entries.length > 0 ? [...blocksOf(heading), ...entries] : section.flatMap(blocksOf);
  });
  return { blocks, links };
}

function withLinksMarked(block: Block, links: string[]): string {
  let [marked, rest] = ["", block.text.replace(PRIVATE, "")];
  for (const { text, url } of block.links ?? []) {
    const at = text ? rest.indexOf(text) : -1;
    if (at < 0) continue;
    marked += `${rest.slice(0, at)}${LINK_START}${text}${LINK_END}[@${links.push(url) - 1}]`;
    rest = rest.slice(at + text.length);
  }
  return marked + rest;
}

/** Hanging numbers look like a table's column, and a page may end inside an entry. So only the count tells them apart. */
function numberedEntries(blocks: Block[]): TextBlock[] {
  const [before = "", ...pieces] = blocks
    .map(({ text }) => text)
    .join("\n")
    .split(/^[ |]*(\d{1,3}\.|\[\d{1,3}\])(?=\s)/m);
  if (hasWords(before)) return [];
  const entries: string[] = [];
  for (let index = 0; index < pieces.length; index += 2) {
    const [marker = "", words = ""] = pieces.slice(index, index + 2);
    if (Number(marker.replace(/\D/g, "")) === entries.length + 1) entries.push(words);
    else if (entries.length > 0) entries[entries.length - 1] += marker + words;
    else return [];
  }
  return entries.map((text, index) => ({ type: "item", number: index + 1, text: oneLine(text), ids: [] }));
}

function blocksOf({ type, level, text }: Block): TextBlock[] {
  if (type === "heading" || type === "code") return [{ type, level, text, ids: [] }];
  if (type === "table") {
    const cellsOf = (row: string): string[] => (isTable(text) ? cellsIn(row) : row.trim().split(/ {2,}/));
    const [header, ...rows] = text
      .split("\n")
      .filter(hasWords)
      .map((row) => cellsOf(row).join(CELL));
    return rows.map((row) => ({ type: "row", text: row, header, ids: [] }));
  }
  const [bullet, number] = /^\s*(?:[-•◦●]|(\d{1,3})[.)])\s+/.exec(text) ?? [];
  if (!bullet) return [{ type: "paragraph", text, ids: [] }];
  return [{ type: "item", text: text.slice(bullet.length), number: number ? Number(number) : undefined, ids: [] }];
}
