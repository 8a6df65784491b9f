import { once } from "node:events";
import { isIP } from "node:net";
import { Redis, type RedisOptions } from "ioredis";
import { messageOf, UsageError } from "../../errors.ts";
import { promptly } from "../deadline.ts";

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

/** Redis's answer, or `undefined`. A connection that is late may have gone silent, so it is replaced. */
export async function answerOrReconnect<T>(redis: Redis, command: Promise<T>, ms?: number): Promise<T | undefined> {
  const outcome = await promptly(Promise.allSettled([command]), ms);
  if (!outcome && redis.status === "ready") redis.stream.destroy();
  return outcome?.[0].status === "fulfilled" ? outcome[0].value : undefined;
}
