// Wakes idle workers. It is a stream, so a ring is not missed while a connection is being replaced.
import type { Redis } from "ioredis";
import { anotherConnection, IDLE_BEAT_MS, PREFIX } from "./redis.ts";

const STREAM = `${PREFIX}:bell`;

export function ringBell(redis: Redis): Promise<unknown> {
  return redis.xadd(STREAM, "MAXLEN", 1, "*", "ring", 1);
}

export interface BellListener {
  /** Resolves after `ms`, or once the bell has rung since the last wait. Rejects when Redis cannot be reached. */
  wait(ms: number): Promise<void>;
  close(): void;
}

export function listenForBell(redis: Redis): BellListener {
  const listener = anotherConnection(redis, { maxRetriesPerRequest: 3, socketTimeout: IDLE_BEAT_MS + 30_000 });
  let lastHeard = "0";

  async function wait(ms: number): Promise<void> {
    const deadline = Date.now() + ms;
    for (let left = ms; left > 0; left = deadline - Date.now()) {
      const streams = await listener.xread(
        "BLOCK",
        Math.ceil(Math.min(left, IDLE_BEAT_MS)),
        "STREAMS",
        STREAM,
        lastHeard,
      );
      const ring = streams?.[0]?.[1].at(-1);
      if (!ring) continue;
      [lastHeard] = ring;
      return;
    }
  }

  return { wait, close: () => listener.disconnect() };
}
