import type { Dispatcher } from "../engine/dispatch.ts";
import { findRun, type RunRecord } from "../engine/store/queries.ts";
import type { Store } from "../engine/store/store.ts";
import type { Worker } from "../engine/worker.ts";
import { NotFoundError } from "../errors.ts";
import type { Settings } from "../settings.ts";
import type { WorkflowFinder } from "./workflows.ts";

/** What the service's operations share. */
export interface Context {
  store: Store;
  dispatcher: Dispatcher;
  worker: Worker;
  workflowFor: WorkflowFinder;
  settings(): Settings;
}

export async function requireRun({ store }: Context, id: string): Promise<RunRecord> {
  const run = /^[0-9a-f]{16}$/.test(id) ? await findRun(store, id) : undefined;
  if (!run) throw new NotFoundError(`There is no run ${JSON.stringify(id.slice(0, 80))}.`);
  return run;
}
