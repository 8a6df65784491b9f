// A source's text, cut into the numbered lines that code searches and a model points at.

import { addToGroup } from "../../lists.ts";
import { remembered } from "../../remembered.ts";
import { splitSentences } from "../../report/sentences.ts";
import { rarity } from "../../sources/ranking.ts";
import { termsOf } from "../../sources/terms.ts";
import { hasWords } from "../../text.ts";
import { figuresIn, impliedReadings, type Reading } from "./figures/read.ts";
import { type Language, languageOf, type Worded, wordingOf } from "./wording.ts";

/** One passage, or one whole document. */
export interface Exhibit {
  id: string;
  /** Its title, date and heading. A claim may draw on these, but they are not quoted. */
  about: string;
  language: Language;
  lines: Line[];
  /** The lines that hold each term. */
  index: Map<string, Line[]>;
}

/** A sentence or a table's row. */
export interface Line {
  exhibit: Exhibit;
  position: number;
  /** Word for word from the source. */
  text: string;
  /** The first row of its table. */
  header?: Line;
}

/** A term on more lines than this tells them apart too little to be worth the time. */
const COMMON_TERM = 500;
const LONGEST_LINE = 600;
const PIECE = new RegExp(`\\S.{0,${LONGEST_LINE}}(?=\\s|$)|\\S.{0,${LONGEST_LINE}}`, "gsu");

export function exhibitOf(id: string, about: (string | undefined)[], text: string): Exhibit {
  const exhibit: Exhibit = {
    id,
    about: about.filter(Boolean).join(", "),
    language: languageOf(text.slice(0, 20_000)),
    lines: [],
    index: new Map(),
  };
  for (const block of text.split(/\n\s*\n/)) {
    let header: Line | undefined;
    for (const piece of piecesOf(block)) {
      const line = { exhibit, position: exhibit.lines.length, text: piece, header };
      if (piece.startsWith("|")) header ??= line;
      exhibit.lines.push(line);
      for (const term of new Set(termsOf(piece))) {
        addToGroup(exhibit.index, term, line);
      }
    }
  }
  return exhibit;
}

function piecesOf(block: string): string[] {
  // A line break inside a sentence is only wrapping.
  return block
    .split(/\n(?!\p{Ll})/u)
    .flatMap((row) => (row.startsWith("|") ? row : splitSentences(row)))
    .flatMap((sentence) => sentence.match(PIECE) ?? [])
    .filter(hasWords);
}

/** The lines that share terms with a text, best first. Rare terms count most. */
export function rankLines(terms: Iterable<string>, exhibits: Exhibit[]): Line[] {
  const total = exhibits.reduce((sum, { lines }) => sum + lines.length, 0);
  const scores = new Map<Line, number>();
  const postings = [...new Set(terms)].map((term) => exhibits.map(({ index }) => index.get(term) ?? []));
  const sizeOf = (lists: Line[][]): number => lists.reduce((sum, { length }) => sum + length, 0);
  for (const lists of postings.sort((a, b) => sizeOf(a) - sizeOf(b))) {
    if (scores.size > 0 && sizeOf(lists) > COMMON_TERM) break;
    const holders = lists.flat();
    const weight = rarity(holders.length, total);
    for (const line of holders) scores.set(line, (scores.get(line) ?? 0) + weight);
  }
  return [...scores].sort((a, b) => b[1] - a[1]).map(([line]) => line);
}

/** A number in a source. One from the title or date has no line. */
export interface Given {
  reading: Reading;
  /** As it is written. */
  text?: string;
  line?: Line;
}

// Many claims cite one source, and most sources are never asked for some of what is derived from them.
export const numbersOf = remembered((exhibit: Exhibit): Given[] => {
  const read = (text: string, line?: Line): Given[] => [
    ...figuresIn(text, exhibit.language !== "other").flatMap((figure) =>
      figure.readings.map((reading) => ({ reading, text: figure.text, line })),
    ),
    ...impliedReadings(text).map((reading) => ({ reading, line })),
  ];
  return [...exhibit.lines.flatMap((line) => read(line.text, line)), ...read(exhibit.about)];
});

export const numbersByValue = remembered((exhibit: Exhibit) => {
  const byValue = new Map<number, Given[]>();
  for (const given of numbersOf(exhibit)) {
    addToGroup(byValue, given.reading.value, given);
  }
  return byValue;
});

/** All its words, in the form in which quotations are compared. */
export const wordingIn = remembered(({ about, lines }: Exhibit) =>
  wordingOf([about, ...lines.map(({ text }) => text)].join(" ")),
);

export const wordedLine = remembered(({ text }: Line): Worded => ({ text, wording: wordingOf(text) }));

/** Words that start alike, such as "Canada" and "Canadian", are taken for one. */
const rootOf = (term: string): string => term.slice(0, 5);
const rootsIn = remembered(({ about, index }: Exhibit) => new Set([...termsOf(about), ...index.keys()].map(rootOf)));

export function mentions(exhibit: Exhibit, term: string): boolean {
  return rootsIn(exhibit).has(rootOf(term));
}
