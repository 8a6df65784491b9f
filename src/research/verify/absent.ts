// Whether a figure that code did not find is really not there. Each test here rules out one way of being wrong.
import { sum } from "../../lists.ts";
import { remembered } from "../../remembered.ts";
import { shows } from "./computed.ts";
import { type Exhibit, isEnglish, numbersOf, partsOf } from "./exhibits.ts";
import { type Figure, figuresIn, type Reading } from "./figures/read.ts";
import type { Line } from "./lines.ts";
import type { Claim } from "./types.ts";

/** A whole number up to this may have been counted from a list. */
const COUNTABLE = 20;
const LINES_COMBINED = 4;
const MOST_OPERANDS = 30;

export function isAbsent(figure: Figure, claim: Claim, ranked: Line[]): boolean {
  const [{ value, unit } = { value: 0 }] = figure.readings;
  const isExactAmount = figure.kind === "amount" && /\d/.test(figure.text) && !figure.hedge;
  const isCountable = !unit && Number.isInteger(value) && value <= COUNTABLE;
  const isReadersOwn = claim.basis === "reasoned" || /\byour?\b/i.test(claim.text);
  if (!isExactAmount || isCountable || isReadersOwn || !claim.exhibits.every(hasKnownNumbers)) return false;
  const others = figuresIn(claim.text).filter(({ text }) => text !== figure.text);
  const groups = [others, ...ranked.slice(0, LINES_COMBINED).map(({ text }) => figuresIn(text))];
  const operands = groups.map((figures) => figures.flatMap(({ readings }) => readings[0] ?? []));
  return !isConverted(figure, operands.flat()) && !derivations(operands).some((derived) => shows(figure, derived));
}

/** Longer sums than `isAbsent` tries can make almost anything of a table, and almost any rate or ratio of two amounts. */
export function mayBeWorkedOut({ readings: [claimed] }: Figure, { exhibits }: Claim): boolean {
  if (exhibits.some(hasTable)) return true;
  const isQuotient = claimed?.unit ? claimed.unit.dimension === "share" : !Number.isInteger(claimed?.value);
  return isQuotient && sum(exhibits.map((exhibit) => numbersOf(exhibit).length)) > 1;
}

const hasTable = remembered((exhibit: Exhibit) => numbersOf(exhibit).some(({ line }) => line?.kind === "laid-out"));

/** Code knows the number words of English, and a table has none. Recognised text may hold a misread digit. */
const hasKnownNumbers = remembered((exhibit: Exhibit): boolean => {
  const isTable = exhibit.lines.every(({ kind }) => kind === "laid-out");
  return (isEnglish(exhibit) || isTable) && !partsOf(exhibit).some(({ ocr }) => ocr);
});

/** A conversion is rounded more freely than a figure: 18 inches become 460 mm. */
function isConverted({ readings: [claimed] }: Figure, given: Reading[]): boolean {
  return given.some(({ value, unit }) => {
    if (!unit || unit.dimension !== claimed?.unit?.dimension || unit.factor === claimed.unit.factor) return false;
    return Math.abs((value * unit.factor) / claimed.unit.factor / claimed.value - 1) < 0.05;
  });
}

/** What one step of arithmetic makes of the figures nearest to the claim: totals, remainders, changes and shares. */
function derivations(groups: Reading[][]): number[] {
  const all = groups.flat().slice(0, MOST_OPERANDS);
  const alike = (readings: Reading[], { unit }: Reading) =>
    readings.filter((other) => other.unit?.dimension === unit?.dimension).map(({ value }) => value);
  const totals = [all, ...groups].flatMap((group) => group.map((reading) => sum(alike(group, reading))));
  const remainders = all.flatMap(({ value, unit }) => (unit?.dimension === "share" ? 100 - value : []));
  const ofPairs = all.flatMap((first) =>
    all.flatMap((second) => {
      const [a, b] = [first.value, second.value];
      if (first === second) return [];
      const isAlike = first.unit?.dimension === second.unit?.dimension;
      if (isAlike) return [a + b, (a + b) / 2, Math.abs(a - b), a / b, Math.abs(a - b) / b];
      return second.unit?.dimension === "share" ? [(a * b) / 100] : [a * b, a / b];
    }),
  );
  return [...totals, ...remainders, ...ofPairs];
}
