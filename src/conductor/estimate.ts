import type { Run, Usage } from "../engine/types.ts";
import { describeUsage } from "../engine/usage.ts";
import type { Brief } from "./documents.ts";

/** Thousands of tokens for the rest of a build, from few turns with no rework to many turns with some. */
const THOUSANDS_OF_TOKENS = { small: [150, 600], medium: [400, 1500], large: [1000, 4000] } as const;
const INTERFACE_FACTOR = 2;

const count = new Intl.NumberFormat("en", { notation: "compact", compactDisplay: "long", maximumFractionDigits: 1 });
const dollars = (amount: number): string => `$${amount.toFixed(2)}`;

/** The caps, with a rough guess at what the brief will take. It reads the budget, so call it inside a step. */
export function estimateFor(run: Run, brief: Brief): string {
  const { caps, usage } = run.budget();
  const range = THOUSANDS_OF_TOKENS[brief.size].map(
    (size) => size * 1000 * (brief.hasInterface ? INTERFACE_FACTOR : 1),
  );
  const rate = usage.cost_usd && usage.cost_usd / (usage.input_tokens + usage.output_tokens);
  const cost = rate
    ? `, or ${range.map((tokens) => dollars(tokens * rate)).join(" to ")} at this run's rate so far`
    : "";
  const tokens = range.map((amount) => count.format(amount)).join(" to ");
  const text =
    `A rough estimate for a ${brief.size} change: ${tokens} tokens${cost}. The caps are ${dollars(caps.cost_usd)}, ` +
    `${count.format(caps.tokens)} tokens and ${duration(caps.seconds)}. At a cap the run keeps its work and waits.`;
  run.emit("estimate", text, { tokens: range, caps });
  return text;
}

export function describeSpending(usage: Usage, seconds: number): string {
  return `${describeUsage(usage)}, in ${duration(seconds)} of work.`;
}

function duration(seconds: number): string {
  const [unit, size] = seconds >= 7200 ? ["hour", 3600] : seconds >= 120 ? ["minute", 60] : ["second", 1];
  const format = new Intl.NumberFormat("en", { style: "unit", unit, unitDisplay: "long", maximumFractionDigits: 1 });
  return format.format(seconds / size);
}
