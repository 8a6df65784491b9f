import { cellsIn, isTable } from "../sources/tables.ts";
import { termsOf } from "../sources/terms.ts";
import type { Passage, Source } from "../sources/types.ts";
import { placeInSource } from "./citations.ts";
import { literalText } from "./plain.ts";
import type { ReportBlock, Section, Sentence } from "./types.ts";

/** Passages word for word, grouped under their source and heading, best first. */
export function extractSections(passages: Passage[], sources: Source[], topic: string): Section[] {
  const sections = new Map<string, Section>();
  for (const passage of passages) {
    const source = sources.find(({ id }) => id === passage.sourceId);
    if (!source) continue;
    const heading = placeInSource(passage, source);
    const key = `${source.id} ${heading}`;
    sections.set(key, { heading, blocks: [...(sections.get(key)?.blocks ?? []), ...blocksOf(passage, topic)] });
  }
  return [...sections.values()].filter(({ blocks }) => blocks.length > 0);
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
