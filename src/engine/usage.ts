import type { Usage } from "./types.ts";

export const NO_USAGE: Usage = { model_calls: 0, input_tokens: 0, output_tokens: 0, cost_usd: 0 };

export function addUsage(a: Usage, b: Usage): Usage {
  return {
    model_calls: a.model_calls + b.model_calls,
    input_tokens: a.input_tokens + b.input_tokens,
    output_tokens: a.output_tokens + b.output_tokens,
    cost_usd: a.cost_usd === null || b.cost_usd === null ? null : a.cost_usd + b.cost_usd,
  };
}

export function describeUsage({ model_calls, input_tokens, output_tokens, cost_usd }: Usage): string {
  const tokens = (input_tokens + output_tokens).toLocaleString("en-US");
  const cost = cost_usd === null ? "price unknown" : `$${cost_usd.toFixed(cost_usd > 0 && cost_usd < 0.1 ? 4 : 2)}`;
  return `${model_calls} model ${model_calls === 1 ? "call" : "calls"}, ${tokens} tokens, ${cost}`;
}
