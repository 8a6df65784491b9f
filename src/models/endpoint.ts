import type { Settings } from "../settings.ts";
import { PROVIDERS, type Price, type ProviderName } from "./catalog.ts";
import { baseUrlFor, keyFor, type ModelChoice, parseModel, settingsFor } from "./choice.ts";
import type { Dialect } from "./dialect.ts";
import { assumedPrice, findPrice } from "./prices.ts";
import { readTuning } from "./tuning.ts";
import type { Tier } from "./types.ts";

/** One model, with all that it takes to call it. It holds the key, so it is never stored. */
export interface Endpoint {
  /** `provider:id`. */
  name: string;
  provider: ProviderName;
  id: string;
  baseUrl?: string;
  key?: string;
  price?: Price;
  /** The model's own price is unknown, and `price` errs on the high side. */
  priceIsAssumed: boolean;
  /** The setting that overrides `price`. */
  priceSetting: string;
  timeoutSeconds: number;
  concurrency: number;
  requestsPerMinute?: number;
  /** After a server error. Unless it is set, it depends on the error. */
  retries?: number;
  dialect: Dialect;
  settings: Settings;
}

export function resolveEndpoint(choice: ModelChoice, tier: Tier, settings: Settings): Endpoint {
  const name = tier === "fast" ? choice.fastModel : choice.model;
  const { provider: named, id } = parseModel(name);
  const tuning = readTuning(settingsFor(named, settings));
  const baseUrl = baseUrlFor(named, choice);
  // Ollama's compatible address cuts a long prompt in silence, so its own API is used.
  const provider = named === "compatible" && baseUrl?.endsWith(":11434/v1") ? "ollama" : named;
  const defaults = PROVIDERS[provider];
  const isMain = name === choice.model;
  const key = keyFor(provider, settings);
  const known = (isMain ? tuning.price : tuning.fastPrice) ?? findPrice(name, baseUrl);
  const price = known ?? assumedPrice(name, baseUrl, key);
  const concurrency = tuning.concurrency ?? defaults.concurrency;
  return {
    name,
    provider,
    id,
    baseUrl,
    key,
    price,
    priceIsAssumed: price !== known,
    priceSetting: isMain ? "CONDUCTOR_MODEL_PRICE" : "CONDUCTOR_FAST_MODEL_PRICE",
    timeoutSeconds: tuning.timeoutSeconds ?? defaults.timeoutSeconds,
    concurrency,
    requestsPerMinute: tuning.requestsPerMinute,
    retries: tuning.retries,
    dialect: {
      window: tuning.window ?? defaults.window,
      // A small model that never thinks would fill the room for thinking with rambling.
      thinks: Boolean(defaults.hosted) || provider === "custom",
      // Local servers speak these providers' protocols too, and only hold the model to the schema.
      showsSchema: Boolean(defaults.hosted) && baseUrl === defaults.baseUrl,
      // With one call at a time, nothing could be done with a reply before its end.
      noStream: concurrency === 1 || provider === "ollama" || provider === "custom",
    },
    settings,
  };
}

/** What the user should know when the model's own price is unknown. */
export function priceWarning({ name, price, priceIsAssumed, priceSetting }: Endpoint): string | undefined {
  if (price && !priceIsAssumed) return undefined;
  const outcome = price
    ? `it is counted at $${price.input} and $${price.output} for a million tokens in and out, which is likely too much`
    : "only the token and time caps apply";
  return `No price is known for ${name}, so ${outcome}. ${priceSetting} sets one.`;
}
