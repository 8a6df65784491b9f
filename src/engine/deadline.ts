import { setMaxListeners } from "node:events";
import { LONGEST_TIMER_MS } from "./retry.ts";

export interface Deadline {
  ms: number;
  /** The reason to abort with. It is made only when needed, since an error is slow to make. */
  lateness(): Error;
  /** Signals whose abort is passed on. */
  follows: (AbortSignal | undefined)[];
}

/** Runs `work` with a signal that aborts at the deadline. `AbortSignal.any` would cost several times as much. */
export async function withDeadline<T>(deadline: Deadline, work: (signal: AbortSignal) => Promise<T>): Promise<T> {
  const parents = deadline.follows.filter((parent) => parent !== undefined);
  for (const parent of parents) parent.throwIfAborted();
  const own = new AbortController();
  const passOn = () => own.abort(parents.find(({ aborted }) => aborted)?.reason);
  const timer = setTimeout(() => own.abort(deadline.lateness()), Math.min(deadline.ms, LONGEST_TIMER_MS));
  for (const parent of parents) {
    setMaxListeners(0, parent);
    parent.addEventListener("abort", passOn);
  }
  try {
    return await work(own.signal);
  } finally {
    clearTimeout(timer);
    for (const parent of parents) parent.removeEventListener("abort", passOn);
  }
}
