import type { Amount, Cap, ChargeRequest } from "../engine/types.ts";
import type { Price } from "./catalog.ts";
import { worstCost } from "./prices.ts";
import { FRAMING, LEAST_OUTPUT_TOKENS } from "./tokens.ts";

/** What to reserve for a prompt of at most `input` tokens, and a reply of at most `output`. */
export function reservation(price: Price | undefined, input: number, output: number): ChargeRequest {
  const amount = (reply: number): Amount => ({ tokens: input + reply, cost_usd: worstCost(price, input, reply) });
  return { most: amount(output), least: amount(Math.min(output, LEAST_OUTPUT_TOKENS)) };
}

/** The output limit that keeps a call within its grant, and the cap that made it less than `wanted`. */
export function grantedOutput(
  price: Price | undefined,
  input: number,
  wanted: number,
  grant: Amount,
): { tokens: number; cap?: Cap } {
  const byTokens = Math.min(wanted, Math.floor(grant.tokens - input));
  const tokens = largest(byTokens, (output) => worstCost(price, input, output) <= grant.cost_usd + ROUNDING_USD);
  if (tokens === wanted) return { tokens };
  return { tokens: Math.max(1, tokens), cap: tokens < byTokens ? "cost" : "tokens" };
}

/** The bytes of prompt that `left` can reserve beside a reply of `output` tokens. */
export function affordableInput(price: Price | undefined, output: number, left: Amount): number {
  const most = Math.min(Math.floor(left.tokens - output), Number.MAX_SAFE_INTEGER);
  const input = largest(most, (tokens) => worstCost(price, tokens, output) <= left.cost_usd);
  return Math.max(0, input - FRAMING.request - FRAMING.schema - FRAMING.message);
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
