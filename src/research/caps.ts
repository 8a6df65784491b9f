import { BudgetStop } from "../engine/interruptions.ts";
import type { Cap } from "../engine/types.ts";

/** Does the work. If a cap stops it, gives `fallback` instead, marked with the cap, so that the run still delivers. */
export async function unlessCapped<T extends { stopped?: Cap }>(
  work: () => Promise<T>,
  fallback: () => Promise<T> | T,
): Promise<T> {
  try {
    return await work();
  } catch (error) {
    if (!(error instanceof BudgetStop)) throw error;
    return { ...(await fallback()), stopped: error.cap };
  }
}
