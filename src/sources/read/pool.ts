import { once } from "node:events";
import { availableParallelism } from "node:os";
import { Worker } from "node:worker_threads";
import pLimit from "p-limit";
import { packagePath } from "../../package.ts";
import type { Format } from "../types.ts";
import type { Content } from "./content.ts";
import { UnreadableError, type UnreadableReason } from "./errors.ts";

export interface Job {
  task: Format | "docx-html";
  bytes: Uint8Array;
  contentType?: string;
}

export type Reply = { value: Content | string } | { reason: UnreadableReason; message: string };

export const THREADS = Math.min(4, availableParallelism());
const HEAP_MB = 1024;
/** The default of 48 parses no faster. */
const YOUNG_HEAP_MB = 12;
const IDLE_MS = 10_000;

const takeTurn = pLimit(THREADS);
/** Threads with nothing to do, each with the timer that ends it. */
const idle = new Map<Worker, NodeJS.Timeout>();

/** Parses on another thread, so that a hostile file can be stopped and cannot stall a run or a server. */
export function parseOnThread<Value extends Content | string>(
  job: Job,
  seconds: number,
  stop?: AbortSignal,
): Promise<Value> {
  return takeTurn(async () => {
    stop?.throwIfAborted();
    const worker = takeWorker();
    const reply = await ask(worker, job, seconds, stop);
    rest(worker);
    if ("reason" in reply) throw new UnreadableError(reply.reason, reply.message);
    return reply.value as Value;
  });
}

async function ask(worker: Worker, job: Job, seconds: number, stop?: AbortSignal): Promise<Reply> {
  const deadline = AbortSignal.timeout(seconds * 1000);
  const signal = stop ? AbortSignal.any([stop, deadline]) : deadline;
  // A copy, because the caller keeps its bytes, and they may be a view of a larger buffer.
  const bytes = new Uint8Array(job.bytes);
  worker.postMessage({ ...job, bytes }, [bytes.buffer]);
  try {
    const [reply] = await once(worker, "message", { signal });
    return reply;
  } catch (error) {
    void worker.terminate();
    stop?.throwIfAborted();
    if (deadline.aborted) throw new UnreadableError("timeout", `too complex: reading it took more than ${seconds} s`);
    if ((error as NodeJS.ErrnoException).code !== "ERR_WORKER_OUT_OF_MEMORY") throw error;
    throw new UnreadableError("oversized", `too large: reading it needs more than ${HEAP_MB} MB of memory`);
  }
}

function takeWorker(): Worker {
  for (const [worker, timer] of idle) {
    clearTimeout(timer);
    idle.delete(worker);
    worker.ref();
    return worker;
  }
  const options = {
    execArgv: [],
    resourceLimits: { maxOldGenerationSizeMb: HEAP_MB, maxYoungGenerationSizeMb: YOUNG_HEAP_MB },
  };
  const worker = new Worker(packagePath("dist/reader.thread.js"), options);
  return worker.on("error", () => idle.delete(worker));
}

function rest(worker: Worker): void {
  const retire = (): void => {
    idle.delete(worker);
    void worker.terminate();
  };
  worker.unref();
  idle.set(worker, setTimeout(retire, IDLE_MS).unref());
}
