import { sum } from "../lists.ts";
import { remembered } from "../remembered.ts";
import { passageId } from "./ids.ts";
import { isTable } from "./tables.ts";
import type { Block, Document, DocumentPassage, Source } from "./types.ts";

/** A passage is about a paragraph: enough to stand alone as evidence, and short enough to quote. */
const LONGEST = 1000;
/** Blocks shorter than this take in the one that follows. */
const SHORTEST = 280;
/** An example stays whole, with the words that introduce it. */
const LONGEST_EXAMPLE = 2500;
/** So does a list, and a sentence that goes on after an example. */
const LONGEST_LIST = 1500;
const RUNS_ON = /^(?:- |\p{Ll}+[ ,])/u;
const FEWEST_ENTRIES = 3;
const LONGEST_TABLE = 2500;
/** A table that is kept as it was laid out has no header to repeat, so a page of it stays whole. */
const LONGEST_LAYOUT = 8000;
/** Headings of this level and deeper are the terms that a manual defines. */
const TERM_LEVEL = 7;
/** Terms that share a definition are few. An index has thousands in a row, which are no heading. */
const LONGEST_TERMS = 300;

/** Places to cut, best first: a sentence's end, a line's end, a clause's end, a space. */
const CUTS = [
  /(?<!\b(?:\p{Lu}|Mr|Mrs|Ms|Dr|St|No|Fig|vs|al))[.!?]["'”’)\]]?\s(?!\p{Ll})|[。！？।؟][”」]?/gu,
  /\n/g,
  /[;,]\s|[；，、]/g,
  /\s/g,
];

export type PassageText = Omit<DocumentPassage, "id" | "sourceId">;
type Heading = Pick<Block, "text" | "anchor"> & { level: number };

const splitsOf = remembered((_: Block[]) => new Map<string, DocumentPassage[]>());

/** Every search that finds a page describes its source anew, around the same blocks. Those are cut once. */
export function splitPassages({ source, blocks }: Document): DocumentPassage[] {
  const key = [source.id, source.kind, source.title].join();
  const passages = splitsOf(blocks).get(key) ?? identifyPassages(source, cutBlocks(blocks, source));
  splitsOf(blocks).set(key, passages);
  return passages;
}

export function identifyPassages({ id: sourceId }: Pick<Source, "id">, texts: PassageText[]): DocumentPassage[] {
  return texts.map((text) => ({ id: passageId(sourceId, text), sourceId, ...text }));
}

/** Cuts a document into passages, each with its place. None spans pages or headings, and a table stands apart. */
export function cutBlocks(blocks: Block[], { title, kind }: Pick<Source, "title" | "kind">): PassageText[] {
  const passages: PassageText[] = [];
  let above: Heading[] = [];
  /** Ids of the headings that no passage has followed yet. */
  let anchors: string[] = [];
  let open: { passage: PassageText; place?: string } | undefined;
  let paragraphs = 0;

  for (const block of withEmptyHeadingsMerged(blocks)) {
    const { type, text, level = 1, anchor, page, place, closes } = block;
    const ends = Math.min(closes ?? Infinity, type === "heading" ? level : Infinity);
    if (ends < Infinity) [above, open] = [above.filter((heading) => heading.level < ends), undefined];
    anchors.push(...block.anchors);
    if (type === "heading") {
      above.push({ text, level, anchor });
      continue;
    }
    if (type !== "table") paragraphs++;
    if (open && open.passage.page === page && open.place === place && belongTogether(open.passage.text, block)) {
      open.passage.text += `\n\n${text}`;
      addDetails(open.passage, block, anchors);
    } else {
      const pieces = piecesOf(block);
      const named = placeOf(block, above, title);
      // A reader could not count a web page's paragraphs as they are counted here, without its menus.
      const counted = named.location || kind !== "local" ? [] : countedPlaces(block, pieces, paragraphs);
      for (const [index, piece] of pieces.entries()) {
        const passage: PassageText = { text: piece, position: passages.length, ...named };
        if (counted[index]) passage.location = counted[index];
        passages.push(passage);
        addDetails(passage, block, anchors.splice(0));
        open = type === "table" ? undefined : { passage, place };
      }
    }
    anchors = [];
  }
  return passages.map((passage) => (isContents(passage) ? { ...passage, contents: true } : passage));
}

function isContents({ text, links = [] }: PassageText): boolean {
  return links.length >= FEWEST_ENTRIES && sum(links.map((link) => link.text.length)) > text.length / 2;
}

/** A heading with nothing under it would be lost. Terms that share a definition are joined, and any other becomes text. */
function withEmptyHeadingsMerged(blocks: Block[]): (Block & { anchors: string[] })[] {
  const merged: (Block & { anchors: string[] })[] = [];
  for (const block of [...blocks, undefined]) {
    const last = merged.at(-1);
    const anchors = block?.anchor ? [block.anchor] : [];
    const [lastLevel, level] = [last?.level ?? 1, block?.type === "heading" ? (block.level ?? 1) : Infinity];
    if (
      block &&
      last?.type === "heading" &&
      level === lastLevel &&
      level >= TERM_LEVEL &&
      last.text.length < LONGEST_TERMS
    ) {
      last.text += `, ${block.text}`;
      last.anchors.push(...anchors);
      continue;
    }
    if (last?.type === "heading" && (!block || Math.min(level, block.closes ?? Infinity) <= lastLevel)) {
      Object.assign(last, { type: "text", closes: lastLevel });
    }
    if (block) merged.push({ ...block, anchors });
  }
  return merged;
}

function placeOf({ page, place, anchor: own }: Block, above: Heading[], title: string): Partial<PassageText> {
  // The source already carries its title.
  const headings = above.map(({ text }) => text).filter((text, depth) => depth > 0 || !title.includes(text));
  const nearest = headings.at(-1);
  const location = page ? `p. ${page}` : (place ?? (nearest && `§ ${nearest}`));
  const anchor = own ?? (nearest && above.findLast((heading) => heading.anchor)?.anchor);
  return {
    ...(page && { page }),
    ...(nearest && { heading: headings.join(" › ") }),
    ...(location && { location }),
    ...(anchor && { anchor }),
  };
}

/** Where nothing names a place, paragraphs are counted, or the rows under a table's headings. The start needs no place. */
function countedPlaces({ type, text }: Block, pieces: string[], paragraph: number): string[] {
  if (type !== "table" || !isTable(text) || pieces.length === 1) {
    return paragraph > 1 ? pieces.map(() => `${type === "table" ? "below " : ""}¶ ${paragraph}`) : [];
  }
  let last = 0;
  return pieces.map((piece) => {
    const first = last + 1;
    last += piece.slice(piece.indexOf("| --- |")).split("\n").length - 1;
    return last > first ? `rows ${first}-${last}` : `row ${first}`;
  });
}

function addDetails(passage: PassageText, { links = [], ocr }: Block, anchors: string[]): void {
  const own = links.filter(({ text }) => passage.text.includes(text));
  if (own.length > 0) passage.links = [...(passage.links ?? []), ...own];
  if (anchors.length > 0) passage.anchors = [...(passage.anchors ?? []), ...anchors];
  if (ocr) passage.ocr = true;
}

function belongTogether(text: string, next: Block): boolean {
  const length = text.length + next.text.length;
  if (next.type === "code") return length < LONGEST_EXAMPLE;
  if (next.type === "table") return false;
  if (text.endsWith(":") || RUNS_ON.test(next.text)) return length < LONGEST_LIST;
  return text.length < SHORTEST && length < LONGEST;
}

function piecesOf({ type, text, caption }: Block): string[] {
  if (type === "code") return cutLines(text.split(/(?<=\n)\n/).flatMap(wholeOrInLines), LONGEST_EXAMPLE);
  if (type !== "table") return cutProse(text);
  const pieces = isTable(text) ? cutTable(text) : cutLines(text.split("\n"), LONGEST_LAYOUT);
  return caption ? pieces.map((piece) => `${caption}\n\n${piece}`) : pieces;
}

/** Source code and a manual page are best cut at a blank line. */
const wholeOrInLines = (stanza: string): string[] => (stanza.length > LONGEST_EXAMPLE ? stanza.split("\n") : [stanza]);

function cutProse(text: string): string[] {
  const pieces: string[] = [];
  let start = 0;
  while (text.length - start > LONGEST) {
    // Leave enough for the last piece to make sense.
    const end = start + lastCut(text.slice(start, Math.min(start + LONGEST, text.length - SHORTEST / 2)));
    pieces.push(text.slice(start, end));
    start = end;
  }
  return [...pieces, text.slice(start)].map((piece) => piece.trim()).filter(Boolean);
}

function lastCut(text: string): number {
  for (const pattern of CUTS) {
    const cut = [...text.matchAll(pattern)].at(-1);
    if (cut && cut.index > SHORTEST / 2) return cut.index + cut[0].length;
  }
  const endsInsideCharacter = /[\ud800-\udbff]$/.test(text);
  return endsInsideCharacter ? text.length - 1 : text.length;
}

/** Cuts between rows, and repeats the header so that every piece says what its columns are. */
function cutTable(table: string): string[] {
  const [names, rule, ...rows] = table.split("\n");
  const header = `${names}\n${rule}`;
  if (header.length > LONGEST_LAYOUT || rows.length === 0) return cutProse(table);
  return cutLines(rows, Math.max(LONGEST_TABLE - header.length, header.length)).map((body) => `${header}\n${body}`);
}

function cutLines(lines: string[], room: number): string[] {
  const pieces: string[] = [];
  for (const line of lines.flatMap((whole) => (whole.length > LONGEST_LAYOUT ? cutProse(whole) : whole))) {
    const last = pieces.at(-1);
    if (last !== undefined && last.length + line.length < room) pieces[pieces.length - 1] = `${last}\n${line}`;
    else pieces.push(line);
  }
  return pieces;
}
