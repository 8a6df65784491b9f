// The outline of a report that has no markup, such as a PDF. Its reader has found the blocks, and what each link covers.
import { cellsIn, isTable } from "../../../sources/tables.ts";
import type { Block, Document } from "../../../sources/types.ts";
import { hasWords, oneLine } from "../../../text.ts";
import { CELL, type FlatReport, LINK_END, LINK_START, PRIVATE, type TextBlock } from "./blocks.ts";
import { REFERENCES_HEADING } from "./references.ts";

export function outlineOfDocument(document: Document): FlatReport {
  const links: string[] = [];
  const sections: Block[][] = [[]];
  for (const block of document.blocks) {
    if (block.type === "heading" || REFERENCES_HEADING.test(block.text)) sections.push([]);
    const [last, text] = [sections.at(-1)?.at(-1), withLinksMarked(block, links)];
    if (isCutSentence(last, block)) last.text += ` ${text}`;
    else sections.at(-1)?.push({ ...block, text });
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
  let rest = blocks.map(({ text }) => text).join("\n");
  const pieces: string[] = [];
  for (let next = entryStart(1, rest); next; next = entryStart(pieces.length + 1, rest)) {
    pieces.push(oneLine(rest.slice(0, next.index)));
    rest = rest.slice(next.index + next[0].length);
  }
  const [before = "", ...entries] = [...pieces, oneLine(rest)];
  if (hasWords(before) && !REFERENCES_HEADING.test(before)) return [];
  return entries.map((text, index) => ({ type: "item", number: index + 1, text, ids: [] }));
}

/** Short entries may have been read as one paragraph. */
function entryStart(number: number, text: string): RegExpExecArray | null {
  const after = (start: string) => new RegExp(String.raw`${start}(?:${number}\.|\[${number}\])\s`, "m").exec(text);
  return after("^[ |]*") ?? after(" ");
}

/** A line of prose may happen to open as a step does, with "160) ". */
function isCutSentence(before: Block | undefined, { type, text }: Block): before is Block {
  if (type !== "text" || before?.type !== "text" || !/^\d+\) ?/.test(text)) return false;
  const count = (bracket: string) => before.text.replace(/^\d+\)/, "").split(bracket).length;
  return count("(") > count(")");
}

function blocksOf({ type, level, text }: Block): TextBlock[] {
  if (type === "heading" || type === "code") return [{ type, level, text, ids: [] }];
  if (type === "table") {
    const lines = text.split("\n").filter(hasWords);
    const [header, ...rows] = (isTable(text) ? lines.map(cellsIn) : rowsOf(lines)).map((cells) => cells.join(CELL));
    return rows.map((row) => ({ type: "row", text: row, header, ids: [] }));
  }
  const [bullet, number] = /^\s*(?:[-•◦●]|(\d{1,3})[.)])\s+/.exec(text) ?? [];
  if (!bullet) return [{ type: "paragraph", text, ids: [] }];
  return [{ type: "item", text: text.slice(bullet.length), number: number ? Number(number) : undefined, ids: [] }];
}

/** A table that is laid out with spaces. The lines above its columns repeat the text before it, and a cell may wrap. */
function rowsOf(lines: string[]): string[][] {
  const cut = lines.map((line) => [...line.matchAll(/\S+(?: \S+)*/g)]);
  const first = Math.max(
    0,
    cut.findIndex((cells) => cells.length > 1),
  );
  const rows: RegExpExecArray[][] = [];
  for (const cells of cut.slice(first)) {
    const above = rows.at(-1);
    if (!above || !/^\p{Ll}/u.test(cells[0]?.[0] ?? "") || (rows.length === 1 && cells[0]?.index === 0)) {
      rows.push(cells);
      continue;
    }
    for (const cell of cells) {
      const column = above.findLast(({ index }) => index <= cell.index + 2) ?? above[0];
      if (column) column[0] += ` ${cell[0]}`;
    }
  }
  return rows.map((cells) => cells.map(([words]) => words));
}
