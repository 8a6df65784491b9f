import { createRequire } from "node:module";
import { PRICES, PROVIDERS, type Price, REROUTED } from "./catalog.ts";
import { parseModel } from "./choice.ts";
import { registeredModel } from "./custom.ts";

export interface TokenCounts {
  /** All of the prompt, cached or not. */
  input: number;
  /** Thinking included. */
  output: number;
  cacheRead?: number;
  cacheWrite?: number;
}

export function findPrice(name: string): Price | undefined {
  const { provider, id } = parseModel(name);
  if (provider === "ollama") return { input: 0, output: 0 };
  if (provider === "custom") return registeredModel(id).price;
  return PRICES[REROUTED[name] ?? name] ?? (PROVIDERS[provider].hosted && publishedPrice(provider, id));
}

export function costOf(price: Price, { input, output, cacheRead = 0, cacheWrite = 0 }: TokenCounts): number {
  const multiple = price.long && input > price.long.above ? price.long : { input: 1, output: 1 };
  const inputCost =
    Math.max(0, input - cacheRead - cacheWrite) * price.input +
    cacheRead * (price.cacheRead ?? price.input) +
    cacheWrite * (price.cacheWrite ?? price.input);
  return (inputCost * multiple.input + output * price.output * multiple.output) / 1e6;
}

/** The most that these tokens can cost. Writing a prompt to the cache can cost more than reading it plain. */
export function worstCost(price: Price | undefined, input: number, output: number): number {
  if (!price) return 0;
  return Math.max(costOf(price, { input, output }), costOf(price, { input, output, cacheWrite: input }));
}

type PriceList = typeof import("@pydantic/genai-prices");
type Rate = number | { base: number; tiers: { start: number; price: number }[] } | undefined;

/** The bundled list covers the older models that the catalog leaves out. It is large, so it loads only for them. */
function publishedPrice(providerId: string, id: string): Price | undefined {
  const { calcPrice }: PriceList = createRequire(import.meta.url)("@pydantic/genai-prices");
  const rates = calcPrice({ input_tokens: 1, output_tokens: 1 }, id, { providerId })?.model_price;
  const base = (rate: Rate) => (typeof rate === "object" ? rate.base : rate);
  const topTier = (rate: Rate) => (typeof rate === "object" ? rate.tiers.at(-1) : undefined);
  const [input, output] = [base(rates?.input_mtok), base(rates?.output_mtok)];
  if (!rates || !input || !output) return undefined;
  const long = topTier(rates.input_mtok);
  return {
    input,
    output,
    cacheRead: base(rates.cache_read_mtok),
    cacheWrite: base(rates.cache_write_mtok),
    long: long && {
      above: long.start,
      input: long.price / input,
      output: (topTier(rates.output_mtok)?.price ?? output) / output,
    },
  };
}
