import { sum } from "../../lists.ts";
import { type Analysed, rarity, relevance, type Weights } from "../ranking.ts";
import { termsOf } from "../terms.ts";
import { fileOf, type IndexedSection, type IndexStore } from "./index-store.ts";
import { analyseSection } from "./sections.ts";

export interface CandidateSection extends IndexedSection, Analysed {}

export type Scored = [candidate: CandidateSection, score: number];

const MOST_MATCHES = 5000;
const MOST_HOLDERS = 300;
const SECTIONS_PER_DOCUMENT = 6;
/** A name that many documents go by, such as "README", points to none of them. */
const MOST_NAMESAKES = 4;

export type Corpus = ReturnType<typeof corpusOf>;

/** An index, and the ids of the files in it that a search may return. With no ids, all. */
export interface Searched {
  store: IndexStore;
  files?: number[];
}

/** Several stores as one collection, for the length of one search. A section is always the same object. */
export function corpusOf(searched: Searched[]) {
  const stores = searched.map(({ store }) => store);
  const sizes = stores.map((store) => store.size());
  const sections = sum(sizes.map((size) => size.sections));
  const averageLength = sum(sizes.map((size) => size.length)) / sections;
  const rarities = new Map<string, number>();
  const loaded = new Map(stores.map((store) => [store, new Map<number, CandidateSection[]>()]));

  function load(store: IndexStore, id: number): CandidateSection[] {
    const known = loaded.get(store)?.get(id);
    if (known) return known;
    const section = store.section(id);
    const candidates = section ? [{ ...section, ...analyseSection(section.source, section.passages) }] : [];
    loaded.get(store)?.set(id, candidates);
    return candidates;
  }

  return {
    /** Zero for a term that no section holds. */
    rarityOf(term: string): number {
      if (!rarities.has(term)) {
        const holders = sum(stores.map((store) => store.sectionsWith(term)));
        rarities.set(term, holders && rarity(holders, sections));
      }
      return rarities.get(term) ?? 0;
    },

    score: (weights: Weights, candidate: CandidateSection): number => relevance(weights, candidate, averageLength),

    /** The best few sections of the `documents` documents that match best, so that one book cannot crowd out the rest. */
    matching(terms: string[], documents: number): CandidateSection[] {
      if (terms.length === 0) return [];
      return searched.flatMap(({ store, files }) => {
        const ids = store.matching(terms, MOST_MATCHES, files);
        // Where few documents match, each may fill more of the results.
        const each = Math.max(SECTIONS_PER_DOCUMENT, documents / new Set(ids.map(fileOf)).size);
        const taken = new Map<number, number>();
        return ids.flatMap((id) => {
          const count = taken.get(fileOf(id)) ?? 0;
          if (count === 0 ? taken.size >= documents : count >= each) return [];
          taken.set(fileOf(id), count + 1);
          return load(store, id);
        });
      });
    },

    /** Sections that may hold the text, for the caller to check. SQLite folds the case of ASCII alone; terms do the rest. */
    holding(text: string, { wholeWords = false } = {}): CandidateSection[] {
      const terms = wholeWords || /(?![!-~])\p{Cased}/u.test(text) ? termsOf(text) : [];
      const pieces = text.match(/(?:[!-~]|[^\s\p{Cased}])+/gu) ?? [];
      return searched.flatMap(({ store, files }) =>
        store.holding(pieces, terms, MOST_HOLDERS, files).flatMap((id) => load(store, id)),
      );
    },

    /** The opening section of each document that goes by one of the names. */
    named(names: string[]): { name: string; candidate: CandidateSection }[] {
      return searched.flatMap(({ store, files }) => {
        const found = store.named(names).filter(([id]) => files?.includes(fileOf(id)) ?? true);
        const namesakes = new Map<string, number>();
        for (const [, name] of found) namesakes.set(name, (namesakes.get(name) ?? 0) + 1);
        return found
          .filter(([, name]) => (namesakes.get(name) ?? 0) <= MOST_NAMESAKES)
          .flatMap(([id, name]) => load(store, id).map((candidate) => ({ name, candidate })));
      });
    },
  };
}
