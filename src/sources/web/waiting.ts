import { setMaxListeners } from "node:events";
import { type Deadline, withDeadline } from "../../engine/deadline.ts";

/** Gives up at the deadline, however long `work` takes to notice. */
export function giveUpAt<T>(deadline: Deadline, work: (signal: AbortSignal) => Promise<T>): Promise<T> {
  return withDeadline(deadline, (signal) => untilAborted(signal, work(signal)));
}

export function untilAborted<T>(signal: AbortSignal, work: Promise<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    const onAbort = () => reject(signal.reason);
    if (signal.aborted) onAbort();
    setMaxListeners(0, signal);
    signal.addEventListener("abort", onAbort);
    work.then(resolve, reject).finally(() => signal.removeEventListener("abort", onAbort));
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
      return await (signal ? untilAborted(signal, flight.result) : flight.result);
    } finally {
      if (--flight.waiters === 0 && flights.get(key) === flight) flight.stop.abort();
    }
  };
}
