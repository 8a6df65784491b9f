import type { Dispatcher } from "../engine/dispatch.ts";
import type { Placement } from "../engine/lifecycle.ts";
import { findRun, type RunRecord } from "../engine/store/queries.ts";
import type { Store } from "../engine/store/store.ts";
import type { Worker } from "../engine/worker.ts";
import { NotFoundError, UsageError } from "../errors.ts";
import type { Settings } from "../settings.ts";
import type { ApiKey } from "./keys.ts";
import type { Log } from "./log.ts";
import type { WorkflowFinder } from "./workflows.ts";

/** Whom the service acts for. With no key it is the operator, who sees every run. */
export interface Caller {
  key?: ApiKey;
  /** New runs are refused while this many are pending. */
  maxQueue?: number;
}

/** What the service's operations share. */
export interface ServiceContext {
  caller: Caller;
  store: Store;
  dispatcher: Dispatcher;
  worker: Worker;
  workflowFor: WorkflowFinder;
  settings(): Settings;
  log: Log;
  /** The workers are other people's processes, with their own keys and folders. */
  clustered: boolean;
}

/** Tells the workers of a pending run. If this process works on it, they only stand by to take over should it die. */
export function dispatch({ dispatcher }: ServiceContext, id: string, { here }: Placement): void {
  if (here) dispatcher.wake();
  else dispatcher.notify(id);
}

/** Every operation on a run starts here. A run that belongs to another key is reported as not found. */
export async function requireRun({ store, caller: { key } }: ServiceContext, id: string): Promise<RunRecord> {
  const run = /^[0-9a-f]{16}$/.test(id) ? await findRun(store, id) : undefined;
  if (!run || (key && run.keyId !== key.id)) {
    throw new NotFoundError(`There is no run ${JSON.stringify(id.slice(0, 80))}.`);
  }
  return run;
}

/** The id of the caller's one run that starts like this. With none, `start` comes back, to be reported as not found. */
export async function completeId({ store, caller: { key } }: ServiceContext, start: string): Promise<string> {
  const rows = await store.db
    .selectFrom("runs")
    .select("id")
    .where("id", ">=", start.padEnd(16, "0"))
    .where("id", "<=", start.padEnd(16, "f"))
    .$if(key !== undefined, (query) => query.where("key_id", "=", key?.id ?? ""))
    .limit(5)
    .execute();
  const ids = rows.map(({ id }) => id);
  if (ids.length > 1) throw new UsageError(`Several runs start with ${start}, such as ${ids.join(", ")}.`);
  return ids[0] ?? start;
}
