import { addToGroup, sum } from "../lists.ts";
import { cellsIn, isTable } from "../sources/tables.ts";
import { termsOf } from "../sources/terms.ts";
import type { Passage, Source } from "../sources/types.ts";
import { placeInSource } from "./citations.ts";
import { literalText } from "./plain.ts";
import type { ReportBlock, Section, Sentence } from "./types.ts";

/** The most characters that may stand above the best passage: enough for a question or a lead-in. */
const MOST_ABOVE_BEST = 600;

/** Passages word for word, grouped under their source and heading. The best group is first, and each is in order. */
export function extractSections(passages: Passage[], sources: Source[], topic: string): Section[] {
  const groups = new Map<string, Passage[]>();
  const headingOf = (passage: Passage) => {
    const source = sources.find(({ id }) => id === passage.sourceId);
    return source && placeInSource(passage, source);
  };
  for (const passage of passages) addToGroup(groups, `${passage.sourceId} ${headingOf(passage)}`, passage);
  return [...groups.values()].flatMap((group, rank) => {
    const [best] = group as [Passage];
    const inOrder = group.toSorted((a, b) => (a.position ?? 0) - (b.position ?? 0));
    const blocks = (rank === 0 ? startingNear(best, inOrder) : inOrder).flatMap((it) => blocksOf(it, topic));
    const heading = headingOf(best);
    return heading !== undefined && blocks.length > 0 ? { heading, blocks } : [];
  });
}

/** Earlier passages that would push the best one from the top go to the end. */
function startingNear(best: Passage, inOrder: Passage[]): Passage[] {
  const lengths = inOrder.slice(0, inOrder.indexOf(best)).map(({ text }) => text.length);
  const start = inOrder.findIndex((_, index) => sum(lengths.slice(index)) <= MOST_ABOVE_BEST);
  return [...inOrder.slice(start), ...inOrder.slice(0, start)];
}

function blocksOf(passage: Passage, topic: string): ReportBlock[] {
  const quoted = (quote: string, cells?: string[]): Sentence => ({
    text: cells?.join(" | ") ?? literalText(quote),
    ...(cells && { cells }),
    passageIds: [passage.id],
    verdict: "supported",
    evidence: [{ passageId: passage.id, quote }],
  });
  return passage.text
    .split(/\n{2,}/)
    .map((text): ReportBlock => {
      const lines = text.split("\n");
      // Code and lists keep their lines.
      if (!isTable(text)) {
        return { type: "quote", sentences: lines.map((line) => quoted(line)).filter((line) => line.text) };
      }
      const rows = bestRows(lines.slice(2), topic).map((row) => quoted(row, cellsOf(row)));
      return { type: "table", header: cellsOf(lines[0] ?? ""), sentences: rows };
    })
    .filter(({ sentences }) => sentences.length > 0);
}

/** The rows that share most words with the topic. When the table matched as a whole, that is all of them. */
function bestRows(rows: string[], topic: string): string[] {
  const wanted = new Set(termsOf(topic));
  const shared = rows.map((row) => new Set(termsOf(row).filter((term) => wanted.has(term))).size);
  const most = Math.max(...shared);
  return rows.filter((_, index) => most === 0 || (shared[index] ?? 0) > most / 2);
}

const cellsOf = (row: string): string[] => cellsIn(row).map(literalText);
