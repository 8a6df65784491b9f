import type { Figure, Reading } from "./read.ts";

/** How far from its source a figure may be when it says "about", and when it says "over" or "under". */
const ABOUT = 0.1;
const BOUND = 0.25;
/** What a table's header may say that its numbers are counted in. */
const TABLE_SCALES = [1e3, 1e4, 1e6, 1e8, 1e9].flatMap((scale) => [scale, 1 / scale]);

/** Whether a source's number bears out a claim's figure: the same, converted to its unit, or fairly rounded. */
export function bearsOut(given: Reading, figure: Figure, { inTable = false } = {}): boolean {
  return figure.readings.some((claimed) => {
    const value = inUnitOf(claimed, given);
    if (value === undefined) return false;
    if (figure.kind !== "amount") return isSame(value, claimed.value) || isYearOfDecade(value, figure);
    if (isSame(value, claimed.value) || roundsTo(value, claimed, figure.hedge)) return true;
    return inTable && TABLE_SCALES.some((scale) => isSame(value * scale, claimed.value));
  });
}

function inUnitOf({ unit: wanted }: Reading, { value, unit }: Reading): number | undefined {
  if (!wanted || !unit) return value;
  if (wanted.dimension === unit.dimension) return (value * unit.factor) / wanted.factor;
  if (wanted.dimension === "celsius" && unit.dimension === "fahrenheit") return (value - 32) / 1.8;
  if (wanted.dimension === "fahrenheit" && unit.dimension === "celsius") return value * 1.8 + 32;
  return undefined;
}

function isSame(first: number, second: number): boolean {
  return Math.abs(first - second) <= Math.abs(second) * 1e-13;
}

function isYearOfDecade(value: number, { text, readings }: Figure): boolean {
  return text.endsWith("0s") && readings[0]?.value === value - (value % 10);
}

export function roundsTo(value: number, claimed: Reading, hedge: Figure["hedge"]): boolean {
  const gap = value - claimed.value;
  if (Math.abs(gap) > claimed.value * BOUND) return false;
  const zeros = /0*$/.exec(String(Math.round(claimed.value / claimed.step)))?.[0].length ?? 0;
  const roundStep = claimed.step * 10 ** zeros;
  if (hedge === "over") return gap > 0 && gap <= roundStep;
  if (hedge === "under") return gap < 0 && -gap <= roundStep;
  // 1,200 can stand for 1,234 without a hedge, but 50 cannot stand for 54.
  const isLargeAndRound = claimed.step >= 1 && claimed.value >= 1000 && claimed.value / roundStep >= 10;
  const step = hedge || isLargeAndRound ? roundStep : claimed.step;
  return Math.abs(gap) <= Math.min(step / 2, claimed.value * ABOUT) * (1 + 1e-9);
}
