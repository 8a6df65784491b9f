// Wakes idle workers. It is a stream, so a ring is not missed while a connection is being replaced.
import type { Redis } from "ioredis";
import { anotherConnection, answerOrReconnect, IDLE_BEAT_MS, PREFIX } from "./redis.ts";

const STREAM = `${PREFIX}:bell`;
const LATE_MS = 5_000;

export function ringBell(redis: Redis): Promise<unknown> {
  return redis.xadd(STREAM, "MAXLEN", 1, "*", "ring", 1);
}

export interface BellListener {
  /** Resolves after `ms`, once the bell has rung since the last wait, or when Redis cannot be reached. */
  wait(ms: number): Promise<void>;
  close(): void;
}

export function listenForBell(redis: Redis): BellListener {
  const listener = anotherConnection(redis, { maxRetriesPerRequest: 3 });
  let lastHeard = "0";

  async function wait(ms: number): Promise<void> {
    const deadline = Date.now() + ms;
    for (let left = ms; left > 0; left = deadline - Date.now()) {
      const blockMs = Math.ceil(Math.min(left, IDLE_BEAT_MS));
      const reading = listener.xread("BLOCK", blockMs, "STREAMS", STREAM, lastHeard);
      const streams = await answerOrReconnect(listener, reading, blockMs + LATE_MS);
      if (streams === undefined) return;
      const ring = streams?.[0]?.[1].at(-1);
      if (!ring) continue;
      [lastHeard] = ring;
      return;
    }
  }

  return { wait, close: () => listener.disconnect() };
}
