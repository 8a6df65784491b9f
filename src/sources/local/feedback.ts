import type { Weights } from "../ranking.ts";
import type { Corpus, Scored } from "./corpus.ts";

const HITS_READ = 5;
const TERMS_TRIED = 80;
const TERMS_KEPT = 15;

/**
 * The vocabulary that the best hits share, with weights that add up to `totalWeight`. It lifts documents that are on
 * the subject but word it differently from the query.
 */
export function sharedVocabulary(corpus: Corpus, hits: Scored[], totalWeight: number): Weights {
  const bestScore = hits[0]?.[1] ?? 1;
  const support = new Map<string, { hits: number; strength: number }>();
  for (const [{ body }, score] of hits.slice(0, HITS_READ)) {
    const counts = new Map<string, number>();
    for (const term of body) counts.set(term, (counts.get(term) ?? 0) + 1);
    for (const [term, count] of counts) {
      const { hits = 0, strength = 0 } = support.get(term) ?? {};
      const prominence = count / (count + 0.25 + body.length / 100);
      support.set(term, { hits: hits + 1, strength: strength + (score / bestScore) ** 2 * prominence });
    }
  }
  const kept = [...support]
    .filter(([, { hits }]) => hits > 1)
    .sort((a, b) => b[1].strength - a[1].strength)
    .slice(0, TERMS_TRIED)
    .map(([term, { strength }]) => ({ term, weight: strength * corpus.rarityOf(term) }))
    .sort((a, b) => b.weight - a.weight)
    .slice(0, TERMS_KEPT);
  const sum = kept.reduce((total, { weight }) => total + weight, 0) || 1;
  return new Map(kept.map(({ term, weight }) => [term, (weight / sum) * totalWeight]));
}
