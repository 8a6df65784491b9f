import { setTimeout as sleep } from "node:timers/promises";
import type { Run } from "./types.ts";

export interface CallFailureOptions {
  /** Trying again can help. */
  retry?: boolean;
  /** How long the other side asked us to wait. */
  retryAfterMs?: number;
  /** The other side refused before doing any work, so the call's reservation is given back. */
  unbilled?: boolean;
}

/** A failed call to an outside service, with what the engine needs in order to retry it and settle its cost. */
export class CallFailure extends Error {
  constructor(
    message: string,
    readonly options: CallFailureOptions = {},
  ) {
    super(message);
  }
}

interface RetryPolicy {
  attempts: number;
  /** Doubles after each failure, up to 30 s. */
  firstDelayMs: number;
}

/** Retries a `CallFailure` that allows it. Waiting counts against the run's time, and stops at its cap. */
export async function withRetries<T>(run: Run, policy: RetryPolicy, attempt: () => Promise<T>): Promise<T> {
  for (let number = 1; ; number++) {
    try {
      return await attempt();
    } catch (error) {
      run.signal.throwIfAborted();
      if (!(error instanceof CallFailure && error.options.retry) || number >= policy.attempts) throw error;
      const backoffMs = Math.min(30_000, policy.firstDelayMs * 2 ** (number - 1)) * (0.75 + Math.random() / 2);
      const delayMs = error.options.retryAfterMs ?? backoffMs;
      run.progress("retry", `${error.message} Trying again in ${Math.ceil(delayMs / 1000)} s.`, { attempt: number });
      await pause(run, delayMs);
    }
  }
}

/** Sleeps, but no longer than the run lives or has time. */
export async function pause(run: Run, ms: number): Promise<void> {
  const untilCapMs = Math.ceil(run.budget().left.seconds * 1000) + 5;
  await sleep(Math.min(ms, untilCapMs), undefined, { signal: run.signal }).catch(() => run.signal.throwIfAborted());
  run.checkTime();
}

/** Node fires a timer at once if it is set for longer than this. */
export const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** The milliseconds that a `Retry-After` header asks for. It holds either seconds or a date. */
export function parseRetryAfter(value: string | null | undefined): number | undefined {
  if (!value) return undefined;
  const ms = Number.isNaN(Number(value)) ? Date.parse(value) - Date.now() : Number(value) * 1000;
  return Number.isNaN(ms) ? undefined : Math.max(0, Math.ceil(ms));
}
