import { setTimeout as sleep } from "node:timers/promises";

export interface Rate {
  requests: number;
  perMs: number;
}

/** What runs must share so that together they stay within a host's limits. Each call is one atomic operation. */
export interface Pacer {
  /** Takes a turn and returns 0, or returns how many milliseconds remain until turns are handed out again. */
  takeTurn(name: string, rate: Rate): Promise<number>;
  coolDown(name: string, ms: number, reason: string): Promise<void>;
  /** The reason, while `name` is to be left alone. */
  coolingDown(name: string): Promise<string | undefined>;
}

export function memoryPacer(now: () => number = () => performance.now()): Pacer {
  const windows = new Map<string, { until: number; taken: number }>();
  const rests = new Map<string, { until: number; reason: string }>();

  function current<Entry extends { until: number }>(entries: Map<string, Entry>, name: string): Entry | undefined {
    for (const [key, { until }] of entries) if (until <= now()) entries.delete(key);
    return entries.get(name);
  }

  return {
    async takeTurn(name, { requests, perMs }) {
      const window = current(windows, name) ?? { until: now() + perMs, taken: 0 };
      windows.set(name, window);
      return window.taken++ < requests ? 0 : Math.max(1, window.until - now());
    },
    coolDown: async (name, ms, reason) => void rests.set(name, { until: now() + ms, reason }),
    coolingDown: async (name) => current(rests, name)?.reason,
  };
}

export let processPacer = memoryPacer();

/** Replaces this process's own pacer with one that several processes share. */
export function usePacer(shared: Pacer): void {
  processPacer = shared;
}

/** Waits until a request may start. If `name` is cooling down, or starts to meanwhile, returns the reason instead. */
export async function waitForTurn(
  pacer: Pacer,
  name: string,
  rate: Rate,
  signal: AbortSignal,
): Promise<string | undefined> {
  for (;;) {
    signal.throwIfAborted();
    const resting = await pacer.coolingDown(name);
    if (resting) return resting;
    const waitMs = rate.perMs > 0 ? await pacer.takeTurn(name, rate) : 0;
    if (waitMs === 0) return undefined;
    await sleep(waitMs, undefined, { signal });
  }
}
