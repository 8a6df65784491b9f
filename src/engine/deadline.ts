import { setMaxListeners } from "node:events";
import { LONGEST_TIMER_MS } from "./retry.ts";
import { awakeNow } from "./suspension.ts";

export interface Deadline {
  /** Time for which the process is suspended does not count. */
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
  const endsAt = awakeNow() + deadline.ms;
  let timer = setTimeout(expire, Math.min(deadline.ms, LONGEST_TIMER_MS));
  function expire(): void {
    const leftMs = endsAt - awakeNow();
    if (leftMs > 0) timer = setTimeout(expire, Math.min(leftMs, LONGEST_TIMER_MS));
    else own.abort(deadline.lateness());
  }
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

/** The answer, or `undefined` if it fails or is late. */
export function promptly<T>(answer: Promise<T>, ms = 2_000): Promise<T | undefined> {
  return new Promise((resolve) => {
    const timer = setTimeout(resolve, ms);
    answer.then(resolve, () => resolve(undefined)).finally(() => clearTimeout(timer));
  });
}
