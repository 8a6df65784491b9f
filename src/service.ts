// The one service behind every face: the command line, the HTTP API, MCP and the library.
import { promptly } from "./engine/deadline.ts";
import { pollingDispatcher } from "./engine/dispatch.ts";
import type { IntakeOptions } from "./engine/intake.ts";
import { endDeadLeases, unheldRuns } from "./engine/ownership.ts";
import { checkIntegrity } from "./engine/store/integrity.ts";
import { openStore, type Store } from "./engine/store/store.ts";
import type { Workflow } from "./engine/types.ts";
import { type Attempt, createWorker } from "./engine/worker.ts";
import { messageOf } from "./errors.ts";
import type { Cluster } from "./service/cluster.ts";
import type { Caller, ServiceContext } from "./service/context.ts";
import { prune } from "./service/control.ts";
import { openKeys } from "./service/keys.ts";
import { createLog, logStatusChanges } from "./service/log.ts";
import { type RunService, runService } from "./service/runs.ts";
import { measureLoad, obstacles } from "./service/status.ts";
import { taskService } from "./service/tasks.ts";
import { webhookSender } from "./service/webhooks.ts";
import { workflowFinder } from "./service/workflows.ts";
import { isClustered, loadSettings, type Settings } from "./settings.ts";

export interface ServiceOptions {
  /** Called for each request and run, so that a key saved meanwhile takes effect. */
  settings?: () => Settings;
  /** Workflows to run beside the built-in ones. */
  workflows?: Workflow[];
}

type WorkerOptions = Pick<IntakeOptions, "concurrency"> & Partial<IntakeOptions>;

const HAND_BACK_MS = 6_000;

export type Service = Awaited<ReturnType<typeof openService>>;

export async function openService({ settings = () => loadSettings(), workflows = [] }: ServiceOptions = {}) {
  const clustered = isClustered(settings());
  const log = createLog(settings());
  const store = await openStore(settings());
  const cluster = clustered ? await openCluster(store, settings()) : undefined;
  const dispatcher = cluster?.dispatcher ?? pollingDispatcher(store);
  const workflowFor = workflowFinder(workflows);
  const worker = createWorker({ store, workflowFor, settings });
  const context: ServiceContext = { caller: {}, store, dispatcher, worker, workflowFor, settings, log, clustered };
  logStatusChanges(store, log);

  /** Works on one run in this process, until it ends or waits. */
  async function work(id: string): Promise<Attempt> {
    await endDeadLeases(store);
    return worker.work(id);
  }

  /** Works on every queued run, and sends webhooks, until `close`. */
  async function startWorker({ concurrency, onError = logError }: WorkerOptions): Promise<void> {
    // A cluster's worker lives long, and should not begin a takeover by loading code.
    if (clustered) await Promise.all([workflowFor("research"), import("./research/workflow.ts")]);
    return dispatcher.feed(worker, { concurrency, onError, chores: webhookSender(context) });
  }

  function logError(error: unknown, runId?: string): void {
    log("error", messageOf(error), { run_id: runId });
  }

  return {
    ...runService(context),
    /** The same operations for one caller, who sees only their own runs and is held to their key's limits. */
    as: (caller: Caller): RunService => runService({ ...context, caller }),
    tasks: taskService(context),
    keys: openKeys(store),
    prune: (endedBefore: number, dryRun?: boolean) => prune(context, endedBefore, dryRun),

    log,
    cluster,
    obstacles: () => obstacles(store, cluster),
    checkStore: () => checkIntegrity(store),
    load: () => measureLoad(store),
    countWorkers: dispatcher.countWorkers,
    hasWorker: async () => (await dispatcher.countWorkers()) > 0,

    work,
    startWorker,
    heldRuns: worker.heldRuns,
    /** Takes no more runs from the queue, and finishes those that were queued while it still looked alive. */
    async retireWorker(): Promise<void> {
      await dispatcher.stopFeeding();
      await Promise.all((await unheldRuns(store, 100)).map(work));
    },
    /** Hands this process's runs to the other workers. */
    async close(): Promise<void> {
      // If the store does not answer, the leases run out instead.
      const [, handedBack] = await Promise.all([
        promptly(dispatcher.stopFeeding(), HAND_BACK_MS),
        promptly(worker.stop(), HAND_BACK_MS),
      ]);
      for (const id of handedBack ?? []) dispatcher.notify(id);
      await dispatcher.close();
      cluster?.close();
      await store.close();
    },
  };
}

async function openCluster(store: Store, { CONDUCTOR_REDIS_URL: url = "" }: Settings): Promise<Cluster> {
  const { joinCluster } = await import("./service/cluster.ts");
  return joinCluster(store, url).catch(async (error) => {
    await store.close();
    throw error;
  });
}
