import { setTimeout as sleep } from "node:timers/promises";
import { CallFailure } from "../../engine/retry.ts";

const ATTEMPTS = 3;
const FIRST_DELAY_MS = 400;
/** Other sources are at hand, so one that asks for a longer wait is given up. */
export const LONGEST_RETRY_WAIT_MS = 10_000;

/** Like the engine's retries, but for callers that have no run, or that stop waiting before the run does. */
export async function retrying<T>(signal: AbortSignal, attempt: () => Promise<T>): Promise<T> {
  for (let number = 1; ; number++) {
    try {
      return await attempt();
    } catch (error) {
      if (!(error instanceof CallFailure && error.options.retry) || number === ATTEMPTS) throw error;
      const askedMs = error.options.retryAfterMs ?? 0;
      if (askedMs > LONGEST_RETRY_WAIT_MS) throw error;
      await sleep(Math.max(askedMs, FIRST_DELAY_MS * number * (1 + Math.random())), undefined, { signal });
    }
  }
}
