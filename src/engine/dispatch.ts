import { endDeadLeases, HEARTBEAT_MS, isKnownDead, leaseEnd, unheldRuns } from "./ownership.ts";
import type { Store } from "./store/store.ts";
import type { Worker } from "./worker.ts";

/** Gets pending runs to workers. The runs table is the truth; a dispatcher only says when to look. */
export interface Dispatcher {
  /** The run has become pending. */
  notify(runId: string): Promise<void>;
  /** Feeds the worker until `close`. */
  feed(worker: Worker, options: FeedOptions): Promise<void>;
  hasWorker(): Promise<boolean>;
  close(): Promise<void>;
}

export interface FeedOptions {
  /** How many runs the worker holds at once. */
  concurrency: number;
  onError(error: unknown, runId?: string): void;
}

const POLL_MS = 250;
/** A refusal can be mended, by saving a key for example, so the run is tried again. */
const RETRY_REFUSED_MS = 5_000;

/** For one machine: workers poll the store. */
export function pollingDispatcher(store: Store): Dispatcher {
  let look = async (): Promise<void> => {};
  let stopFeeding = async (): Promise<void> => {};

  async function feed(worker: Worker, { concurrency, onError }: FeedOptions): Promise<void> {
    const busy = new Set<string>();
    const resting = new Set<string>();
    const rest = (id: string): void => {
      resting.add(id);
      setTimeout(() => resting.delete(id), RETRY_REFUSED_MS).unref();
    };

    async function work(id: string): Promise<void> {
      busy.add(id);
      try {
        if ((await worker.work(id)).outcome === "refused") rest(id);
      } catch (error) {
        rest(id);
        onError(error, id);
      }
      busy.delete(id);
      lookSoon();
    }

    let scheduled = false;
    let closed = false;
    async function takeRuns(): Promise<void> {
      scheduled = false;
      if (closed || busy.size >= concurrency) return;
      for (const id of await unheldRuns(store, concurrency + resting.size)) {
        if (!closed && busy.size < concurrency && !busy.has(id) && !resting.has(id)) void work(id);
      }
    }
    function lookSoon(): void {
      if (!scheduled) setImmediate(() => takeRuns().catch(onError));
      scheduled = true;
    }

    const beat = () => Promise.all([markAlive(store, worker.id), endDeadLeases(store)]).catch(onError);
    await beat();
    const timers = [setInterval(lookSoon, POLL_MS), setInterval(beat, HEARTBEAT_MS)];
    look = async () => lookSoon();
    stopFeeding = async () => {
      closed = true;
      for (const timer of timers) clearInterval(timer);
      await store.db.deleteFrom("workers").where("id", "=", worker.id).execute();
    };
    lookSoon();
  }

  return { feed, notify: () => look(), hasWorker: () => hasLiveWorker(store), close: () => stopFeeding() };
}

async function markAlive(store: Store, id: string): Promise<void> {
  await store.db
    .insertInto("workers")
    .values({ id, alive_until: leaseEnd(store) })
    .onConflict((conflict) => conflict.column("id").doUpdateSet({ alive_until: leaseEnd(store) }))
    .execute();
}

async function hasLiveWorker(store: Store): Promise<boolean> {
  await store.db.deleteFrom("workers").where("alive_until", "<", store.now).execute();
  const workers = await store.db.selectFrom("workers").select("id").execute();
  return workers.some((worker) => !isKnownDead(worker.id));
}
