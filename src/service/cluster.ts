// What Redis adds to a cluster: the queue, and limits that all its processes share. It loads only in cluster mode.
import type { Redis } from "ioredis";
import { queueDispatcher } from "../engine/cluster/dispatch.ts";
import { answerOrReconnect, connectRedis, PREFIX } from "../engine/cluster/redis.ts";
import { hashOf } from "../engine/store/hash.ts";
import type { Store } from "../engine/store/store.ts";
import { localRateLimiter, type RateLimiter, useRateLimiter } from "../models/limiter.ts";
import { memoryPacer, type Pacer, usePacer } from "../sources/web/pacing.ts";

const TAKE_SPACED_TURN = `
  local wait = redis.call("pttl", KEYS[1])
  if wait > 0 then return wait end
  if tonumber(ARGV[1]) > 0 then redis.call("set", KEYS[1], 1, "px", ARGV[1]) end
  return 0`;

const HOLD_OFF = `
  if tonumber(ARGV[1]) > math.max(0, redis.call("pttl", KEYS[1])) then redis.call("set", KEYS[1], 1, "px", ARGV[1]) end
  return 0`;

const TAKE_COUNTED_TURN = `
  local taken = redis.call("incr", KEYS[1])
  if taken == 1 then redis.call("pexpire", KEYS[1], ARGV[2]) end
  if taken <= tonumber(ARGV[1]) then return 0 end
  return math.max(1, redis.call("pttl", KEYS[1]))`;

export type Cluster = Awaited<ReturnType<typeof joinCluster>>;

export async function joinCluster(store: Store, url: string) {
  const redis = await connectRedis(url);
  const dispatcher = queueDispatcher(store, redis);
  useRateLimiter(sharedRateLimiter(redis));
  usePacer(sharedPacer(redis));
  return {
    dispatcher,
    isReachable: async () => (await askRedis(redis, () => redis.ping())) === "PONG",
    close: () => redis.disconnect(),
  };
}

// While Redis is away, each process keeps to the limits by itself.

function sharedRateLimiter(redis: Redis): RateLimiter {
  const own = localRateLimiter();
  return {
    async take(lane, requestsPerMinute) {
      const gapMs = requestsPerMinute ? 60_000 / requestsPerMinute : 0;
      return (
        (await runScript(redis, TAKE_SPACED_TURN, keyOf("lane", lane), gapMs)) ?? own.take(lane, requestsPerMinute)
      );
    },
    async holdOff(lane, ms) {
      await Promise.all([own.holdOff(lane, ms), runScript(redis, HOLD_OFF, keyOf("lane", lane), ms)]);
    },
  };
}

function sharedPacer(redis: Redis): Pacer {
  const own = memoryPacer();
  return {
    takeTurn: async (name, rate) =>
      (await runScript(redis, TAKE_COUNTED_TURN, keyOf("turns", name), rate.requests, rate.perMs)) ??
      own.takeTurn(name, rate),
    async coolDown(name, ms, reason) {
      await own.coolDown(name, ms, reason);
      await askRedis(redis, () => redis.set(keyOf("rest", name), reason, "PX", Math.ceil(ms)));
    },
    coolingDown: async (name) => (await askRedis(redis, () => redis.get(keyOf("rest", name)))) ?? own.coolingDown(name),
  };
}

const keyOf = (kind: string, name: string): string => `${PREFIX}:${kind}:${hashOf(name)}`;

async function askRedis<T>(redis: Redis, command: () => Promise<T>): Promise<T | undefined> {
  return redis.status === "ready" ? answerOrReconnect(redis, command()) : undefined;
}

function runScript(redis: Redis, script: string, key: string, ...numbers: number[]): Promise<number | undefined> {
  return askRedis(redis, () => redis.eval(script, 1, key, ...numbers.map(Math.ceil)) as Promise<number>);
}
