import { createRequire } from "node:module";
import type { PriceOptions } from "@pydantic/genai-prices";
import { PRICES, type Price, REROUTED } from "./catalog.ts";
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

const FREE: Price = { input: 0, output: 0 };

/** The model's own price. Who sells a `compatible` model is known only from its address. */
export function findPrice(name: string, baseUrl?: string): Price | undefined {
  const { provider, id } = parseModel(name);
  if (provider === "ollama") return FREE;
  if (provider === "compatible")
    return isService(baseUrl) ? publishedPrice(id, { providerApiUrl: baseUrl }) : undefined;
  const given = provider === "custom" ? registeredModel(id).price : undefined;
  const { seller, model } = sellerOf(name);
  const listed = `${seller}:${model}`;
  return given ?? PRICES[REROUTED[listed] ?? listed] ?? publishedPrice(model, { providerId: seller });
}

/**
 * For a model whose own price is unknown: its seller's dearest, so that the cost cap still holds. Undefined when
 * nothing suggests that anyone sends a bill.
 */
export function assumedPrice(name: string, baseUrl: string | undefined, key: string | undefined): Price | undefined {
  const { seller } = sellerOf(name);
  const isBilled =
    seller === "compatible" ? key && isService(baseUrl) : priceList().findProvider({ providerId: seller });
  if (!isBilled) return undefined;
  const own = Object.entries(PRICES).filter(([listed]) => listed.startsWith(`${seller}:`));
  const prices = own.length > 0 ? own.map(([, price]) => price) : Object.values(PRICES);
  return prices.reduce((dearest, price) => (price.output > dearest.output ? price : dearest));
}

/** Services use HTTPS. A server of the user's own seldom does. */
const isService = (baseUrl: string | undefined): boolean => /^https:/i.test(baseUrl ?? "");

/** A registered model's id holds the AI SDK's name for its provider, as in `anthropic.messages/claude-opus-5-5`. */
function sellerOf(name: string): { seller: string; model: string } {
  const { provider, id } = parseModel(name);
  if (provider !== "custom") return { seller: provider, model: id };
  return { seller: id.replace(/[./].*/, ""), model: id.slice(id.indexOf("/") + 1) };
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

/** The bundled list covers the models that the catalog leaves out. It is large, so it loads only for them. */
const priceList = (): PriceList => createRequire(import.meta.url)("@pydantic/genai-prices");

function publishedPrice(id: string, seller: PriceOptions): Price | undefined {
  const { calcPrice, findProvider } = priceList();
  // Given a seller that it does not know, the list would guess one from the model's name.
  if (!findProvider(seller)) return undefined;
  const rates = calcPrice({ input_tokens: 1, output_tokens: 1 }, id, seller)?.model_price;
  if (rates && Object.keys(rates).length === 0) return FREE;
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
