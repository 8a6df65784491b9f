import { remembered } from "../remembered.ts";
import { passageId } from "./ids.ts";
import type { Block, Document, Passage } from "./types.ts";

/** A passage is about a paragraph: enough to stand alone as evidence, and short enough to quote. */
const LONGEST = 1000;
/** Blocks shorter than this take in the one that follows. */
const SHORTEST = 280;

/** Places to cut, best first: a sentence's end, a line's end, a clause's end, a space. */
const CUTS = [
  /(?<!\b(?:\p{Lu}|Mr|Mrs|Ms|Dr|St|No|Fig|vs|al))[.!?]["'”’)\]]?\s(?!\p{Ll})|[。！？।؟][”」]?/gu,
  /\n/g,
  /[;,]\s|[；，、]/g,
  /\s/g,
];

export type PassageText = Omit<Passage, "id" | "sourceId">;

/** The researchers of a run share the pages that its scout read. */
export const splitPassages = remembered(({ source, blocks }: Document) =>
  identifyPassages(source.id, cutBlocks(blocks)),
);

/** Gives each text its id. A text that a source repeats is kept once. */
export function identifyPassages(sourceId: string, texts: PassageText[]): Passage[] {
  const passages = new Map<string, Passage>();
  for (const text of texts) {
    const id = passageId(sourceId, text.text);
    if (!passages.has(id)) passages.set(id, { id, sourceId, ...text });
  }
  return [...passages.values()];
}

/** A passage never spans pages or headings, and a table stands apart from the prose around it. */
export function cutBlocks(all: Block[]): PassageText[] {
  const blocks = all.flatMap((block): Block[] =>
    block.caption ? [{ type: "text", text: block.caption, page: block.page }, block] : [block],
  );
  const passages: PassageText[] = [];
  let heading: string | undefined;
  let unused: string[] = [];
  let open: PassageText | undefined;
  for (const [index, { type, text: block, page }] of blocks.entries()) {
    if (type === "heading" || page !== open?.page) open = undefined;
    const endsPage = index === blocks.length - 1 || blocks[index + 1]?.page !== page;
    // A heading with no text under it would be lost, so it stands as text: at a page's end, or third in a row.
    if (type === "heading" && !endsPage && unused.length < 2) {
      heading = [...unused, block].join(" › ");
      // The opening heading is the title, which the source already carries.
      if (index > 0) unused.push(block);
      continue;
    }
    unused = [];
    const table = type === "table";
    if (open && !table && belongTogether(open.text, block)) {
      open.text += `\n\n${block}`;
      continue;
    }
    for (const text of table ? cutTable(block) : cutProse(block)) {
      passages.push({ text, ...(page && { page }), ...(heading && { heading }) });
    }
    open = table ? undefined : passages.at(-1);
  }
  return passages;
}

function belongTogether(text: string, next: string): boolean {
  return (text.length < SHORTEST || text.endsWith(":")) && text.length + next.length < LONGEST;
}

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
  const hugeRow = 8 * LONGEST;
  if (header.length > hugeRow) return cutProse(table);
  const room = Math.max(LONGEST - header.length, header.length);
  const bodies: string[] = [];
  let body = "";
  for (const row of rows.flatMap((line) => (line.length > hugeRow ? cutProse(line) : line))) {
    if (body && body.length + row.length >= room) {
      bodies.push(body);
      body = "";
    }
    body += `\n${row}`;
  }
  return [...bodies, body].map((rowsText) => header + rowsText);
}
