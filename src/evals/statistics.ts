// Means and paired differences, with 95% intervals. The case is the unit, since the sentences of one report are not independent.

import { sum } from "../lists.ts";
import type { Sample } from "./types.ts";

export interface Estimate {
  mean: number;
  /** Null with a single case. */
  interval: [number, number] | null;
  cases: number;
}

type Scored = Sample & { value: number };

const Z = 1.959964;
/** Student's t at 97.5%, for 1 to 4 degrees of freedom. From there on a series is exact to two decimals. */
const SMALL_T = [12.706, 4.303, 3.182, 2.776];

const weightOf = ({ weight = 1 }: Sample): number => weight;
const isScored = (sample: Sample): sample is Scored => sample.value !== null && weightOf(sample) > 0;

export function estimate(samples: Sample[], isShare: boolean): Estimate | undefined {
  const scored = samples.filter(isScored);
  if (scored.length === 0) return undefined;
  const { mean, residuals } = centred(scored);
  return around(mean, margin(residuals, scored, isShare), scored.length, [0, isShare ? 1 : Infinity]);
}

/** `after` minus `before`, on the cases that both scored. */
export function pairedDifference(before: Sample[], after: Sample[], isShare: boolean): Estimate | undefined {
  const earlier = new Map(before.filter(isScored).map((sample) => [sample.id, sample]));
  const paired = after.filter(isScored).filter(({ id }) => earlier.has(id));
  if (paired.length === 0) return undefined;
  const [a, b] = [centred(paired.flatMap(({ id }) => earlier.get(id) ?? [])), centred(paired)];
  const residuals = b.residuals.map((residual, index) => residual - (a.residuals[index] ?? 0));
  const limit = isShare ? 1 : Infinity;
  return around(b.mean - a.mean, margin(residuals, paired, isShare), paired.length, [-limit, limit]);
}

/** The weighted mean, and how far each case pulls it. */
function centred(samples: Scored[]): { mean: number; residuals: number[] } {
  const total = sum(samples.map(weightOf));
  const mean = sum(samples.map((sample) => sample.value * weightOf(sample))) / total;
  const residuals = samples.map((sample) => ((sample.value - mean) * weightOf(sample) * samples.length) / total);
  return { mean, residuals };
}

function margin(residuals: number[], samples: Sample[], isShare: boolean): number {
  const n = residuals.length;
  const spread = Math.sqrt(sum(residuals.map((residual) => residual ** 2)) / (n - 1));
  if (spread > 1e-9 || !isShare) return (studentT(n - 1) * spread) / Math.sqrt(n);
  // When all cases agree their spread is zero, which overstates certainty. Wilson's bound is used instead.
  return Z ** 2 / (Math.max(n, sum(samples.map(weightOf))) + Z ** 2);
}

function studentT(degrees: number): number {
  const terms = [Z, (Z ** 3 + Z) / 4, (5 * Z ** 5 + 16 * Z ** 3 + 3 * Z) / 96, 2.5558];
  return SMALL_T[degrees - 1] ?? sum(terms.map((term, power) => term / degrees ** power));
}

function around(mean: number, margin: number, cases: number, [least, most]: [number, number]): Estimate {
  return { mean, cases, interval: cases > 1 ? [Math.max(least, mean - margin), Math.min(most, mean + margin)] : null };
}

/** `part` of `whole` items, as a sample's value and weight. */
export function share(part: number, whole: number): Pick<Sample, "value" | "weight"> {
  return { value: whole === 0 ? 0 : part / whole, weight: whole };
}

/** Weights under which each label counts the same, so that the mean of right answers is the balanced accuracy. */
export function balancingWeights(labels: string[]): Map<string, number> {
  const kinds = [...new Set(labels)];
  const weight = (kind: string) => labels.length / kinds.length / labels.filter((label) => label === kind).length;
  return new Map(kinds.map((kind) => [kind, weight(kind)]));
}
