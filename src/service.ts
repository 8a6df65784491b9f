// The one service behind every face: the command line, the HTTP API, MCP and the library.
import { type FeedOptions, pollingDispatcher } from "./engine/dispatch.ts";
import { endDeadLeases, unheldRuns } from "./engine/ownership.ts";
import { openStore } from "./engine/store/store.ts";
import type { Workflow } from "./engine/types.ts";
import { type Attempt, createWorker } from "./engine/worker.ts";
import type { Caller, Context } from "./service/context.ts";
import { openKeys } from "./service/keys.ts";
import { type RunService, runService } from "./service/runs.ts";
import { workflowFinder } from "./service/workflows.ts";
import { loadSettings, type Settings } from "./settings.ts";
import { memoryPacer } from "./sources/web/pacing.ts";

export interface ServiceOptions {
  /** Called for each request and run, so that a key saved meanwhile takes effect. */
  settings?: () => Settings;
  /** Workflows to run beside the built-in ones. */
  workflows?: Workflow[];
}

export type Service = Awaited<ReturnType<typeof openService>>;

export async function openService({ settings = () => loadSettings(), workflows = [] }: ServiceOptions = {}) {
  const store = await openStore(settings());
  const workflowFor = workflowFinder(workflows);
  const worker = createWorker({ store, workflowFor, settings });
  const dispatcher = pollingDispatcher(store);
  const context: Context = { caller: {}, store, dispatcher, worker, workflowFor, settings };

  /** Works on one run in this process, until it ends or waits. */
  async function work(id: string): Promise<Attempt> {
    await endDeadLeases(store);
    return worker.work(id);
  }

  return {
    ...runService(context),
    /** The same operations for one caller, who sees only their own runs and is held to their key's limits. */
    as: (caller: Caller): RunService => runService({ ...context, caller }),
    keys: openKeys(store),
    pacer: memoryPacer(),

    work,
    /** Works on every queued run until `close`. */
    startWorker: (options: FeedOptions) => dispatcher.feed(worker, options),
    /** Takes no more runs from the queue, and finishes those that were queued while it still looked alive. */
    async retireWorker(): Promise<void> {
      await dispatcher.close();
      await Promise.all((await unheldRuns(store, 100)).map(work));
    },
    heldRuns: worker.heldRuns,
    hasWorker: dispatcher.hasWorker,
    /** Hands this process's runs back to the queue. */
    async close(): Promise<void> {
      await worker.stop();
      await dispatcher.close();
      await store.close();
    },
  };
}
