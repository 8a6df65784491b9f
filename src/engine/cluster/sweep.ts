// Finds the runs that the queue will not deliver: their worker died, refused them, or their entry was lost.
import { setTimeout as sleep } from "node:timers/promises";
import type { FeedOptions } from "../dispatch.ts";
import type { Intake } from "../intake.ts";
import { unheldRuns } from "../ownership.ts";
import { countRuns } from "../store/listing.ts";
import type { Store } from "../store/store.ts";
import { ACTIVE } from "../types.ts";
import type { BellListener } from "./bell.ts";

const SWEEP_MS = 500;
/** With no run pending or running, the database is not queried for this long, so that a hosted one can suspend. */
const LONGEST_SLEEP_MS = 3_600_000;
/** A newer run is still on its way through the queue. */
const QUEUE_GRACE_MS = 1_000;
/** A full worker lines up this many of the oldest, so that a long queue cannot starve them. */
const LINED_UP = 10;

/** Sweeps while any run is pending or running anywhere, and otherwise sleeps until the bell rings. */
export async function keepSweeping(
  store: Store,
  intake: Intake,
  bell: BellListener,
  { chores, onError }: FeedOptions,
  signal: AbortSignal,
): Promise<void> {
  while (!signal.aborted) {
    try {
      const busy = await sweep(store, intake);
      const untilChoresMs = await chores();
      // Without Redis there is no bell, and sweeping carries all the work.
      if (!busy) await bell.wait(Math.min(untilChoresMs, LONGEST_SLEEP_MS));
    } catch (error) {
      if (!signal.aborted) onError(error);
    }
    await sleep(SWEEP_MS, undefined, { signal }).catch(() => {});
  }
}

/** Returns whether there is any run left that this worker might have to take. */
async function sweep(store: Store, intake: Intake): Promise<boolean> {
  const room = intake.freeSlots() > 0 ? intake.freeSlots() : intake.freeSlots() + LINED_UP;
  if (room <= 0) return true;
  const unheld = await unheldRuns(store, room + intake.unwanted(), Date.now() - QUEUE_GRACE_MS);
  for (const id of unheld.filter(intake.wants).slice(0, room)) void intake.offer(id);
  const refused = unheld.filter(intake.refuses).length;
  return (await countRuns(store, ACTIVE, refused + 1)) > refused;
}
