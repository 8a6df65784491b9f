import type { Depth } from "./input.ts";

/** How much work a depth buys. */
export interface Effort {
  /** Questions in a plan, and first searches for each. */
  questions: number;
  searches: number;
  /** A researcher's turns in a survey, and for a fact, where each link of a chain takes one. */
  turns: { survey: number; fact: number };
  /** The text that a researcher's first searches show together, that a later search shows, and that `open` shows. */
  firstCharacters: number;
  searchCharacters: number;
  openCharacters: number;
  /** Passages that the researchers of a round may keep between them. */
  kept: number;
  /** Pages opened for one search of the web. */
  pages: number;
  /** Once so many have arrived, the rest get only a moment more. */
  enoughPages: number;
  /** How long a search's other pages are awaited once the first has arrived. */
  patienceMs: number;
  words: number;
}

export const EFFORT: Record<Depth, Effort> = {
  quick: {
    questions: 2,
    searches: 2,
    turns: { survey: 3, fact: 5 },
    firstCharacters: 6000,
    searchCharacters: 2000,
    openCharacters: 4000,
    kept: 16,
    pages: 4,
    enoughPages: 2,
    patienceMs: 1500,
    words: 120,
  },
  standard: {
    questions: 4,
    searches: 6,
    turns: { survey: 4, fact: 6 },
    firstCharacters: 7500,
    searchCharacters: 2000,
    openCharacters: 4000,
    kept: 100,
    pages: 4,
    enoughPages: 3,
    patienceMs: 2500,
    words: 1200,
  },
  deep: {
    questions: 8,
    searches: 6,
    turns: { survey: 6, fact: 8 },
    firstCharacters: 12_000,
    searchCharacters: 4000,
    openCharacters: 8000,
    kept: 150,
    pages: 6,
    enoughPages: 4,
    patienceMs: 8000,
    words: 2500,
  },
};

/** The share of every cap that each stage leaves for those after it. */
export const KEPT_AFTER = { research: 0.4, synthesis: 0.3, writing: 0.15 };
