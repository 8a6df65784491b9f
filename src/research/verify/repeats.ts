// The two things that code can settle without knowing what words mean: a claim is its source's own sentence, or is
// that sentence with another figure.
import { remembered } from "../../remembered.ts";
import { type Exhibit, isEnglish, partsOf, wordingIn } from "./exhibits.ts";
import { bearsOut } from "./figures/compare.ts";
import { type Figure, splitAtFigures } from "./figures/read.ts";
import type { Line } from "./lines.ts";
import type { Claim, ClaimNote } from "./types.ts";
import { wordingOf } from "./wording.ts";

const LINES_COMPARED = 30;
/** A section with one of these may report a sentence without asserting it. They only ever withhold a verdict. */
const DISOWNING =
  /\b(?:myths?|misconce\w+|false\w*|untrue|true|wrong\w*|incorrect|mistak\w+|rumou?rs?|hoax\w*|debunk\w+|fiction\w*|facts?|reality|claims?|belie\w+|supersed\w+|obsolete|outdated|retract\w+|correction|suppose|imagine)\b|[?:]$|~~/im;

const wordingOfLine = remembered(({ text }: Line) => wordingOf(text));

/** The lines that a claim repeats, where that alone bears it out. */
export function repeatedLines(claim: Claim, ranked: Line[]): Line[] {
  const wording = wordingOf(claim.text);
  const near = ranked.slice(0, LINES_COMPARED);
  if (claim.quoted) {
    const holders = claim.exhibits.filter((exhibit) => wordingIn(exhibit).includes(wording));
    const lines = near.filter((line) => holders.includes(line.exhibit) && wording.includes(wordingOfLine(line)));
    // Half a sentence may say the opposite of the whole.
    const wordings = lines.map(wordingOfLine);
    return wordings.some((one) => wording.startsWith(one)) && wordings.some((one) => wording.endsWith(one))
      ? lines
      : [];
  }
  const same = claim.header || claim.code ? [] : near.filter((line) => wordingOfLine(line) === wording);
  return same.every(isAsserted) ? same.slice(0, 1) : [];
}

function isAsserted({ kind, exhibit, part, text }: Line): boolean {
  const isPlainSentence = kind === "prose" && /^[^"“‘«].*\.$/s.test(text);
  return isPlainSentence && isEnglish(exhibit) && !disowningSections(exhibit).has(part.heading);
}

const disowningSections = remembered((exhibit: Exhibit) => {
  const parts = partsOf(exhibit).filter(({ heading = "", text }) =>
    DISOWNING.test(`${exhibit.about}\n${heading}\n${text}`),
  );
  return new Set(parts.map(({ heading }) => heading));
});

/** One sentence of the source, and no other, opens with the claim's very words and has another amount among them. */
export function changedFigure(claim: Claim, ranked: Line[], missing: Figure[]): ClaimNote[] {
  const claimed = splitAtFigures(claim.text);
  if (claim.header || claimed.figures.length === 0) return [];
  const frameOf = (words: string[]): string => words.map(wordingOf).join("#");
  const frame = frameOf(claimed.words);
  const twins = ranked
    .slice(0, LINES_COMPARED)
    .filter(({ kind }) => kind !== "laid-out")
    .flatMap(openingClauses)
    .filter(({ words }) => words.length === claimed.words.length && frameOf(words) === frame);
  const given = twins.length === 1 ? (twins[0]?.figures ?? []) : [];
  const [change, ...others] = given
    .map((source, index) => ({ source, figure: claimed.figures[index] as Figure }))
    .filter(({ source, figure }) => !source.readings.some((reading) => bearsOut(reading, figure)));
  if (!change || others.length > 0 || !areComparable(change.figure, change.source)) return [];
  const reason = `The source gives ${change.source.text}, not ${change.figure.text}.`;
  const isAmount = change.figure.kind === "amount";
  if (missing.some(({ text }) => text === change.figure.text)) {
    // What happened in one year may have happened again "two years later".
    return [{ weight: isAmount ? "fault" : "conflict", reason }];
  }
  // The source has the figure somewhere else, and may mean it for another time, unless both sentences name the same one.
  const isDated = claimed.figures.some(({ kind }) => kind === "year");
  return [{ weight: isAmount && isDated ? "conflict" : "doubt", reason }];
}

const openingClauses = remembered(({ text }: Line) =>
  [...text.matchAll(/[,;] |$/g)].map(({ index }) => splitAtFigures(text.slice(0, index))),
);

/** A bound leaves room, and two units or calendars may give one quantity two numbers. */
function areComparable(first: Figure, second: Figure): boolean {
  const [a, b] = [first.readings[0], second.readings[0]];
  if (!a || !b || first.hedge || first.kind !== second.kind) return false;
  if (first.kind === "year") return Math.abs(a.value - b.value) < 100;
  return first.kind === "amount" && a.unit?.dimension === b.unit?.dimension;
}
