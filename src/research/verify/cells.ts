// A row is checked as one, and cited in parts. This gives the verifier's proof back to the parts that it bears out.
import type { CellPart, Sentence } from "../../report/types.ts";
import { termsOf } from "../../sources/terms.ts";

/** A part keeps its own citations where they held. Any other passage goes to the part that shares most of its quote. */
export function withPartsCited(row: Sentence, documentOf: (passageId: string) => string | undefined): Sentence {
  if (!row.parts) return row;
  const given = row.parts;
  // In a comparison each column has its own documents. A recalled part has none: a search chose its passages.
  const documents = given.map(({ passageIds, lookFor }) => (lookFor ? [] : passageIds.map(documentOf)));
  const isComparison = new Set(documents.flat()).size > 1;
  const owns = (index: number, id: string) => isComparison && Boolean(documents[index]?.includes(documentOf(id)));
  const isOwned = (id: string) => given.some((_, index) => owns(index, id));
  const parts = given.map((part) => ({
    ...part,
    passageIds: part.passageIds.filter((id) => row.passageIds.includes(id) && !(part.lookFor && isOwned(id))),
  }));
  const quoted = (id: string) => row.evidence.flatMap(({ passageId, quote }) => (passageId === id ? quote : []));
  function overlap({ text }: CellPart, id: string): number {
    const terms = new Set(termsOf(quoted(id).join(" ")));
    return [...new Set(termsOf(text))].filter((term) => terms.has(term)).length;
  }

  // Words that the writer did not mark are a label or its own advice, and a citation there would pass them off.
  const marked = parts.filter((_, index) => isMarked(given[index]));
  const bereft = parts.filter((part, index) => part.passageIds.length === 0 && given[index]?.passageIds.length);
  const unclaimed = row.passageIds.filter((id) => !parts.some(({ passageIds }) => passageIds.includes(id)));
  // The verifier most likely pointed elsewhere for a part that has no passage of its own left.
  const wanting = marked.filter(({ passageIds }) => passageIds.length === 0);
  const recalled = parts.filter(({ lookFor }) => lookFor);
  for (const id of unclaimed) {
    const owners = parts.filter((_, index) => owns(index, id));
    const likeliest = [owners.filter((part) => wanting.includes(part)), owners, wanting, recalled, marked, parts];
    mostBy(likeliest.find(({ length }) => length > 0) ?? [], (part) => overlap(part, id))?.passageIds.push(id);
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
