import { readEvents } from "../engine/store/queries.ts";
import type { Store } from "../engine/store/store.ts";
import type { RunEvent } from "../engine/types.ts";
import { ACTIVE, UNFINISHED } from "../engine/types.ts";

export interface WatchOptions {
  /** The number of the last event already seen. */
  after?: number;
  /** Also ends when the run waits for an answer. */
  untilWaiting?: boolean;
  signal?: AbortSignal;
}

const POLL_MS = 250;

/** The run's events, past and then live, until it ends or is deleted. */
export async function* watchRun(store: Store, id: string, options: WatchOptions = {}): AsyncGenerator<RunEvent> {
  const live = options.untilWaiting ? ACTIVE : UNFINISHED;
  let after = options.after ?? 0;
  let wake = (): void => {};
  const onChange = (): void => wake();
  store.changes.on(id, onChange);
  options.signal?.addEventListener("abort", onChange);
  try {
    while (!options.signal?.aborted) {
      // Listen before reading, so that an event committed between the two is not missed.
      const changed = new Promise<void>((resolve) => {
        wake = resolve;
      });
      const run = await store.db
        .selectFrom("runs")
        .select(["status", "event_count"])
        .where("id", "=", id)
        .executeTakeFirst();
      for (const event of run && run.event_count > after ? await readEvents(store, id, after) : []) {
        after = event.number;
        yield event;
      }
      if (!run || !live.includes(run.status)) return;
      const poll = setTimeout(wake, POLL_MS);
      await changed;
      clearTimeout(poll);
    }
  } finally {
    store.changes.off(id, onChange);
    options.signal?.removeEventListener("abort", onChange);
  }
}
