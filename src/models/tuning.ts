import { UsageError } from "../errors.ts";
import { listSetting, type Settings } from "../settings.ts";
import type { Price } from "./catalog.ts";

/** The settings that override the catalog. */
interface Tuning {
  window?: number;
  timeoutSeconds?: number;
  concurrency?: number;
  requestsPerMinute?: number;
  retries?: number;
  price?: Price;
  fastPrice?: Price;
}

export function readTuning(settings: Settings): Tuning {
  return {
    window: numberSetting(settings, "CONDUCTOR_MODEL_CONTEXT", 1024, 100_000_000),
    timeoutSeconds: numberSetting(settings, "CONDUCTOR_MODEL_TIMEOUT", 0.01, 86_400),
    concurrency: numberSetting(settings, "CONDUCTOR_MODEL_CONCURRENCY", 1, 100_000),
    requestsPerMinute: numberSetting(settings, "CONDUCTOR_MODEL_RPM", 1, 10_000_000),
    retries: numberSetting(settings, "CONDUCTOR_MODEL_RETRIES", 0, 100),
    price: priceSetting(settings, "CONDUCTOR_MODEL_PRICE"),
    fastPrice: priceSetting(settings, "CONDUCTOR_FAST_MODEL_PRICE"),
  };
}

function numberSetting(settings: Settings, name: string, least: number, most: number): number | undefined {
  if (settings[name] === undefined) return undefined;
  const value = Number(settings[name]);
  if (!(value >= least && value <= most)) throw new UsageError(`${name} must be a number from ${least} to ${most}.`);
  return least < 1 ? value : Math.floor(value);
}

function priceSetting(settings: Settings, name: string): Price | undefined {
  if (settings[name] === undefined) return undefined;
  const numbers = listSetting(settings[name]).map(Number);
  const [input, output, cacheRead, cacheWrite] = numbers;
  const valid = numbers.length <= 4 && numbers.every((number) => Number.isFinite(number) && number >= 0);
  if (!valid || input === undefined || output === undefined) {
    throw new UsageError(`${name} must be INPUT,OUTPUT in dollars per million tokens, like 0.30,2.50.`);
  }
  return { input, output, cacheRead, cacheWrite };
}
