import { addToGroup, sum } from "../lists.ts";
import { remembered } from "../remembered.ts";
import { termsOf } from "./terms.ts";
import type { Passage } from "./types.ts";

/** BM25's two constants: how soon repeats of a term stop counting, and how much length is held against a text. */
const SATURATION = 1.2;
const LENGTH_PENALTY = 0.75;
const TITLE_WEIGHT = 2;
const PROXIMITY_WEIGHT = 0.25;
const PROXIMITY_WINDOW = 3;
const NAMED_IN_TITLE = 0.2;
const MOST_EXACT_WORDS = 8;

type PassageWords = Pick<Passage, "heading" | "text">;

/** Each term of a query with its weight, in the query's order. */
export type Weights = Map<string, number>;

export interface Analysed {
  title: string[];
  body: string[];
}

export function rarity(textsWithTerm: number, texts: number): number {
  return Math.log(1 + (texts - textsWithTerm + 0.5) / (textsWithTerm + 0.5));
}

/** Where the terms of a query stand in a text, counted through its title and on into its body. */
type Places = Map<string, number[]>;

function placesIn({ title, body }: Analysed, wanted: Weights): Places {
  const places: Places = new Map();
  let place = 0;
  for (const terms of [title, body]) {
    for (const term of terms) {
      if (wanted.has(term)) addToGroup(places, term, place);
      place++;
    }
  }
  return places;
}

/** BM25 with a weighted title, plus a share for neighbours in the query that also stand together in the text. */
export function relevance(
  weights: Weights,
  text: Analysed,
  averageLength: number,
  places = placesIn(text, weights),
): number {
  if (places.size === 0) return 0;
  const { title, body } = text;
  const weighPlace = (count: number, place: number): number => count + (place < title.length ? TITLE_WEIGHT : 1);
  const damping = SATURATION * (1 - LENGTH_PENALTY + (LENGTH_PENALTY * body.length) / (averageLength || 1));
  const saturate = (count: number): number => (count * (SATURATION + 1)) / (count + damping);

  let score = 0;
  let previous = { places: [] as number[], weight: 0 };
  for (const [term, weight] of weights) {
    const current = { places: places.get(term) ?? [], weight };
    score += weight * saturate(current.places.reduce(weighPlace, 0));
    score += PROXIMITY_WEIGHT * Math.min(weight, previous.weight) * saturate(meetings(previous.places, current.places));
    previous = current;
  }
  return score;
}

/** How many of the first places have one of the second nearby. Both lists ascend. */
function meetings(first: number[], second: number[]): number {
  let next = 0;
  return first.filter((place) => {
    while ((second[next] ?? Infinity) < place - PROXIMITY_WINDOW) next++;
    return (second[next] ?? Infinity) <= place + PROXIMITY_WINDOW;
  }).length;
}

/** Matches the text as it is written, whatever its case and spacing. */
export function literalPattern(text: string, { wholeWord = false } = {}): RegExp {
  const literal = text
    .trim()
    .replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&")
    .replace(/\s+/g, "\\s+");
  return new RegExp(wholeWord ? `(?<![\\w])${literal}(?![\\w+#]|\\.\\d)` : literal, "iu");
}

/** The words of a query whose symbols matter, such as `C++`, `.NET`, `max_size`, `--force` or `3.10.2`. Terms drop those. */
export function exactWords(query: string): { word: string; pattern: RegExp }[] {
  const words = query.match(/(?<![\w.-])(?:\w+(?:[._:/]+\w+)+|[a-z]\w*(?:\+\+|#)|(?:\.|--)[a-z][\w-]*)/gi) ?? [];
  return [...new Set(words)]
    .slice(0, MOST_EXACT_WORDS)
    .map((word) => ({ word, pattern: literalPattern(word, { wholeWord: true }) }));
}

/** What holding the query's exact words adds to a score: as much as their terms could, so that no decoy outranks them. */
export function exactBonus(words: ReturnType<typeof exactWords>, weights: Weights, passages: PassageWords[]): number {
  const held = words.filter(({ pattern }) => passages.some((passage) => holds(passage, pattern)));
  const weightOf = (word: string): number => sum(termsOf(word).map((term) => weights.get(term) ?? 0));
  return sum(held.map(({ word }) => (SATURATION + 1) * (weightOf(word) || 1)));
}

export const holds = ({ heading = "", text }: PassageWords, pattern: RegExp): boolean =>
  pattern.test(text) || pattern.test(heading);

/** The passages that share a term with the query, best first. Terms are weighed among these, unless `weights` are given. */
export function rankPassages<P extends PassageWords>(
  query: string,
  passages: P[],
  limit: number,
  given?: Weights,
): (P & { score: number })[] {
  const holders = new Map(termsOf(query).map((term) => [term, 0]));
  const texts = passages.map((passage) => {
    const text = analyse(passage);
    return { passage, text, places: placesIn(text, holders) };
  });
  for (const { places } of texts) {
    for (const term of places.keys()) holders.set(term, (holders.get(term) ?? 0) + 1);
  }
  const weights = given ?? new Map([...holders].map(([term, count]) => [term, rarity(count, texts.length)]));
  const averageLength = sum(texts.map(({ text }) => text.body.length)) / texts.length;
  const exact = exactWords(query);
  return texts
    .map(({ passage, text, places }) => ({
      passage,
      score: relevance(weights, text, averageLength, places) + exactBonus(exact, weights, [passage]),
    }))
    .filter(({ score }) => score > 0)
    .sort((a, b) => b.score - a.score)
    .slice(0, limit)
    .map(({ passage, score }) => ({ ...passage, score }));
}

/** All of a document is about what its title names, so the query's other words choose among its passages. */
export function rankInDocument<P extends PassageWords>(query: string, title: string, passages: P[], weights: Weights) {
  const named = new Set(termsOf(title));
  const own = [...weights].map(([term, weight]) => [term, named.has(term) ? NAMED_IN_TITLE * weight : weight] as const);
  return rankPassages(query, passages, Infinity, new Map(own));
}

/** A run puts several queries to the same passages. The nearest two headings count as a passage's title. */
const analyse = remembered(({ heading = "", text }: PassageWords): Analysed => {
  return { title: termsOf(heading.split(" › ").slice(-2).join(" ")), body: termsOf(text) };
});
