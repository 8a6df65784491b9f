// Indexing and searching are synchronous, which is several times faster. These let replies, commits and timers through.
import { setImmediate } from "node:timers/promises";
import pLimit from "p-limit";

const SLICE_MS = 20;
/** A reply takes several turns of the event loop to reach the store. Idle turns cost next to nothing. */
const FREE_TURNS = 4;

/** One waiter goes on after each pause. If all did, twenty runs would hold the loop for twenty slices. */
const queue = pLimit(1);
let lastPause = 0;

const isPauseDue = (): boolean => performance.now() - lastPause >= SLICE_MS;

/** Does a piece of work that cannot be divided, such as a search, when its turn comes. */
export function paced<T>(work: () => T): Promise<T> {
  return queue(async () => {
    if (isPauseDue()) await pause();
    return work();
  });
}

/** To be awaited often, within long work. */
export async function pace(): Promise<void> {
  if (isPauseDue()) await queue(pause);
}

async function pause(): Promise<void> {
  for (let turn = 0; turn < FREE_TURNS; turn++) await setImmediate();
  lastPause = performance.now();
}
