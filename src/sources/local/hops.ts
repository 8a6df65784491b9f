import type { Weights } from "../ranking.ts";
import { termsOf } from "../terms.ts";
import type { Corpus, Scored } from "./corpus.ts";

const LONGEST_TITLE = 8;
/** A title in the query counts its terms' weight again, by this share. */
const TITLE_IN_QUERY = 0.4;
/** The share of a hit's score that passes to a document that it names, or that shares its rarest names. */
const INHERITED = 0.5;
/** A document reached through a hit ranks below that hit. */
const CEILING = 0.98;
/** What is left of a query term's weight once the hit has covered it. */
const COVERED = 0.2;
const BRIDGE = { namesTried: 60, namesKept: 12, documents: 30, fullStrength: 15 };

/** The terms of words that are capitalised in the middle of a sentence. */
export function properTerms(text: string): Set<string> {
  const words = text.match(/(?<![.!?]\s|^|\p{L})\p{Lu}\p{L}+/gmu) ?? [];
  return new Set(termsOf(words.join(" ")));
}

/** Every run of terms that could be a title. */
function runsIn(terms: string[]): string[] {
  const runs = new Set<string>();
  for (let start = 0; start < terms.length; start++) {
    const longest = Math.min(LONGEST_TITLE, terms.length - start);
    for (let length = 1; length <= longest; length++) runs.add(terms.slice(start, start + length).join(" "));
  }
  return [...runs];
}

const contains = (phrase: string, part: string): boolean => ` ${phrase} `.includes(` ${part} `);

/** A query that spells out a document's title is probably about that document. */
export function titledInQuery(corpus: Corpus, weights: Weights, queryTerms: string[]): Scored[] {
  const named = corpus.named(runsIn(queryTerms));
  return named
    .filter(({ name }) => !named.some((other) => other.name !== name && contains(other.name, name)))
    .map(({ name, candidate }) => {
      const rarity = name.split(" ").reduce((sum, term) => sum + corpus.rarityOf(term), 0);
      return [candidate, corpus.score(weights, candidate) + TITLE_IN_QUERY * rarity];
    });
}

/**
 * "Where was the author of Kim born?" finds the page on the novel, and the answer is on a page that it names.
 * Such a page scores for its link to the hit, and for the part of the query that the hit left open.
 */
export function followNames(corpus: Corpus, weights: Weights, [hit, hitScore]: Scored, specificity: number): Scored[] {
  const covered = new Set([...hit.title, ...hit.body]);
  const open: Weights = new Map(
    [...weights].map(([term, weight]) => [term, weight * (covered.has(term) ? COVERED : 1)]),
  );
  const proper = properTerms(hit.passages.map((passage) => passage.text).join("\n"));

  const byTitle = corpus
    .named(runsIn(hit.body))
    .filter(({ name }) => !contains(hit.title.join(" "), name))
    .map(({ name, candidate }): Scored => [candidate, name.split(" ").some((term) => proper.has(term)) ? 1 : 0.6]);
  const missing = [...weights.keys()].filter((term) => !covered.has(term));
  const newNames = [...proper].filter((term) => !weights.has(term));
  const byName = specificity > 0 ? sharingNames(corpus, newNames, missing) : [];

  return [...byTitle, ...byName.map(([candidate, link]): Scored => [candidate, link * specificity])]
    .filter(([candidate]) => candidate.source.id !== hit.source.id)
    .map(([candidate, link]) => {
      const score = INHERITED * link * hitScore + corpus.score(open, candidate);
      return [candidate, Math.min(CEILING * hitScore, score)];
    });
}

/** Documents that hold the rarest of the names, each with the strength of that link from 0 to 1. */
function sharingNames(corpus: Corpus, names: string[], missingTerms: string[]): Scored[] {
  const weighed = names.slice(0, BRIDGE.namesTried).map((term): [string, number] => [term, corpus.rarityOf(term)]);
  const rarest: Weights = new Map(weighed.sort((a, b) => b[1] - a[1]).slice(0, BRIDGE.namesKept));
  return corpus
    .matching([...missingTerms, ...rarest.keys()], BRIDGE.documents)
    .map((candidate) => [candidate, Math.min(1, corpus.score(rarest, candidate) / BRIDGE.fullStrength)]);
}
