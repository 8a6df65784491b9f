import type { Run, Usage } from "../engine/types.ts";
import { describeUsage, hostNotice } from "../engine/usage.ts";
import { isHost } from "../models/choice.ts";
import { resolveEndpoint } from "../models/endpoint.ts";
import { costOf } from "../models/prices.ts";
import type { Brief } from "./documents.ts";
import type { Build } from "./teams/types.ts";

/** Thousands of tokens for the rest of a build, from few turns with no rework to many turns with some. */
const THOUSANDS_OF_TOKENS = { small: [20, 150], medium: [400, 1500], large: [1000, 4000] } as const;
const INTERFACE_FACTOR = 2;
/** Agents mostly read, and much of what they read again comes from the cache. */
const TYPICAL_CALL = { input: 19_000, cacheRead: 10_000, output: 1000 };
const TYPICAL_CALL_TOKENS = TYPICAL_CALL.input + TYPICAL_CALL.output;

const count = new Intl.NumberFormat("en", { notation: "compact", maximumFractionDigits: 1 });
const dollars = (amount: number): string => `$${amount.toFixed(2)}`;

/** The caps, with a rough guess at what the brief will take. It reads the budget, so call it inside a step. */
export function estimateFor(run: Run, brief: Brief, { input, settings }: Pick<Build, "input" | "settings">): string {
  const { caps } = run.budget();
  const atCap = "At a cap the run keeps its work and waits.";
  if (isHost(input.model)) {
    return `Your coding agent does the work, on its own plan. The caps are ${caps.tasks} tasks, ${caps.tool_calls} tool calls and ${duration(caps.seconds)}. ${atCap}`;
  }
  const factor = 1000 * (brief.hasInterface ? INTERFACE_FACTOR : 1);
  const range = THOUSANDS_OF_TOKENS[brief.size].map((thousands) => thousands * factor);
  const price = input.model && resolveEndpoint(input.model, "main", settings).price;
  const costs = price && range.map((tokens) => (tokens / TYPICAL_CALL_TOKENS) * costOf(price, TYPICAL_CALL));
  const tokens = `${range.map((amount) => count.format(amount)).join(" to ")} tokens`;
  return (
    `A rough estimate for a ${brief.size} change: ${tokens}${costs ? `, ${costs.map(dollars).join(" to ")}` : ""}. ` +
    `The caps are ${dollars(caps.cost_usd)}, ${count.format(caps.tokens)} tokens and ${duration(caps.seconds)}. ` +
    atCap
  );
}

export function describeSpending(usage: Usage, seconds: number): string {
  return `${describeUsage(usage)}, in ${duration(seconds)} of work. ${hostNotice(usage)}`.trim();
}

function duration(seconds: number): string {
  const [unit, size] = seconds >= 7200 ? ["hour", 3600] : seconds >= 120 ? ["minute", 60] : ["second", 1];
  const format = new Intl.NumberFormat("en", { style: "unit", unit, unitDisplay: "long", maximumFractionDigits: 1 });
  return format.format(seconds / size);
}
