import { setImmediate } from "node:timers/promises";

const SLICE_MS = 50;
let lastPause = 0;

/** Small files are read synchronously, which is several times faster. Awaiting this lets timers and requests through. */
export async function pace(): Promise<void> {
  if (performance.now() - lastPause < SLICE_MS) return;
  await setImmediate();
  lastPause = performance.now();
}
