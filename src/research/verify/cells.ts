// A row is checked as one, and cited in parts. This gives the verifier's proof back to the parts that it bears out.
import type { CellPart, Sentence } from "../../report/types.ts";
import { termsOf } from "../../sources/terms.ts";

/** A part keeps its own citations where they held. Any other passage goes to the part that shares most of its quote. */
export function withPartsCited(row: Sentence, documentOf: (passageId: string) => string | undefined): Sentence {
  if (!row.parts) return row;
  const parts = row.parts.map((part) => ({
    ...part,
    passageIds: part.passageIds.filter((id) => row.passageIds.includes(id)),
  }));
  const quoted = (id: string) => row.evidence.flatMap(({ passageId, quote }) => (passageId === id ? quote : []));
  function overlap({ text }: CellPart, id: string): number {
    const terms = new Set(termsOf(quoted(id).join(" ")));
    return [...new Set(termsOf(text))].filter((term) => terms.has(term)).length;
  }

  // Words that the writer did not mark are a label or its own advice, and a citation there would pass them off.
  const marked = parts.filter((_, index) => isMarked(row.parts?.[index]));
  const bereft = parts.filter((part, index) => part.passageIds.length === 0 && row.parts?.[index]?.passageIds.length);
  const unclaimed = row.passageIds.filter((id) => !parts.some(({ passageIds }) => passageIds.includes(id)));
  // The verifier most likely pointed elsewhere for a part that has no passage of its own left.
  const wanting = marked.filter(({ passageIds }) => passageIds.length === 0);
  for (const id of unclaimed) {
    // In a comparison, each column has its own documents.
    const fitting = marked.filter(
      ({ passageIds, lookFor }) => lookFor || passageIds.some((own) => documentOf(own) === documentOf(id)),
    );
    const takers = [wanting, fitting, marked, parts].find(({ length }) => length > 0) ?? [];
    mostBy(takers, (part) => overlap(part, id))?.passageIds.push(id);
  }
  // A neighbour's passage is no source for a part that merely shares a word with it.
  for (const part of bereft.filter(({ passageIds }) => passageIds.length === 0)) {
    const best = mostBy(row.passageIds, (id) => overlap(part, id));
    if (best && overlap(part, best) > new Set(termsOf(part.text)).size / 2) part.passageIds.push(best);
  }
  return { ...row, parts };
}

/** A rewritten cell is one part, with all the marks that it had. */
export function partsAfterRepair(
  { cells: before = [], parts }: Sentence,
  cells: string[] = [],
): CellPart[] | undefined {
  if (!parts) return undefined;
  return cells.flatMap((text, column) => {
    const own = parts.filter((part) => part.column === column);
    if (text === before[column]) return own;
    const passageIds = [...new Set(own.flatMap((part) => part.passageIds))];
    return { ...own.find(({ basis }) => basis), column, text, passageIds };
  });
}

const isMarked = (part?: CellPart): boolean => Boolean(part?.passageIds.length || part?.basis || part?.lookFor);

const mostBy = <T>(items: T[], score: (item: T) => number): T | undefined =>
  items.toSorted((a, b) => score(b) - score(a))[0];
