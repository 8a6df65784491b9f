// Holds one reader to its limits. The reader has a thread of its own, so this one is always free to watch it.
import { Worker } from "node:worker_threads";
import { messageOf } from "../../errors.ts";
import type { Allowance, Job, ReaderReply } from "./job.ts";

const MEMORY_MB = 1024;
/** WebAssembly never gives memory back, and the next file should have its full share. */
const KEPT_MB = 400;
/** The young generation's default of 48 parses no faster. */
const HEAP = { maxOldGenerationSizeMb: 0.9 * MEMORY_MB, maxYoungGenerationSizeMb: 12 };
const WATCH_MS = 25;
/** A reader that waits for ever uses no processor time. */
const STALLED_AFTER = { timesAllowed: 30, atLeastSeconds: 60 };
const TOO_LARGE: ReaderReply = {
  reason: "oversized",
  message: `too large: reading it needs more than ${MEMORY_MB} MB of memory`,
  isSpent: true,
};

const megabytes = (): number => process.memoryUsage.rss() / 2 ** 20;

const thread = new Worker(new URL("reader.thread.js", import.meta.url), { resourceLimits: HEAP });
let allowedSeconds = 0;
let watch: NodeJS.Timeout | undefined;

function start({ job, seconds }: { job: Job; seconds: number }): void {
  const [usedBefore, startedAt] = [process.cpuUsage(), performance.now()];
  allowedSeconds = seconds;
  watch = setInterval(() => {
    const { user, system } = process.cpuUsage(usedBefore);
    const patience = Math.max(STALLED_AFTER.atLeastSeconds, STALLED_AFTER.timesAllowed * allowedSeconds);
    if (megabytes() > MEMORY_MB) finish(TOO_LARGE);
    else if ((user + system) / 1e6 > allowedSeconds) {
      const message = `too complex: reading it took more than ${Math.round(allowedSeconds)} s of processor time`;
      finish({ reason: "timeout", message, isSpent: true });
    } else if (performance.now() - startedAt > 1000 * patience)
      finish({ message: "its reader stalled", isSpent: true });
  }, WATCH_MS);
  thread.postMessage(job);
}

function finish(reply: ReaderReply): void {
  clearInterval(watch);
  process.send?.({ isSpent: megabytes() > KEPT_MB, ...reply });
  if (reply.isSpent) void thread.terminate();
}

thread.on("message", (message: ReaderReply | Allowance) => {
  if ("moreSeconds" in message) allowedSeconds += message.moreSeconds;
  else finish(message);
});
thread.on("error", (error: NodeJS.ErrnoException) => {
  finish(error.code === "ERR_WORKER_OUT_OF_MEMORY" ? TOO_LARGE : { message: messageOf(error), isSpent: true });
});
process.on("message", start);
// A clean exit would wait for the reader.
process.on("disconnect", () => process.kill(process.pid, "SIGKILL"));
// Ctrl-C reaches this process too, and its parent may want to finish the work in hand.
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => {});
