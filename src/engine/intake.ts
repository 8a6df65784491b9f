import pLimit from "p-limit";
import type { Attempt, Worker } from "./worker.ts";

export interface IntakeOptions {
  /** How many runs the worker holds at once. */
  concurrency: number;
  onError(error: unknown, runId?: string): void;
}

/** Stands between a dispatcher and its worker: counts the slots, and remembers which runs to leave alone for now. */
export interface Intake {
  /** Waits for a slot and works on the run. Resolves to nothing if the run is not wanted, or on an error. */
  offer(runId: string): Promise<Attempt | undefined>;
  wants(runId: string): boolean;
  refuses(runId: string): boolean;
  /** Negative while offers wait for a slot. */
  freeSlots(): number;
  /** How many runs are not wanted, and so how much further down the queue to look. */
  unwanted(): number;
}

const RETRY_MS = 2_000;

/** A refusal can be mended, by saving a key for example, so the run is wanted again after `retryRefusedMs`. */
export function createIntake(worker: Worker, { concurrency, onError }: IntakeOptions, retryRefusedMs: number): Intake {
  const slots = pLimit(concurrency);
  const offered = new Set<string>();
  const resting = new Map<string, "refused" | "postponed">();
  const wants = (id: string): boolean => !offered.has(id) && !resting.has(id);

  function rest(id: string, why: "refused" | "postponed"): void {
    resting.set(id, why);
    setTimeout(() => resting.delete(id), why === "refused" ? retryRefusedMs : RETRY_MS).unref();
  }

  async function offer(id: string): Promise<Attempt | undefined> {
    if (!wants(id)) return undefined;
    offered.add(id);
    try {
      const attempt = await slots(() => worker.work(id));
      if (attempt.outcome === "refused" || attempt.outcome === "postponed") rest(id, attempt.outcome);
      return attempt;
    } catch (error) {
      rest(id, "postponed");
      onError(error, id);
      return undefined;
    } finally {
      offered.delete(id);
    }
  }

  return {
    offer,
    wants,
    refuses: (id) => resting.get(id) === "refused",
    freeSlots: () => concurrency - offered.size,
    unwanted: () => resting.size + slots.pendingCount,
  };
}
