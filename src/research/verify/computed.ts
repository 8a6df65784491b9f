// The check of a computed statement: its formula works out, from figures that are given, to the figure that it shows.
import { numbersOf } from "./exhibits.ts";
import { roundsTo } from "./figures/compare.ts";
import { workOut } from "./figures/formula.ts";
import { type Figure, figuresIn, type Reading } from "./figures/read.ts";
import type { Line } from "./lines.ts";
import type { Claim, ClaimNote } from "./types.ts";

export interface Working {
  findings: ClaimNote[];
  /** The claim's figures that its formulas account for, as results or as operands. */
  explained: Figure[];
  /** For each operand that was found, the lines that give it. */
  holders: Line[][];
}

/** A formula may count in millions where the text counts in billions. Whether that is the right scale is the model's to say. */
const SCALES = [1, 1e3, 1e6, 1e9, 1e12, 1e4, 1e8].flatMap((scale) => [scale, 1 / scale]);
/** What converts one unit to another. So do the whole numbers up to 12, and the powers of ten. */
const CONSTANTS = [24, 30, 52, 60, 360, 365, 366, 1024, 3600];

/** The figures that need no source: the user's own, and those that the report has worked out. */
export function repeatable({ topic = "", worked = [] }: Claim): Reading[] {
  return [topic, ...worked].flatMap((text) => figuresIn(text)).flatMap(({ readings }) => readings);
}

export function checkWorking(claim: Claim, formulas: string, figures: Figure[]): Working {
  const working: Working = { findings: [], explained: [], holders: [] };
  const given = claim.exhibits.flatMap(numbersOf);
  const known = repeatable(claim);
  const steps = formulas.split(";").flatMap((formula) => formula.replace(/^\s*=/, "").split(/[=≈]/)[0]?.trim() || []);
  const unshown = new Map<number, string>();
  for (const formula of steps) {
    const worked = workOut(formula);
    if (!worked) {
      working.findings.push({ weight: "fault", reason: `The formula ${formula} cannot be worked out.` });
      continue;
    }
    for (const operand of new Set(worked.operands)) {
      const isOperand = (reading: Reading): boolean => isAtSomeScale(reading.value, operand);
      const earlier = [...unshown.keys()].find((value) => isRounded(Math.abs(value), operand));
      if (earlier !== undefined) unshown.delete(earlier);
      working.explained.push(...figures.filter(({ readings }) => readings.some(isOperand)));
      if (isConstant(operand) || earlier !== undefined || known.some(isOperand)) continue;
      const holders = given.filter(({ reading }) => isOperand(reading));
      if (holders.length > 0) working.holders.push(holders.flatMap(({ line }) => line ?? []));
      else working.findings.push({ weight: "doubt", reason: `The formula's ${operand} was not found in the source.` });
    }
    const result = Math.abs(worked.value);
    const results = figures.filter((figure) => shows(figure, result) || showsRounded(figure, result));
    working.explained.push(...results);
    known.push(...results.flatMap(({ readings }) => readings));
    if (results.length === 0) unshown.set(worked.value, formula);
  }
  // A result may be put in words, such as "nearly doubled". But a figure in its place that is not the result is wrong.
  const showsOther = figures.some(
    (figure) => figure.kind === "amount" && /\d/.test(figure.text) && !working.explained.includes(figure),
  );
  for (const [value, formula] of unshown) {
    working.findings.push({ weight: showsOther ? "fault" : "doubt", reason: `${formula} is ${written(value)}.` });
  }
  return working;
}

const written = (value: number): number => Number(value.toFixed(Math.abs(value) < 1 ? 8 : 4));

/** Whether a figure is the value, at the precision that it shows. A sign is put in words, so the model checks it. */
export function shows({ readings, hedge }: Figure, value: number): boolean {
  return readings.some((reading) => {
    const dimension = reading.unit?.dimension;
    const isShare = dimension === "share" || dimension === "points";
    const scales = isShare ? [1, 100] : SCALES.filter((scale) => scale === 1 || reading.step > 1);
    return scales.some(
      (scale) =>
        Math.abs(value * scale - reading.value) <= (reading.step / 2) * (1 + 1e-9) ||
        roundsTo(value * scale, reading, hedge),
    );
  });
}

/** 457.2 mm may be given as 460 mm. One significant digit would be too loose. */
function showsRounded({ readings }: Figure, value: number): boolean {
  const rounded = [2, 3].map((digits) => Number(value.toPrecision(digits)));
  return readings.some((reading) => reading.step >= 1 && rounded.includes(reading.value));
}

function isRounded(value: number, operand: number): boolean {
  return Number(value.toFixed(String(operand).split(".")[1]?.length ?? 0)) === operand;
}

/** A rate of 15% is 0.15 in a formula. */
function isAtSomeScale(given: number, operand: number): boolean {
  return [...SCALES, 0.01].some((scale) => Math.abs(given * scale - operand) <= operand * 1e-12);
}

function isConstant(value: number): boolean {
  return (Number.isInteger(value) && value <= 12) || Number.isInteger(Math.log10(value)) || CONSTANTS.includes(value);
}
