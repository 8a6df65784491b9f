// How figures are worded, for the terminal and the page alike.
import { describeUsage } from "../../engine/usage.ts";
import { ARMS, PREFERRED } from "../arms.ts";
import type { Result, Row } from "../result.ts";
import type { Estimate } from "../statistics.ts";

type Unit = Row["unit"];

export function figure(value: number, unit: Unit, signed = false): string {
  const text = (unit === "share" ? 100 * value : value).toFixed(1).replace(/^-(?=0\.0$)/, "");
  return signed && Number(text) > 0 ? `+${text}` : text;
}

export function meanOf({ estimate, skipped, unit }: Row): string {
  if (!estimate) return skipped ? "skipped" : "unscored";
  return figure(estimate.mean, unit) + (unit === "share" ? "%" : "");
}

export function intervalOf(estimate: Estimate | undefined, unit: Unit, signed = false): string {
  return estimate?.interval?.map((end) => figure(end, unit, signed)).join(" to ") ?? "";
}

export function casesOf({ estimate, unscored }: Row): string {
  return [estimate?.cases, unscored > 0 && `${unscored} unscored`].filter(Boolean).join(", ");
}

/** A preference means nothing without the arm that it is preferred to. */
export function armOf({ name, arm }: Row): string {
  return name === PREFERRED ? `${arm} to ${ARMS[arm]?.against}` : arm;
}

export const COST_COLUMNS = ["Calls", "Tokens", "Cost", "Seconds"];

/** For one case, on average. */
export function costCells({ cases, usage, seconds }: Result["costs"][number]): string[] {
  return [
    (usage.model_calls / cases).toFixed(1),
    Math.round((usage.input_tokens + usage.output_tokens) / cases).toLocaleString("en-US"),
    usage.cost_usd === null ? "unknown" : `$${(usage.cost_usd / cases).toFixed(4)}`,
    (seconds / cases).toFixed(seconds < cases ? 3 : 1),
  ];
}

export function headline({ scores, models, judges, judging }: Result): string {
  const sets = [...new Set(scores.map(({ data }) => (data === "built-in" ? "built-in (model-labelled)" : data)))];
  const judge = judges.length > 0 ? `${judges.join(", ")} (${describeUsage(judging)})` : "none";
  return `Data: ${sets.join(", ")}. Model: ${models.join(", ") || "none"}. Judge: ${judge}.`;
}

/** A suite's name, with its data set where the result has several. */
export function suiteLabel({ suite, data }: Pick<Row, "suite" | "data">, all: { data: string }[]): string {
  return all.every((other) => other.data === data) ? suite : `${suite} (${data})`;
}
