import { createIntake, type IntakeOptions } from "./intake.ts";
import { endDeadLeases, HEARTBEAT_MS, isKnownDead, leaseEnd, unheldRuns } from "./ownership.ts";
import type { Store } from "./store/store.ts";
import type { Worker } from "./worker.ts";

/** Gets pending runs to workers. The runs table is the truth; a dispatcher only says when to look. */
export interface Dispatcher {
  /** The run has become pending. */
  notify(runId: string): void;
  /** The store has changed in some other way that workers must keep an eye on. */
  wake(): void;
  /** Feeds the worker until `stopFeeding`. */
  feed(worker: Worker, options: FeedOptions): Promise<void>;
  stopFeeding(): Promise<void>;
  countWorkers(): Promise<number>;
  close(): Promise<void>;
}

export interface FeedOptions extends IntakeOptions {
  /** Starts whatever else is due, and returns the milliseconds until more is. */
  chores(): Promise<number>;
}

const POLL_MS = 250;
const RETRY_REFUSED_MS = 5_000;

/** For one machine: workers poll the store. */
export function pollingDispatcher(store: Store): Dispatcher {
  let feeding: { lookSoon(): void; stop(): Promise<void> } | undefined;

  async function feed(worker: Worker, options: FeedOptions): Promise<void> {
    const { concurrency, onError, chores } = options;
    const intake = createIntake(worker, options, RETRY_REFUSED_MS);
    let scheduled = false;

    async function takeRuns(): Promise<void> {
      scheduled = false;
      if (!feeding || intake.freeSlots() <= 0) return;
      for (const id of await unheldRuns(store, concurrency + intake.unwanted())) {
        if (feeding && intake.freeSlots() > 0 && intake.wants(id)) void intake.offer(id).then(lookSoon);
      }
    }
    function lookSoon(): void {
      if (!scheduled) setImmediate(() => takeRuns().catch(onError));
      scheduled = true;
    }

    const beat = () => Promise.all([markAlive(store, worker.id), endDeadLeases(store), chores()]).catch(onError);
    await beat();
    const timers = [setInterval(lookSoon, POLL_MS), setInterval(beat, HEARTBEAT_MS)];
    async function stop(): Promise<void> {
      feeding = undefined;
      for (const timer of timers) clearInterval(timer);
      await store.db.deleteFrom("workers").where("id", "=", worker.id).execute().catch(onError);
    }
    feeding = { lookSoon, stop };
    lookSoon();
  }

  return {
    feed,
    notify: () => feeding?.lookSoon(),
    wake() {},
    stopFeeding: async () => feeding?.stop(),
    countWorkers: () => countLiveWorkers(store),
    async close() {},
  };
}

async function markAlive(store: Store, id: string): Promise<void> {
  await store.db
    .insertInto("workers")
    .values({ id, alive_until: leaseEnd(store) })
    .onConflict((conflict) => conflict.column("id").doUpdateSet({ alive_until: leaseEnd(store) }))
    .execute();
}

async function countLiveWorkers(store: Store): Promise<number> {
  await store.db.deleteFrom("workers").where("alive_until", "<", store.now).execute();
  const workers = await store.db.selectFrom("workers").select("id").execute();
  return workers.filter((worker) => !isKnownDead(worker.id)).length;
}
