import { LONGEST_TIMER_MS } from "../../engine/retry.ts";

/** Runs `work` with a signal that follows `parent`, and aborts with `lateness` once `ms` have passed. */
export async function withDeadline<T>(
  ms: number,
  lateness: Error,
  parent: AbortSignal | undefined,
  work: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  const deadline = new AbortController();
  const timer = setTimeout(() => deadline.abort(lateness), Math.min(ms, LONGEST_TIMER_MS));
  const signal = AbortSignal.any(parent ? [parent, deadline.signal] : [deadline.signal]);
  try {
    return await untilAborted(signal, () => work(signal));
  } finally {
    clearTimeout(timer);
  }
}

/** Throws the signal's reason as soon as it aborts, however long `work` takes to notice. */
async function untilAborted<T>(signal: AbortSignal, work: () => Promise<T>): Promise<T> {
  signal.throwIfAborted();
  return new Promise((resolve, reject) => {
    const onAbort = () => reject(signal.reason);
    signal.addEventListener("abort", onAbort, { once: true });
    work()
      .then(resolve, reject)
      .finally(() => signal.removeEventListener("abort", onAbort));
  });
}

interface Flight<T> {
  result: Promise<T>;
  stop: AbortController;
  waiters: number;
}

/** Lets callers with one key wait for one piece of work, which is aborted when the last of them stops waiting. */
export function sharedWork<T>() {
  const flights = new Map<string, Flight<T>>();

  function start(key: string, work: (signal: AbortSignal) => Promise<T>): Flight<T> {
    const stop = new AbortController();
    const flight = { result: work(stop.signal).finally(() => flights.delete(key)), stop, waiters: 0 };
    flights.set(key, flight);
    return flight;
  }

  return async (key: string, signal: AbortSignal | undefined, work: (signal: AbortSignal) => Promise<T>) => {
    // Work that was just given up must unwind before its key is used again.
    while (flights.get(key)?.stop.signal.aborted) await Promise.allSettled([flights.get(key)?.result]);
    signal?.throwIfAborted();
    const flight = flights.get(key) ?? start(key, work);
    flight.waiters++;
    try {
      // Many pages share one signal. A derived one keeps them under Node's limit on listeners.
      return await untilAborted(AbortSignal.any(signal ? [signal] : []), () => flight.result);
    } finally {
      if (--flight.waiters === 0) flight.stop.abort();
    }
  };
}
