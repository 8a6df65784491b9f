import type { Amount, ChargeRequest } from "../engine/types.ts";
import type { Price } from "./catalog.ts";
import { worstCost } from "./prices.ts";

/** What to reserve for a prompt of at most `input` tokens, and an output limit from `least` to `wanted`. */
export function reservation(price: Price | undefined, input: number, wanted: number, least: number): ChargeRequest {
  const amount = (output: number): Amount => ({ tokens: input + output, cost_usd: worstCost(price, input, output) });
  return { most: amount(wanted), least: amount(least) };
}

/** The output limit that keeps a call within its grant. */
export function grantedOutput(price: Price | undefined, input: number, wanted: number, grant: Amount): number {
  const byTokens = Math.min(wanted, grant.tokens - input);
  return largest(byTokens, (output) => worstCost(price, input, output) <= grant.cost_usd + ROUNDING_USD);
}

const ROUNDING_USD = 1e-12;

/** The largest whole number up to `most` that fits, or 0. Prices have steps, so this searches and does not divide. */
function largest(most: number, fits: (count: number) => boolean): number {
  let [low, high] = [0, most];
  while (low < high) {
    const middle = low + Math.ceil((high - low) / 2);
    if (fits(middle)) low = middle;
    else high = middle - 1;
  }
  return low;
}
