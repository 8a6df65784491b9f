import { stem } from "porter2";
import { wordSet } from "../text.ts";

const STOP_WORDS = wordSet(
  `a about after all also am an and any are as at be because been before being between both but by can could did do does
  doing during each for from had has have having he her here hers him his how i if in into is it its itself me more most
  much my no nor not of on or other our own s she should so some such t than that the their them then there these they
  this those through to too very was we were what when where which while who whom whose why will with would you
  your`,
);

const STOP_CHARACTERS = "的了是在和与及或有为对这那个吗呢什么怎如何哪些一不也就都而其之于";

const UNSPACED = String.raw`\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}ー\p{sc=Hangul}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}`;
const HAS_UNSPACED = new RegExp(`[${UNSPACED}]`, "u");
const SCRIPT_RUNS = new RegExp(`[${UNSPACED}]+|[^${UNSPACED}]+`, "gu");
const WORDS = /[\p{L}\p{N}\p{M}]{1,2000}/gu;
/** The same in a text of ASCII and typographers' marks, and three times as fast. */
const ASCII_WORDS = /[a-zA-Z\d]{1,2000}/g;
const BEYOND_ASCII = /[^\0-\x7f\u2000-\u206f]/;
const LONGEST_WORD = 64;
const PLAIN_WORD = /^[a-z]{1,64}$/;
const MOST_REMEMBERED = 200_000;

// Stemming is the costly part of indexing, and a few thousand words make up most of any text.
const remembered = new Map<string, string[]>();

/** Words as they are written. In a script without spaces, a "word" is a whole run of characters. */
export function wordsOf(text: string): string[] {
  return text.match(BEYOND_ASCII.test(text) ? WORDS : ASCII_WORDS) ?? [];
}

/** What a text is searched by: stems without stop words or accents, and pairs of characters in unspaced scripts. */
export function termsOf(text: string): string[] {
  const terms: string[] = [];
  for (const word of wordsOf(text)) {
    for (const term of remembered.get(word) ?? analyse(word)) terms.push(term);
  }
  return terms;
}

function analyse(word: string): string[] {
  if (/^\d{1,64}$/.test(word)) return [word];
  const folded = word.normalize("NFKC").toLowerCase();
  if (!PLAIN_WORD.test(folded) && HAS_UNSPACED.test(folded)) {
    return (folded.match(SCRIPT_RUNS) ?? []).flatMap((run) => (HAS_UNSPACED.test(run) ? pairsOf(run) : stemOf(run)));
  }
  // An abbreviation such as WHO or IT is no stop word.
  const isAbbreviation = /^[A-Z]{2,3}$/.test(word);
  const terms = isAbbreviation ? [folded] : stemOf(folded);
  if (remembered.size >= MOST_REMEMBERED) remembered.clear();
  remembered.set(detached(word), terms.map(detached));
  return terms;
}

/** V8 keeps a longer slice as a view, which would hold on to the whole document that it was cut from. */
const detached = (word: string): string => (word.length < 13 ? word : structuredClone(word));

function stemOf(word: string): string[] {
  if (STOP_WORDS.has(word)) return [];
  if (PLAIN_WORD.test(word)) return [stem(word)];
  const plain = word
    .slice(0, LONGEST_WORD)
    .normalize("NFD")
    .replace(/[\u0300-\u036f\u064b-\u0652]/g, "")
    .replaceAll("ß", "ss");
  return wordsOf(plain).map((part) => stem(part));
}

/** Overlapping pairs need no dictionary. A Han character is often a word, so it also stands alone. */
function pairsOf(run: string): string[] {
  const characters = [...run];
  if (characters.length === 1) return characters;
  return characters.flatMap((character, index) => {
    const next = characters[index + 1];
    const pair = next ? [character + next] : [];
    const standsAlone = /\p{sc=Han}/u.test(character) && !STOP_CHARACTERS.includes(character);
    return standsAlone ? [character, ...pair] : pair;
  });
}
