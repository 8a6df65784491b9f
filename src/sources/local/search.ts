import { withoutCopies } from "../copies.ts";
import { identifyPassages } from "../passages.ts";
import { exactBonus, exactWords, holds, literalPattern, rankInDocument, type Weights } from "../ranking.ts";
import { termsOf } from "../terms.ts";
import type { LibraryHit } from "../types.ts";
import { type CandidateSection, type Corpus, corpusOf, type Scored, type Searched } from "./corpus.ts";
import { sharedVocabulary } from "./feedback.ts";
import { followNames, properTerms, titledInQuery } from "./hops.ts";

const MOST_QUERY_TERMS = 128;
const SPARE_DOCUMENTS = 40;
const HITS_FOLLOWED = 2;
/** A query shorter than this is a look-up, and every result should hold its words. */
const FEWEST_TERMS_TO_FOLLOW = 3;
/** The weight of the best hits' shared vocabulary, as a share of the query's own. */
const FEEDBACK = 0.7;

export function searchStores(searched: Searched[], query: string, limit: number, widen = false): LibraryHit[] {
  const corpus = corpusOf(searched);
  const terms = termsOf(query).slice(0, MOST_QUERY_TERMS);
  const known = terms.filter((term) => corpus.rarityOf(term) > 0);
  const weights: Weights = new Map(known.map((term) => [term, corpus.rarityOf(term)]));
  const exact = exactWords(query);

  const candidates = [
    ...corpus.matching([...weights.keys()], limit + SPARE_DOCUMENTS),
    ...exact.flatMap(({ word }) => corpus.holding(word, { wholeWords: true })),
  ];
  const matches = candidates.map((candidate): Scored => {
    return [candidate, corpus.score(weights, candidate) + exactBonus(exact, weights, candidate.passages)];
  });
  const sections = bestFirst(widen && known.length > 0 ? widened(corpus, query, weights, matches) : matches);
  return hitsOf(sections, query, weights, limit);
}

export function findInStores(searched: Searched[], text: string): LibraryHit[] {
  const pattern = literalPattern(text);
  const hits = new Map<string, LibraryHit>();
  for (const { source, passages } of corpusOf(searched).holding(text)) {
    const found = identifyPassages(
      source,
      passages.filter((passage) => holds(passage, pattern)),
    );
    if (found.length === 0) continue;
    const hit = hits.get(source.id) ?? { source, score: 0, passages: [] };
    hit.passages.push(...found.map((passage) => ({ ...passage, score: 1 })));
    hit.score = hit.passages.length;
    hits.set(source.id, hit);
  }
  return [...hits.values()].sort((a, b) => b.score - a.score || (a.source.url < b.source.url ? -1 : 1));
}

/** Looks further than the query's words: by subject for an open question, by name for a specific one. */
function widened(corpus: Corpus, query: string, weights: Weights, matches: Scored[]): Scored[] {
  const direct = bestFirst([...matches, ...titledInQuery(corpus, weights, termsOf(query).slice(0, MOST_QUERY_TERMS))]);
  const weightOf = (some: Iterable<string>): number =>
    [...some].reduce((sum, term) => sum + (weights.get(term) ?? 0), 0);
  // From 0, a query with no names, to 1, a query in which names carry a third of the weight or more.
  const specificity = Math.min(1, (3 * weightOf(properTerms(query))) / weightOf(weights.keys()));
  const isOpen = exactWords(query).length === 0;
  const subject = sharedVocabulary(
    corpus,
    direct,
    isOpen ? FEEDBACK * (1 - specificity) * weightOf(weights.keys()) : 0,
  );
  const onSubject = direct.map(([candidate, score]): Scored => [candidate, score + corpus.score(subject, candidate)]);
  const followed = weights.size < FEWEST_TERMS_TO_FOLLOW ? [] : direct.slice(0, HITS_FOLLOWED);
  const linked = followed.flatMap((hit) => followNames(corpus, weights, hit, specificity));
  return [...onSubject, ...linked];
}

/** Each section once, at its best score. Ties go by URL, so the order never depends on which file was indexed first. */
function bestFirst(scored: Scored[]): Scored[] {
  const best = new Map<CandidateSection, number>();
  for (const [candidate, score] of scored) if (score > (best.get(candidate) ?? 0)) best.set(candidate, score);
  return [...best].sort(([a, first], [b, second]) => second - first || (a.source.url < b.source.url ? -1 : 1));
}

function hitsOf(sections: Scored[], query: string, weights: Weights, limit: number): LibraryHit[] {
  const documents = new Map<string, { best: CandidateSection; score: number; sections: CandidateSection[] }>();
  for (const [section, score] of sections) {
    const { id } = section.source;
    if (!documents.has(id)) documents.set(id, { best: section, score, sections: [] });
    documents.get(id)?.sections.push(section);
  }
  const textOf = ({ best }: { best: CandidateSection }): string =>
    best.passages.map((passage) => passage.text).join("\n");
  return withoutCopies([...documents.values()], textOf, limit).map(({ best: { source }, score, sections }) => {
    const passages = identifyPassages(
      source,
      sections.flatMap((section) => section.passages),
    );
    const matching = rankInDocument(query, source.title, passages, weights);
    // A document may be found by its title alone, or through another that names it.
    const opening = passages.slice(0, 1).map((passage) => ({ ...passage, score: 0 }));
    return { source, score, passages: matching.length > 0 ? matching : opening };
  });
}
