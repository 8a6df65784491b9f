import { rethrowInterruption } from "../../engine/interruptions.ts";
import { CallFailure } from "../../engine/retry.ts";
import type { Run } from "../../engine/types.ts";
import { messageOf } from "../../errors.ts";
import { shorten } from "./wording.ts";

/** A step whose error is a result: an app or a browser that fails makes a check inconclusive, and the run goes on. */
export function attempt<T>(
  run: Run,
  key: string,
  work: (step: Run) => Promise<T>,
): Promise<{ ok: true; value: T } | { ok: false; reason: string }> {
  return run.step(key, async (step) => {
    step.checkTime();
    try {
      return { ok: true, value: await work(step) };
    } catch (error) {
      rethrowInterruption(error);
      if (error instanceof CallFailure) throw error;
      return { ok: false, reason: `It could not finish: ${shorten(messageOf(error), 1500)}` };
    }
  });
}

/** True once for each key, however often the run is resumed. */
export async function isFirstTime(run: Run, key: string): Promise<boolean> {
  let isFirst = false;
  await run.step(key, () => {
    isFirst = true;
  });
  return isFirst;
}
