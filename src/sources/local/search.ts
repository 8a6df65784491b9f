import { withoutCopies } from "../copies.ts";
import { identifyPassages } from "../passages.ts";
import { rankPassages, type Weights } from "../ranking.ts";
import { termsOf } from "../terms.ts";
import type { LibraryHit } from "../types.ts";
import { type Candidate, corpusOf } from "./corpus.ts";
import type { IndexStore } from "./index-store.ts";

const MOST_QUERY_TERMS = 128;
const SPARE_DOCUMENTS = 40;

export type Scores = Map<Candidate, number>;

export function searchStores(stores: IndexStore[], query: string, limit: number): LibraryHit[] {
  const corpus = corpusOf(stores);
  const terms = [...new Set(termsOf(query))].slice(0, MOST_QUERY_TERMS).filter((term) => corpus.rarityOf(term) > 0);
  const weights: Weights = new Map(terms.map((term) => [term, corpus.rarityOf(term)]));
  const candidates = corpus.matching(terms, limit + SPARE_DOCUMENTS);
  const scores: Scores = new Map(candidates.map((candidate) => [candidate, corpus.score(weights, candidate)]));
  return hitsOf(scores, query, limit);
}

/** Ties go by URL, so the order never depends on which file was indexed first. */
function bestFirst(scores: Scores): [Candidate, number][] {
  return [...scores].sort(([a, first], [b, second]) => second - first || (a.source.url < b.source.url ? -1 : 1));
}

function hitsOf(scores: Scores, query: string, limit: number): LibraryHit[] {
  const documents = new Map<string, { best: Candidate; score: number; sections: Candidate[] }>();
  for (const [section, score] of bestFirst(scores)) {
    const { id } = section.source;
    if (!documents.has(id)) documents.set(id, { best: section, score, sections: [] });
    documents.get(id)?.sections.push(section);
  }
  const textOf = ({ best }: { best: Candidate }): string => best.passages.map((passage) => passage.text).join("\n");
  return withoutCopies([...documents.values()], textOf, limit).map(({ best: { source }, score, sections }) => {
    const passages = identifyPassages(
      source.id,
      sections.flatMap((section) => section.passages),
    );
    const matching = rankPassages(query, passages, Infinity);
    // A document may be found by its title alone.
    const opening = passages.slice(0, 1).map((passage) => ({ ...passage, score: 0 }));
    return { source, score, passages: matching.length > 0 ? matching : opening };
  });
}
