import { addToGroup } from "../lists.ts";
import { remembered } from "../remembered.ts";
import { termsOf } from "./terms.ts";
import type { Passage } from "./types.ts";

/** BM25's two constants: how soon repeats of a term stop counting, and how much length is held against a text. */
const SATURATION = 1.2;
const LENGTH_PENALTY = 0.75;
const TITLE_WEIGHT = 2;
const PROXIMITY_WEIGHT = 0.25;
const PROXIMITY_WINDOW = 3;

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

/** The passages that share a term with the query, best first. Ties keep their order. */
export function rankPassages<P extends Passage>(
  query: string,
  passages: P[],
  limit: number,
): (P & { score: number })[] {
  const holders = new Map(termsOf(query).map((term) => [term, 0]));
  const texts = passages.map((passage) => {
    const text = analyse(passage);
    return { passage, text, places: placesIn(text, holders) };
  });
  for (const { places } of texts) {
    for (const term of places.keys()) holders.set(term, (holders.get(term) ?? 0) + 1);
  }
  const weights = new Map([...holders].map(([term, count]) => [term, rarity(count, texts.length)]));
  const averageLength = texts.reduce((sum, { text }) => sum + text.body.length, 0) / texts.length;
  return texts
    .map(({ passage, text, places }) => ({ passage, score: relevance(weights, text, averageLength, places) }))
    .filter(({ score }) => score > 0)
    .sort((a, b) => b.score - a.score)
    .slice(0, limit)
    .map(({ passage, score }) => ({ ...passage, score }));
}

/** A run puts several queries to the same passages. */
const analyse = remembered(
  ({ heading = "", text }: Passage): Analysed => ({ title: termsOf(heading), body: termsOf(text) }),
);
