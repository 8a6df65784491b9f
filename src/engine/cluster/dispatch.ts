// For a cluster: BullMQ hands each new run to one worker, and a sweep of the runs table catches whatever it misses.
import { Queue, Worker as QueueWorker } from "bullmq";
import type { Redis } from "ioredis";
import { promptly } from "../deadline.ts";
import type { Dispatcher, FeedOptions } from "../dispatch.ts";
import { createIntake } from "../intake.ts";
import type { Store } from "../store/store.ts";
import type { Worker } from "../worker.ts";
import { listenForBell, ringBell } from "./bell.ts";
import { answerOrReconnect, IDLE_BEAT_MS, PREFIX } from "./redis.ts";
import { keepSweeping } from "./sweep.ts";

const QUEUE = "runs";
const RETRY_REFUSED_MS = 60_000;
/** Only for the dashboard. */
const KEPT_JOBS = 200;

export function queueDispatcher(store: Store, redis: Redis): Dispatcher & { queue: Queue } {
  const defaultJobOptions = { removeOnComplete: KEPT_JOBS, removeOnFail: KEPT_JOBS };
  const queue = new Queue(QUEUE, { connection: redis, prefix: PREFIX, defaultJobOptions }).on("error", () => {});
  const unsent = new Set<Promise<unknown>>();
  const stop = new AbortController();
  let consumer: QueueWorker | undefined;

  /** Nobody waits for Redis. The run is already stored, and the sweep finds it if this never arrives. */
  function send(command: Promise<unknown>): void {
    const sent = answerOrReconnect(redis, command).finally(() => unsent.delete(sent));
    unsent.add(sent);
  }

  async function feed(worker: Worker, options: FeedOptions): Promise<void> {
    const intake = createIntake(worker, options, RETRY_REFUSED_MS);
    consumer = new QueueWorker(QUEUE, (job) => intake.offer(job.name), {
      connection: redis,
      prefix: PREFIX,
      concurrency: options.concurrency,
      drainDelay: IDLE_BEAT_MS / 1000,
      runRetryDelay: 1_000,
      // Leases decide who holds a run. BullMQ's own stall check only tidies away a dead worker's entries.
      stalledInterval: IDLE_BEAT_MS,
      lockDuration: IDLE_BEAT_MS,
    });
    consumer.on("error", oncePerMinute(options.onError));
    await consumer.waitUntilReady();
    const bell = listenForBell(redis);
    stop.signal.addEventListener("abort", bell.close);
    void keepSweeping(store, intake, bell, options, stop.signal);
  }

  return {
    queue,
    feed,
    notify(runId) {
      send(queue.add(runId, {}));
      send(ringBell(redis));
    },
    wake: () => send(ringBell(redis)),
    async stopFeeding() {
      stop.abort();
      if (consumer) await promptly(consumer.pause(true));
    },
    countWorkers: async () => (await promptly(queue.getWorkersCount())) ?? 0,
    async close() {
      await promptly(Promise.all([...unsent, consumer?.close()]));
      await promptly(Promise.all([queue.close(), consumer?.disconnect()]), 200);
    },
  };
}

/** While Redis is away, every attempt to reconnect is an error. */
function oncePerMinute(report: (error: unknown) => void): (error: unknown) => void {
  let quietUntil = 0;
  return (error) => {
    if (Date.now() < quietUntil) return;
    quietUntil = Date.now() + 60_000;
    report(error);
  };
}
