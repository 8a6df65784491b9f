import { withoutCopies } from "../copies.ts";
import { identifyPassages } from "../passages.ts";
import { rankPassages, type Weights } from "../ranking.ts";
import { termsOf } from "../terms.ts";
import type { LibraryHit } from "../types.ts";
import { type Candidate, corpusOf, type Scored } from "./corpus.ts";
import { sharedVocabulary } from "./feedback.ts";
import { followNames, properTerms, titledInQuery } from "./hops.ts";
import type { IndexStore } from "./index-store.ts";

const MOST_QUERY_TERMS = 128;
const SPARE_DOCUMENTS = 40;
const HITS_FOLLOWED = 2;
/** A query shorter than this is a look-up, and every result should hold its words. */
const FEWEST_TERMS_TO_FOLLOW = 3;
/** The weight of the best hits' shared vocabulary, as a share of the query's own. */
const FEEDBACK = 0.7;

/** Matches the query's words, then looks further: by subject for an open question, by name for a specific one. */
export function searchStores(stores: IndexStore[], query: string, limit: number): LibraryHit[] {
  const corpus = corpusOf(stores);
  const terms = termsOf(query).slice(0, MOST_QUERY_TERMS);
  const known = terms.filter((term) => corpus.rarityOf(term) > 0);
  if (known.length === 0) return [];
  const weights: Weights = new Map(known.map((term) => [term, corpus.rarityOf(term)]));

  const matches = corpus
    .matching([...weights.keys()], limit + SPARE_DOCUMENTS)
    .map((candidate): Scored => [candidate, corpus.score(weights, candidate)]);
  const direct = bestFirst([...matches, ...titledInQuery(corpus, weights, terms)]);

  const weightOf = (some: Iterable<string>): number =>
    [...some].reduce((sum, term) => sum + (weights.get(term) ?? 0), 0);
  // From 0, a query with no names, to 1, a query in which names carry a third of the weight or more.
  const specificity = Math.min(1, (3 * weightOf(properTerms(query))) / weightOf(weights.keys()));
  const subject = sharedVocabulary(corpus, direct, FEEDBACK * (1 - specificity) * weightOf(weights.keys()));
  const onSubject = direct.map(([candidate, score]): Scored => [candidate, score + corpus.score(subject, candidate)]);
  const followed = weights.size < FEWEST_TERMS_TO_FOLLOW ? [] : direct.slice(0, HITS_FOLLOWED);
  const linked = followed.flatMap((hit) => followNames(corpus, weights, hit, specificity));

  return hitsOf(bestFirst([...onSubject, ...linked]), query, limit);
}

/** Each section once, at its best score. Ties go by URL, so the order never depends on which file was indexed first. */
function bestFirst(scored: Scored[]): Scored[] {
  const best = new Map<Candidate, number>();
  for (const [candidate, score] of scored) if (score > (best.get(candidate) ?? 0)) best.set(candidate, score);
  return [...best].sort(([a, first], [b, second]) => second - first || (a.source.url < b.source.url ? -1 : 1));
}

function hitsOf(sections: Scored[], query: string, limit: number): LibraryHit[] {
  const documents = new Map<string, { best: Candidate; score: number; sections: Candidate[] }>();
  for (const [section, score] of sections) {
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
    // A document may be found by its title alone, or through another that names it.
    const opening = passages.slice(0, 1).map((passage) => ({ ...passage, score: 0 }));
    return { source, score, passages: matching.length > 0 ? matching : opening };
  });
}
