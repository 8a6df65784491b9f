import { once } from "node:events";
import { isIP } from "node:net";
import { Redis, type RedisOptions } from "ioredis";
import { messageOf, UsageError } from "../../errors.ts";

/** Starts every key, so that one Redis can serve other programs too. */
export const PREFIX = "conductor";

/** The longest that any connection blocks. Hosts charge by the command, and this sets an idle worker's pace. */
export const IDLE_BEAT_MS = 300_000;

const CONNECT_MS = 10_000;

/** A connection that reconnects for ever, and keeps its commands meanwhile. Only the first attempt can fail. */
export async function connectRedis(address: string): Promise<Redis> {
  const url = URL.canParse(address) ? new URL(address) : undefined;
  if (url?.protocol !== "redis:" && url?.protocol !== "rediss:") {
    throw new UsageError("CONDUCTOR_REDIS_URL must start with redis:// or rediss://. A REST address will not do.");
  }
  const redis = new Redis(address, {
    maxRetriesPerRequest: null,
    keepAlive: 30_000,
    disableClientInfo: true,
    ...(url.protocol === "rediss:" && !isIP(url.hostname) && { tls: { servername: url.hostname } }),
  });
  redis.on("error", () => {});
  try {
    await once(redis, "ready", { signal: AbortSignal.timeout(CONNECT_MS) });
    return redis;
  } catch (error) {
    redis.disconnect();
    const reason = (error as Error).name === "AbortError" ? "it did not answer" : messageOf(error);
    throw new Error(`Cannot reach Redis at CONDUCTOR_REDIS_URL: ${reason}`);
  }
}

export function anotherConnection(redis: Redis, options: RedisOptions): Redis {
  return redis.duplicate(options).on("error", () => {});
}

/** The answer, or `undefined` if it fails or is late. The store has all that matters, so nothing waits long. */
export function promptly<T>(answer: Promise<T>, ms = 2_000): Promise<T | undefined> {
  return new Promise((resolve) => {
    const timer = setTimeout(resolve, ms);
    answer.then(resolve, () => resolve(undefined)).finally(() => clearTimeout(timer));
  });
}
