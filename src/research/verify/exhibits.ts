// A source's text as code searches it: by its terms, its numbers and its wording.
import { addToGroup } from "../../lists.ts";
import { remembered } from "../../remembered.ts";
import { rarity } from "../../sources/ranking.ts";
import { termsOf } from "../../sources/terms.ts";
import { figuresIn, impliedReadings, type Reading } from "./figures/read.ts";
import { type Line, linesOf, type Part } from "./lines.ts";
import { wordingOf } from "./wording.ts";

/** One passage, or one whole document. */
export interface Exhibit {
  id: string;
  /** Its title, path and date. A claim may draw on these, but they are not quoted. */
  about: string;
  lines: Line[];
  /** The lines that hold each term. */
  index: Map<string, Line[]>;
}

/** A term on more lines than this tells them apart too little to be worth the time. */
const COMMON_TERM = 500;

/** The text is cut and indexed on first use, since a section cites few of a report's passages. */
export function exhibitOf(id: string, about: (string | undefined)[], text: string | Part[]): Exhibit {
  let lines: Line[] | undefined;
  return {
    id,
    about: [...new Set(about)].filter(Boolean).join(", "),
    get lines() {
      lines ??= linesOf(this, typeof text === "string" ? [{ text }] : text);
      return lines;
    },
    get index() {
      return indexOf(this);
    },
  };
}

const indexOf = remembered(({ lines }: Exhibit) => {
  const index = new Map<string, Line[]>();
  for (const line of lines) for (const term of new Set(termsOf(line.text))) addToGroup(index, term, line);
  return index;
});

/** The lines that share terms with a text, best first. Rare terms count most. */
export function rankLines(terms: Iterable<string>, exhibits: Exhibit[]): Line[] {
  const total = exhibits.reduce((sum, { lines }) => sum + lines.length, 0);
  const scores = new Map<Line, number>();
  const indexes = exhibits.map(({ index }) => index);
  const postings = [...new Set(terms)].map((term) => indexes.map((index) => index.get(term) ?? []));
  const sizeOf = (lists: Line[][]): number => lists.reduce((sum, { length }) => sum + length, 0);
  for (const lists of postings.sort((a, b) => sizeOf(a) - sizeOf(b))) {
    if (scores.size > 0 && sizeOf(lists) > COMMON_TERM) break;
    const holders = lists.flat();
    const weight = rarity(holders.length, total);
    for (const line of holders) scores.set(line, (scores.get(line) ?? 0) + weight);
  }
  return [...scores].sort((a, b) => b[1] - a[1]).map(([line]) => line);
}

/** A number in a source. One from a title, heading or date has no line. */
export interface Given {
  reading: Reading;
  /** As it is written. */
  text?: string;
  line?: Line;
}

// Many claims cite one source, and most sources are never asked for some of what is derived from them.
export const numbersOf = remembered((exhibit: Exhibit): Given[] => {
  const read = (text: string, line?: Line): Given[] => [
    ...figuresIn(text).flatMap((figure) => figure.readings.map((reading) => ({ reading, text: figure.text, line }))),
    ...impliedReadings(text).map((reading) => ({ reading, line })),
  ];
  return [...exhibit.lines.flatMap((line) => read(line.text, line)), ...read(labelsOf(exhibit))];
});

export const numbersByValue = remembered((exhibit: Exhibit) => {
  const byValue = new Map<number, Given[]>();
  for (const given of numbersOf(exhibit)) {
    addToGroup(byValue, given.reading.value, given);
  }
  return byValue;
});

/** All its words, in the form in which quotations are compared. */
export const wordingIn = remembered((exhibit: Exhibit) => wordingOf(wholeText(exhibit)));

export const wholeText = remembered((exhibit: Exhibit) =>
  [labelsOf(exhibit), ...partsOf(exhibit).map(({ text }) => text)].join("\n"),
);

/** The words for numbers and denials that code knows are English, so their absence means nothing in another language. */
export const isEnglish = remembered((exhibit: Exhibit) => {
  const text = wholeText(exhibit);
  return (text.match(/\b(?:the|and|of|with|were|it|from|has)\b/gi)?.length ?? 0) >= text.length / 300;
});

export const partsOf = remembered(({ lines }: Exhibit) => [...new Set(lines.map(({ part }) => part))]);

function labelsOf(exhibit: Exhibit): string {
  return [exhibit.about, ...new Set(partsOf(exhibit).map(({ heading }) => heading ?? ""))].join("\n");
}
