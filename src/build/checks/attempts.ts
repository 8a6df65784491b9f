import { randomUUID } from "node:crypto";
import { rethrowInterruption } from "../../engine/interruptions.ts";
import { CallFailure } from "../../engine/retry.ts";
import type { Run } from "../../engine/types.ts";
import { messageOf } from "../../errors.ts";
import { shorten } from "./wording.ts";

/**
 * A step for work that holds a browser or an app. Those die with the worker, so the work must not pick up a
 * conversation that was about them: each attempt gets keys of its own. A crash is a value.
 */
export function fromTheStart<T>(
  run: Run,
  key: string,
  work: (attempt: Run) => Promise<T>,
): Promise<{ ok: true; value: T } | { ok: false; reason: string }> {
  return run.step(key, async (step) => {
    const mine = randomUUID();
    let number = 1;
    while ((await step.step(`begin-${number}`, () => mine)) !== mine) number++;
    step.checkTime();
    const result = await work(step.child(`attempt-${number}`)).then(
      (value) => ({ ok: true as const, value }),
      (error) => {
        rethrowInterruption(error);
        if (error instanceof CallFailure) throw error;
        return { ok: false as const, reason: `It could not finish: ${shorten(messageOf(error), 1500)}` };
      },
    );
    // A cancelled run closes the browser, and what the work then met is no result.
    step.signal.throwIfAborted();
    return result;
  });
}

/** Like `Promise.all`, but lets every branch end first, so that none loses its browser to another's failure. */
export async function allFinished<T>(branches: Promise<T>[]): Promise<T[]> {
  await Promise.allSettled(branches);
  return Promise.all(branches);
}
