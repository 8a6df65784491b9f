import type { Depth } from "./input.ts";

/** How much work a depth buys. */
export interface Effort {
  /** Questions in a round. */
  questions: number;
  /** Rounds for a survey, and for a fact, where each link of a chain takes one. */
  rounds: { survey: number; fact: number };
  /** Whether a question that was answered may still raise new ones in a survey. */
  followsLeads: boolean;
  /** Pages opened for one question. */
  pages: number;
  /** Once so many have arrived, the rest get only a moment more. */
  enoughPages: number;
  /** How long a question's other pages are awaited once the first has arrived. */
  patienceMs: number;
  /** Tokens of passages that a researcher reads, and the number of passages that it may keep. */
  readingTokens: number;
  kept: number;
  words: number;
}

export const EFFORT: Record<Depth, Effort> = {
  quick: {
    questions: 2,
    rounds: { survey: 1, fact: 3 },
    followsLeads: false,
    pages: 4,
    enoughPages: 2,
    patienceMs: 1500,
    readingTokens: 1800,
    kept: 4,
    words: 120,
  },
  standard: {
    questions: 4,
    rounds: { survey: 2, fact: 4 },
    followsLeads: false,
    pages: 5,
    enoughPages: 3,
    patienceMs: 2500,
    readingTokens: 2000,
    kept: 5,
    words: 1200,
  },
  deep: {
    questions: 7,
    rounds: { survey: 3, fact: 5 },
    followsLeads: true,
    pages: 8,
    enoughPages: 5,
    patienceMs: 8000,
    readingTokens: 4500,
    kept: 7,
    words: 2500,
  },
};

/** The share of every cap that each stage leaves for those after it. */
export const KEPT_AFTER = { research: 0.4, synthesis: 0.3, writing: 0.15 };
