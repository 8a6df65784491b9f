// A result keeps every case's mark, so that results can be joined and compared in pairs later.
import { z } from "zod";
import { addUsage, NO_USAGE } from "../engine/usage.ts";
import { UsageError } from "../errors.ts";
import { sum, uniqueBy } from "../lists.ts";
import { ARMS } from "./arms.ts";
import { type Estimate, estimate, pairedDifference } from "./statistics.ts";
import { type Batch, type Mark, type Score, SHIPPED } from "./types.ts";

const place = { suite: z.string(), data: z.string(), arm: z.string() };
const usage = z.object({
  model_calls: z.number(),
  input_tokens: z.number(),
  output_tokens: z.number(),
  cost_usd: z.number().nullable(),
});
const sample = z.object({
  id: z.string(),
  value: z.number().nullable(),
  weight: z.number().optional(),
  note: z.string().optional(),
});

/** What was measured. The figures in a `Result` are worked out from it. */
export const Measured = z.object({
  runs: z.array(z.string()),
  models: z.array(z.string()),
  judges: z.array(z.string()),
  judging: usage,
  scores: z.array(
    z.object({
      ...place,
      name: z.string(),
      unit: z.enum(["share", "count"]),
      better: z.enum(["higher", "lower", "neither"]),
      skipped: z.string().optional(),
      samples: z.array(sample),
    }),
  ),
  costs: z.array(z.object({ ...place, cases: z.number(), usage, seconds: z.number() })),
});
export type Measured = z.infer<typeof Measured>;

type Series = Measured["scores"][number];
export type Row = Series & { estimate?: Estimate; unscored: number };

export interface Difference extends Omit<Series, "samples" | "skipped">, Estimate {
  against: string;
  /** `unclear` when the interval holds zero. */
  verdict: "better" | "worse" | "differs" | "unclear";
}

export interface Result extends Measured {
  scores: Row[];
  /** Each baseline minus the arm that it is compared with. */
  differences: Difference[];
}

type Place = Pick<Series, "suite" | "data" | "arm">;
const placeOf = ({ suite, data, arm }: Place): string => JSON.stringify([suite, data, arm]);
const keyOf = (series: Series): string => placeOf(series) + series.name;

/** A suite's marks, as one series for each score and arm. */
export function seriesOf(batch: Batch, scores: Record<string, Score>, marks: Mark[], hasJudge: boolean): Series[] {
  return Object.entries(scores).flatMap(([name, { count, better, needs = [] }]): Series[] => {
    const about = { suite: batch.suite, data: batch.data, name, better: better ?? ("higher" as const) };
    const unit = count ? "count" : "share";
    const own = marks.filter(({ score }) => score === name);
    const lacking = needs.filter((need) => (need === "model" ? !batch.model : !hasJudge));
    const why = lacking.length > 0 ? `needs a ${lacking.join(" and a ")}` : batch.trials.length === 0 && "not run";
    if (own.length === 0) return why ? [{ ...about, unit, arm: SHIPPED, skipped: why, samples: [] }] : [];
    return [...new Set(own.map(({ arm }) => arm))].map((arm) => {
      const samples = own.filter((mark) => mark.arm === arm).map((mark) => sample.parse(mark));
      return { ...about, unit, arm, samples };
    });
  });
}

export function costsOf({ suite, data, trials }: Batch): Measured["costs"] {
  return joinCosts(trials.map(({ arm, usage, seconds }) => ({ suite, data, arm, cases: 1, usage, seconds })));
}

function joinCosts(costs: Measured["costs"]): Measured["costs"] {
  return uniqueBy(costs, placeOf).map((first) => {
    const same = costs.filter((cost) => placeOf(cost) === placeOf(first));
    return {
      ...first,
      cases: sum(same.map(({ cases }) => cases)),
      usage: same.map((cost) => cost.usage).reduce(addUsage, NO_USAGE),
      seconds: sum(same.map(({ seconds }) => seconds)),
    };
  });
}

/** Joins measurements of different cases or arms, and works out the figures. */
export function resultOf(parts: Measured[]): Result {
  const all = parts.flatMap((part) => part.scores);
  const isMeasured = ({ suite, name }: Series) =>
    all.some((it) => it.suite === suite && it.name === name && !it.skipped);
  const kept = all.filter((series) => !series.skipped || !isMeasured(series));
  const position = ({ suite, data, name }: Series) =>
    kept.findIndex((other) => other.suite === suite && other.data === data && other.name === name);
  const scores = uniqueBy(kept, keyOf)
    .sort((a, b) => position(a) - position(b))
    .map((first) => rowOf(first, kept));
  const distinct = (field: "runs" | "models" | "judges") => [...new Set(parts.flatMap((part) => part[field]))];
  return {
    runs: distinct("runs"),
    models: distinct("models"),
    judges: distinct("judges"),
    judging: parts.map(({ judging }) => judging).reduce(addUsage, NO_USAGE),
    scores,
    differences: scores.flatMap((row) => {
      const against = ARMS[row.arm]?.against ?? "";
      const reference = scores.find((other) => keyOf(other) === keyOf({ ...row, arm: against }));
      return (reference && differenceOf(reference, row)) ?? [];
    }),
    costs: joinCosts(parts.flatMap((part) => part.costs)),
  };
}

function rowOf(first: Series, all: Series[]): Row {
  const samples = all.filter((series) => keyOf(series) === keyOf(first)).flatMap((series) => series.samples);
  if (uniqueBy(samples, ({ id }) => id).length < samples.length) {
    throw new UsageError(`"${first.name}" is measured twice on the same case. Compare those results instead.`);
  }
  const unscored = samples.filter(({ value }) => value === null).length;
  return { ...first, estimate: estimate(samples, first.unit === "share"), unscored, samples };
}

function differenceOf(before: Series, { samples, suite, data, arm, name, unit, better }: Series) {
  const difference = pairedDifference(before.samples, samples, unit === "share");
  if (!difference) return undefined;
  const [low, high] = difference.interval ?? [0, 0];
  const verdict = low > 0 || high < 0 ? direction(difference.mean, better) : "unclear";
  return { suite, data, arm, name, unit, better, against: before.arm, ...difference, verdict } satisfies Difference;
}

function direction(change: number, better: Series["better"]): "better" | "worse" | "differs" {
  if (better === "neither") return "differs";
  return change > 0 === (better === "higher") ? "better" : "worse";
}

export interface Comparison {
  differences: Difference[];
  regressions: Difference[];
  /** Scores of the earlier result that the later one lacks, on the same cases. */
  missing: string[];
}

/** With `strict`, any fall is a regression. That suits scores that need no model, which never vary by chance. */
export function compareResults(before: Result, after: Result, { strict = false } = {}): Comparison {
  const pairs = before.scores
    .filter((row) => row.estimate)
    .map((row) => {
      const later = after.scores.find((other) => keyOf(other) === keyOf(row));
      return { row, difference: later && differenceOf(row, later) };
    });
  const differences = pairs.flatMap(({ difference }) => difference ?? []);
  if (differences.length === 0) throw new UsageError("The two results have no scored case in common.");
  const fell = ({ mean, better }: Difference) => Math.abs(mean) > 1e-9 && direction(mean, better) === "worse";
  return {
    differences,
    regressions: differences.filter((difference) => (strict ? fell(difference) : difference.verdict === "worse")),
    missing: pairs.flatMap(({ row, difference }) => (difference ? [] : `${row.suite}: ${row.name} (${row.arm})`)),
  };
}
