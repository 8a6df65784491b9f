import { setImmediate as nextTurn } from "node:timers/promises";
import { sql } from "kysely";
import { messageOf } from "../errors.ts";
import { Released, StoreFailure } from "./interruptions.ts";
import { stillOwned } from "./ownership.ts";
import { type Change, changeRun, type NewEvent, type NewStep, type RunUpdate } from "./store/changes.ts";
import type { RunRecord } from "./store/queries.ts";
import type { Store } from "./store/store.ts";
import type { Amount, Attachment } from "./types.ts";

/** What is waiting for the next commit. */
export interface Batch {
  set: RunUpdate;
  steps: NewStep[];
  events: NewEvent[];
  attachments: Attachment[];
  /** New reservations, less what settled calls gave back. */
  charge: Amount;
}

/** The owner's only way to write. Steps that end together share one transaction, and so one disk flush. */
export interface Recorder {
  readonly batch: Batch;
  /** Resolves once everything added so far is durable. */
  commit(): Promise<void>;
  /** For what nobody waits on: it goes with the next commit, or in a moment if none comes. */
  commitSoon(): void;
  /** Resolves once every step so far can be read from the store. */
  stepsStored(): Promise<void>;
  /** Commits what is left together with a change, such as the run's next status. */
  commitWith(change: Omit<Change, "when">): Promise<void>;
}

const SOON_MS = 50;

const emptyBatch = (): Batch => ({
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

  async function write(last: Omit<Change, "when"> = {}): Promise<void> {
    const { set, steps, events, attachments, charge } = batch;
    batch = emptyBatch();
    clearTimeout(soon);
    nextWrite = soon = undefined;
    const written = await changeRun(store, run.id, {
      when: stillOwned(run),
      set: {
        ...set,
        charged_tokens: sql`charged_tokens + ${charge.tokens}`,
        charged_cost: sql`charged_cost + ${charge.cost_usd}`,
        ...(steps.length > 0 && { crashes: 0 }),
        ...last.set,
      },
      steps,
      attachments,
      events: [...events, ...(last.events ?? [])],
      also: last.also,
    }).catch(asStoreFailure);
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
  };
}

export function asStoreFailure(cause: unknown): never {
  throw new StoreFailure(`Cannot use the store: ${messageOf(cause)}. Finished steps are kept.`, { cause });
}
