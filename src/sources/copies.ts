import { termsOf, wordsOf } from "./terms.ts";

const SHINGLE = 3;
/** How much of the shorter text must be in the longer, and how much of the longer that must be. */
const SHARED_OF_SHORTER = 0.85;
const SHARED_OF_LONGER = 0.5;

interface Fingerprint {
  text: string;
  shingles: Set<string>;
}

/**
 * Keeps the first of each group of copies, and stops once it has `limit` items. Copies are the same text, give or take
 * a header, a footer or light edits. Texts that differ in a figure or a name are not copies.
 */
export function withoutCopies<Item>(items: Item[], textOf: (item: Item) => string, limit = Infinity): Item[] {
  const kept = new Map<Fingerprint, Item>();
  for (const item of items) {
    if (kept.size >= limit) break;
    const print = fingerprint(textOf(item));
    if (![...kept.keys()].some((earlier) => match(earlier, print))) kept.set(print, item);
  }
  return [...kept.values()];
}

function fingerprint(text: string): Fingerprint {
  const terms = termsOf(text);
  const shingles = terms.slice(SHINGLE - 1).map((_, start) => terms.slice(start, start + SHINGLE).join(" "));
  return { text, shingles: new Set(shingles) };
}

function match(first: Fingerprint, second: Fingerprint): boolean {
  if (first.text === second.text) return true;
  const [shorter, longer] = first.shingles.size <= second.shingles.size ? [first, second] : [second, first];
  const needed = Math.max(1, SHARED_OF_SHORTER * shorter.shingles.size, SHARED_OF_LONGER * longer.shingles.size);
  let shared = shorter.shingles.size;
  for (const shingle of shorter.shingles) {
    if (!longer.shingles.has(shingle)) shared--;
    if (shared < needed) return false;
  }
  return shared >= needed && !disagree(first.text, second.text);
}

/** Two reports from one template are nearly the same text, and the few words that differ are the point. */
function disagree(first: string, second: string): boolean {
  const [ours, theirs] = [slotsOf(first), slotsOf(second)];
  return [...ours].some(([slot, words]) => {
    const others = theirs.get(slot);
    return others !== undefined && (addsFact(words, others) || addsFact(others, words));
  });
}

function addsFact(words: Set<string>, others: Set<string>): boolean {
  const known = new Set([...others].map((word) => word.toLowerCase()));
  return [...words].some((word) => !known.has(word.toLowerCase()) && /^\p{Lu}|\p{N}|^(not|no|never)$/u.test(word));
}

/** Which words follow each run of three words inside a sentence. */
function slotsOf(text: string): Map<string, Set<string>> {
  const slots = new Map<string, Set<string>>();
  for (const sentence of text.split(/[.!?]\s|[。\n]/)) {
    const words = wordsOf(sentence.replace(/\p{N}+/gu, " $& "));
    for (const [index, word] of words.entries()) {
      if (index === 0) continue;
      const slot = words.slice(Math.max(0, index - SHINGLE), index).join(" ");
      slots.set(slot, (slots.get(slot) ?? new Set<string>()).add(word));
    }
  }
  return slots;
}
