import { setImmediate as nextTurn } from "node:timers/promises";
import { sql } from "kysely";
import { messageOf } from "../errors.ts";
import { Released, StoreFailure } from "./interruptions.ts";
import { stillOwned } from "./ownership.ts";
import { type Change, changeRun, type NewEvent, type NewStep, type RunUpdate } from "./store/changes.ts";
import { isLocked } from "./store/errors.ts";
import type { RunRecord } from "./store/queries.ts";
import type { Store } from "./store/store.ts";
import { awakeNow } from "./suspension.ts";
import type { Amount, Attachment } from "./types.ts";

/** What is waiting for the next commit. */
export interface PendingWrites {
  set: RunUpdate;
  steps: NewStep[];
  events: NewEvent[];
  attachments: Attachment[];
  /** New reservations, less what settled calls gave back. */
  charge: Amount;
}

/** The owner's only way to write. Steps that end together share one transaction, and so one disk flush. */
export interface Recorder {
  readonly batch: PendingWrites;
  /** Resolves once everything added so far is durable. */
  commit(): Promise<void>;
  /** For what nobody waits on: it goes with the next commit, or in a moment if none comes. */
  commitSoon(): void;
  /** Resolves once every step so far can be read from the store. */
  stepsStored(): Promise<void>;
  /** Commits what is left together with a change, such as the run's next status. */
  commitWith(change: Omit<Change, "when">): Promise<void>;
  /** How long commits have stood waiting, beyond any usual delay. That time is not the run's own. */
  lockedOutMs(): number;
}

const SOON_MS = 50;
const SLOW_COMMIT_MS = 1_000;

const emptyBatch = (): PendingWrites => ({
  set: {},
  steps: [],
  events: [],
  attachments: [],
  charge: { tokens: 0, cost_usd: 0 },
});

/** After a failed write nothing later may commit, so it aborts `stop`. */
export function createRecorder(store: Store, run: RunRecord, stop: AbortController): Recorder {
  let batch = emptyBatch();
  let lastWrite: Promise<void> = Promise.resolve();
  let nextWrite: Promise<void> | undefined;
  let soon: NodeJS.Timeout | undefined;
  let writingSince: number | undefined;
  let earlierDelaysMs = 0;
  const delayMs = (): number => Math.max(0, awakeNow() - (writingSince ?? Infinity) - SLOW_COMMIT_MS);

  /** The batch holds results that were paid for, so it outwaits a process that is stopped with the lock in its hands. */
  async function persist(change: Change): Promise<boolean> {
    writingSince = awakeNow();
    try {
      for (;;) {
        try {
          return await changeRun(store, run.id, change);
        } catch (error) {
          if (!isLocked(error) || stop.signal.aborted) asStoreFailure(error);
        }
      }
    } finally {
      earlierDelaysMs += delayMs();
      writingSince = undefined;
    }
  }

  async function write(last: Omit<Change, "when"> = {}): Promise<void> {
    const { set, steps, events, attachments, charge } = batch;
    batch = emptyBatch();
    clearTimeout(soon);
    nextWrite = soon = undefined;
    const written = await persist({
      when: stillOwned(run),
      set: {
        ...set,
        charged_tokens: sql`charged_tokens + ${charge.tokens}`,
        charged_cost: sql`charged_cost + ${charge.cost_usd}`,
        ...(steps.length > 0 && { crashes: 0 }),
        ...last.set,
      },
      steps: [...steps, ...(last.steps ?? [])],
      attachments,
      events: [...events, ...(last.events ?? [])],
      also: last.also,
    });
    if (!written) throw new Released("Another process cancelled or took over the run.");
  }

  function enqueue(task: () => Promise<void>): Promise<void> {
    lastWrite = lastWrite.then(task);
    lastWrite.catch((reason) => stop.abort(reason));
    return lastWrite;
  }

  function commit(): Promise<void> {
    nextWrite ??= enqueue(() => nextTurn().then(() => write()));
    return nextWrite;
  }

  return {
    get batch() {
      return batch;
    },
    commit,
    commitSoon() {
      soon ??= setTimeout(() => stop.signal.aborted || commit(), SOON_MS);
    },
    stepsStored: () => (batch.steps.length > 0 ? commit() : lastWrite),
    commitWith: (change) => enqueue(() => write(change)),
    lockedOutMs: () => earlierDelaysMs + delayMs(),
  };
}

export function asStoreFailure(cause: unknown): never {
  throw new StoreFailure(`Cannot use the store: ${messageOf(cause)}. Finished steps are kept.`, { cause });
}
