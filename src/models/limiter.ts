import pLimit, { type LimitFunction } from "p-limit";
import { promptly } from "../engine/deadline.ts";
import { pause } from "../engine/retry.ts";
import type { Run } from "../engine/types.ts";
import type { Endpoint } from "./endpoint.ts";

/** Paces the requests of all runs. A lane is one model at one address, which is how providers count. */
export interface RateLimiter {
  /** Takes a turn and returns 0, or returns the milliseconds to wait before asking again. */
  take(lane: string, requestsPerMinute?: number): Promise<number>;
  /** Gives no turn in this lane for so long. */
  holdOff(lane: string, ms: number): Promise<void>;
}

export function localRateLimiter(): RateLimiter {
  const opensAt = new Map<string, number>();
  const waitIn = (lane: string) => Math.max(0, (opensAt.get(lane) ?? 0) - Date.now());
  return {
    async take(lane, requestsPerMinute) {
      const waitMs = waitIn(lane);
      if (waitMs === 0 && requestsPerMinute) opensAt.set(lane, Date.now() + 60_000 / requestsPerMinute);
      return waitMs;
    },
    async holdOff(lane, ms) {
      if (ms > waitIn(lane)) opensAt.set(lane, Date.now() + ms);
    },
  };
}

let rateLimiter = localRateLimiter();
const slots = new Map<string, LimitFunction>();
const laneOf = ({ name, baseUrl }: Endpoint): string => `${name} ${baseUrl}`;

/** Replaces this process's own limiter with one that several processes share. */
export function useRateLimiter(shared: RateLimiter): void {
  rateLimiter = shared;
}

export function holdOff(endpoint: Endpoint, ms: number): Promise<void> {
  return rateLimiter.holdOff(laneOf(endpoint), ms);
}

/** Runs `call` once the endpoint has room for it. The wait ends with the run, or with its time. */
export async function inTurn<T>(run: Run, endpoint: Endpoint, call: () => Promise<T>): Promise<T> {
  const lane = laneOf(endpoint);
  const limit = slots.get(lane) ?? pLimit(endpoint.concurrency);
  slots.set(lane, limit);

  let release = () => {};
  const released = new Promise<void>((resolve) => {
    release = resolve;
  });
  const entered = new Promise<true>((resolve) => {
    void limit(() => {
      resolve(true);
      return released;
    });
  });
  try {
    while (!(await promptly(entered, 250))) stopIfOver(run);
    for (;;) {
      const waitMs = await rateLimiter.take(lane, endpoint.requestsPerMinute);
      if (waitMs === 0) return await call();
      await pause(run, waitMs);
    }
  } finally {
    release();
  }
}

function stopIfOver(run: Run): void {
  run.signal.throwIfAborted();
  run.checkTime();
}
