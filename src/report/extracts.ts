import type { Passage, Source } from "../sources/types.ts";
import { titleOf } from "./citations.ts";
import { plainText } from "./plain.ts";
import type { Block, Section, Sentence } from "./types.ts";

/** Passages word for word, under the title of their source. Sources keep the order of their best passage. */
export function extractSections(passages: Passage[], sources: Source[]): Section[] {
  const sourceIds = [...new Set(passages.map(({ sourceId }) => sourceId))];
  return sourceIds
    .flatMap((id) => sources.find((source) => source.id === id) ?? [])
    .map((source) => ({
      heading: titleOf(source, 120),
      blocks: passages.filter(({ sourceId }) => sourceId === source.id).flatMap(blocksOf),
    }));
}

function blocksOf(passage: Passage): Block[] {
  const quoted = (quote: string, cells?: string[]): Sentence => ({
    text: cells?.join(" | ") ?? plainText(quote),
    ...(cells && { cells }),
    passageIds: [passage.id],
    verdict: "supported",
    evidence: [{ passageId: passage.id, quote }],
  });
  return passage.text.split(/\n{2,}/).flatMap((text): Block[] => {
    const [header = "", rule = "", ...rows] = text.split("\n");
    if (rule.startsWith("| ---") && rows.length > 0) {
      return [{ type: "table", header: cellsOf(header), sentences: rows.map((row) => quoted(row, cellsOf(row))) }];
    }
    const sentence = quoted(text);
    return sentence.text ? [{ type: "quote", sentences: [sentence] }] : [];
  });
}

function cellsOf(row: string): string[] {
  return row
    .split(/(?<!\\)\|/)
    .slice(1, -1)
    .map((cell) => plainText(cell.replaceAll("\\|", "|")));
}
