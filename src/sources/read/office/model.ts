// Turns anydoc's model of a document into blocks.
import type * as anydoc from "@firecrawl/anydoc";
import { oneLine } from "../../../text.ts";
import type { Block, Link } from "../../types.ts";
import { needsCaret } from "../equations.ts";
import { type GridCell, rowsText, tableOf } from "../grid.ts";
import { RAISED } from "./prepare.ts";

interface Reading {
  /** The number of each footnote, in the order in which the text refers to them. */
  notes: Map<string, number>;
  /** As `rewriteWord97` leaves a file. */
  isRaisedAsItalic: boolean;
}

const SLIDES = ["pptx", "ppt", "odp"];
const RAISED_TEXT = new RegExp(`(.?)${RAISED}([^${RAISED}]{0,3})`, "gsu");

/** A footnote is `[1]` in the text, with a link to a block at the end that starts the same way. */
export function blocksOfModel(document: anydoc.Document, format: string): Block[] {
  const isSlides = SLIDES.includes(format);
  const reading: Reading = { notes: new Map(), isRaisedAsItalic: format === "doc" };
  const blocks = document.blocks.flatMap((block) => {
    const converted = convert(block, reading);
    return isSlides && block.kind === "blockQuote" ? labelled(converted, "Speaker notes:") : converted;
  });
  const bodies = new Map(document.notes.map((note) => [note.id, note.blocks]));
  for (const [id, number] of reading.notes) {
    const parts = convertAll(bodies.get(id) ?? [], reading);
    blocks.push({
      type: "text",
      text: `[${number}] ${textOf(parts)}`,
      anchor: `footnote-${number}`,
      links: linksOf(parts),
    });
  }
  return blocks;
}

const convertAll = (blocks: anydoc.Block[], reading: Reading): Block[] =>
  blocks.flatMap((block) => convert(block, reading));
const textOf = (blocks: Block[]): string =>
  blocks.map(({ caption = "", text }) => `${caption} ${text}`.trim()).join(" ");
const linksOf = (blocks: Block[]): Link[] => blocks.flatMap((block) => block.links ?? []);

function convert(
  { kind, level, content, list, table, blocks = [], text = "" }: anydoc.Block,
  reading: Reading,
): Block[] {
  if (list) return listBlocks(list, reading);
  if (table) return tableBlocks(table, reading);
  if (kind === "codeBlock") return [{ type: "code", text: text.replaceAll(RAISED, "^") }];
  if (!content) return convertAll(blocks, reading);
  const links: Link[] = [];
  const words = withCarets(inlineText(content, links, reading));
  if (!words.trim()) return [];
  return [
    kind === "heading" ? { type: "heading", text: oneLine(words), level, links } : { type: "text", text: words, links },
  ];
}

function inlineText(inlines: anydoc.Inline[], links: Link[], reading: Reading): string {
  const { notes, isRaisedAsItalic } = reading;
  let line = "";
  for (const { kind, text = "", style, content, target, noteId } of inlines) {
    if (kind === "lineBreak") {
      line += "\n";
    } else if (noteId) {
      if (!notes.has(noteId)) notes.set(noteId, notes.size + 1);
      line += `[${notes.get(noteId)}]`;
      links.push({ text: `[${notes.get(noteId)}]`, url: `#footnote-${notes.get(noteId)}` });
    } else if (content) {
      const label = inlineText(content, links, reading);
      if (label && target && target.kind !== "anchor")
        links.push({ text: withCarets(label).trim(), url: target.value });
      line += label;
    } else if (!style?.strike) {
      // A style can still make a longer text italic.
      line += isRaisedAsItalic && style?.italic && text.length <= 4 ? RAISED + text : text;
    }
  }
  return line.replace(/ {2,}/g, " ");
}

function withCarets(text: string): string {
  if (!text.includes(RAISED)) return text;
  // Word splits one raised number into several runs.
  const joined = text.replace(new RegExp(`(?<=${RAISED}[-−–+,\\d]{1,3})${RAISED}`, "gu"), "");
  return joined
    .replace(RAISED_TEXT, (_, before, raised) => before + (needsCaret(before, raised) ? "^" : "") + raised)
    .replaceAll(RAISED, "");
}

function labelled([first, ...rest]: Block[], label: string): Block[] {
  if (!first) return [];
  return first.type === "text" || first.type === "heading"
    ? [{ ...first, text: `${label} ${first.text.trim()}` }, ...rest]
    : [{ type: "text", text: label }, first, ...rest];
}

function listBlocks({ marker, start, items }: anydoc.List, reading: Reading): Block[] {
  return items.flatMap(({ blocks, checked, markerLabel }, index) => {
    const tick = checked === undefined ? "" : checked ? " ☒" : " ☐";
    const parts = convertAll(blocks, reading);
    // A list that starts at a deeper level has an outer item with no text of its own.
    return blocks[0]?.list ? parts : labelled(parts, (markerLabel ?? markerOf(marker, start + index)) + tick);
  });
}

function markerOf(marker: string, number: number): string {
  if (marker === "bullet") return "-";
  if (marker === "decimal" || number < 1 || number > 3999) return `${number}.`;
  const alphabetic = String.fromCharCode(97 + ((number - 1) % 26)).repeat(Math.ceil(number / 26));
  const label = marker.endsWith("Alpha") ? alphabetic : roman(number);
  return `${marker.startsWith("upper") ? label.toUpperCase() : label}.`;
}

const ROMAN = { m: 1000, cm: 900, d: 500, cd: 400, c: 100, xc: 90, l: 50, xl: 40, x: 10, ix: 9, v: 5, iv: 4, i: 1 };

function roman(number: number): string {
  const [letters = "", value = 0] = Object.entries(ROMAN).find(([, value]) => value <= number) ?? [];
  return letters && letters + roman(number - value);
}

function tableBlocks({ grid, headerRows, kind }: anydoc.Table, reading: Reading): Block[] {
  const contents = grid.map((row) => row.map(({ cell }) => cell && convertAll(cell.blocks, reading)));
  const all = contents.flat().flatMap((blocks) => blocks ?? []);
  // A table that frames other tables, or has one row or column, only lays out the page.
  const isLayout = grid.length < 2 || grid.every((row) => row.length < 2) || all.some(({ type }) => type === "table");
  if (kind === "layout" || isLayout) return all;
  const cells = contents.map((row) => row.map((blocks): GridCell | undefined => blocks && { text: textOf(blocks) }));
  const rows = grid.map((row, top) =>
    row.map(({ originRow = top, originCol }, left) => cells[originRow]?.[originCol ?? left]),
  );
  // One row of headings is only anydoc's guess.
  const { caption, header, body } = tableOf(rows, headerRows > 1 ? headerRows : undefined);
  if (header.length === 0) return [];
  return [{ type: "table", text: rowsText(header, body), caption: caption.join(" "), links: linksOf(all) }];
}
