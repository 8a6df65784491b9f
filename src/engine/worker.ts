import { setTimeout as sleep } from "node:timers/promises";
import type { Settings } from "../settings.ts";
import { execute } from "./execute.ts";
import { Released, StoreFailure } from "./interruptions.ts";
import { claimRun, clearCrashes, HEARTBEAT_MS, newWorkerId, renewLeases, stillOwned } from "./ownership.ts";
import { changeRun } from "./store/changes.ts";
import { isStoreAway } from "./store/errors.ts";
import { findRun, type RunRecord } from "./store/queries.ts";
import type { Store } from "./store/store.ts";
import { ACTIVE, type Workflow } from "./types.ts";

export interface WorkerOptions {
  store: Store;
  /** Loads a workflow on first use. */
  workflowFor(kind: string): Promise<Workflow | undefined>;
  /** Read for each run, so that a key saved while the worker is up takes effect. */
  settings(): Settings;
}

/** `unavailable`: the run is finished, waiting, or held by a live worker. `postponed`: ask again shortly. */
export type Attempt = { outcome: "worked" | "unavailable" | "postponed" } | { outcome: "refused"; reason: string };

export interface Worker {
  id: string;
  /** Claims the run if it is free, and works on it until it ends, waits or is taken away. */
  work(runId: string): Promise<Attempt>;
  /** Stops the run's calls now. Otherwise the next heartbeat would. Resolves once its work has unwound. */
  drop(runId: string): Promise<void>;
  heldRuns(): number;
  /** Hands every held run back for another worker, and returns their ids. */
  stop(): Promise<string[]>;
}

interface Hold {
  record: RunRecord;
  controller: AbortController;
  unwound: Promise<unknown>;
}

/** How long a dropped run may take to stop its own processes. */
const UNWIND_MS = 3_000;
/** A run that this many workers held when they died may be the cause, and is a suspect. */
const SUSPECT_CRASHES = 3;

export function createWorker({ store, workflowFor, settings }: WorkerOptions): Worker {
  const id = newWorkerId();
  const held = new Map<string, Hold>();
  let stopping = false;
  let beating = false;
  /** Suspects run one at a time until they commit a step, so a crash is blamed on only one of them. */
  let suspect: string | undefined;
  /** Runs that were held while the store was away. If their leases end, nobody died. */
  const cutOff = new Set<string>();
  const heartbeat = setInterval(beat, HEARTBEAT_MS);
  heartbeat.unref();

  async function work(runId: string): Promise<Attempt> {
    const found = await findRun(store, runId);
    if (!found || !ACTIVE.includes(found.status) || held.get(runId)?.record.owner === found.owner) {
      return { outcome: "unavailable" };
    }
    const current = settings();
    const workflow = await workflowFor(found.kind);
    if (!workflow || found.version > workflow.version) return refuse(found, "It needs another version of Conductor.");
    const canRun = found.version === workflow.version || workflow.carryOn !== undefined;
    const reason = canRun && (await workflow.refusal?.(found.input, current));
    if (reason) return refuse(found, reason);
    if (found.crashes >= SUSPECT_CRASHES) {
      if (suspect) return { outcome: "postponed" };
      suspect = runId;
    }
    try {
      const record = stopping ? undefined : await claimRun(store, found, id);
      if (!record) return { outcome: "unavailable" };
      await (stopping ? handBack(record) : hold(record, workflow, current));
      return { outcome: "worked" };
    } catch (error) {
      if (isStoreAway(error instanceof StoreFailure ? error.cause : error)) cutOff.add(runId);
      throw error;
    } finally {
      if (suspect === runId) suspect = undefined;
    }
  }

  async function hold(record: RunRecord, workflow: Workflow, current: Settings): Promise<void> {
    void drop(record.id); // An earlier claim of ours, cancelled and resumed within one heartbeat.
    const controller = new AbortController();
    const execution = execute(store, record, workflow, current, controller);
    const entry = { record, controller, unwound: execution.catch(() => {}) };
    held.set(record.id, entry);
    heartbeat.ref();
    try {
      await execution;
    } finally {
      if (held.get(record.id) === entry) held.delete(record.id);
      if (held.size === 0) heartbeat.unref();
    }
  }

  /** The run stays in the queue for a worker that can honour it. */
  async function refuse(run: RunRecord, reason: string): Promise<Attempt> {
    const message = `A worker left this run for another: ${reason}`;
    if (run.status === "pending" && run.errorMessage !== message) {
      await changeRun(store, run.id, {
        when: (runs) => runs.and({ owner: run.owner, status: "pending" }),
        set: { error_message: message },
        events: [{ type: "run.refused", message }],
      });
    }
    return { outcome: "refused", reason };
  }

  async function beat(): Promise<void> {
    if (beating || held.size + cutOff.size === 0) return;
    beating = true;
    const holds = [...held.values()].filter(({ controller }) => !controller.signal.aborted);
    try {
      const ids = holds.map(({ record }) => record.id);
      const renewed = ids.length > 0 ? await renewLeases(store, id, ids) : undefined;
      for (const { record, controller } of holds) {
        const now = renewed?.get(record.id);
        if (now?.owner !== record.owner) controller.abort(new Released("The run changed hands."));
        if (suspect === record.id && now?.crashes === 0) suspect = undefined;
      }
      const blameless = [...cutOff];
      if (blameless.length > 0) await clearCrashes(store, blameless);
      for (const runId of blameless) cutOff.delete(runId);
    } catch {
      // The store is unreachable. If that outlasts the lease, these runs' next writes are refused.
      for (const { record } of holds) cutOff.add(record.id);
    } finally {
      beating = false;
    }
  }

  async function drop(runId: string): Promise<void> {
    const entry = held.get(runId);
    entry?.controller.abort(new Released("The run was stopped."));
    if (entry) await Promise.race([entry.unwound, sleep(UNWIND_MS, undefined, { ref: false })]);
  }

  function handBack(record: RunRecord): Promise<boolean> {
    return changeRun(store, record.id, {
      when: stillOwned(record),
      set: { status: "pending", worker: null, lease_until: 0 },
      events: [{ type: "run.pending", message: "The worker stopped. The run waits for the next one." }],
    });
  }

  async function stop(): Promise<string[]> {
    stopping = true;
    const records = [...held.values()].map(({ record }) => record);
    clearInterval(heartbeat);
    await Promise.allSettled(records.flatMap((record) => [drop(record.id), handBack(record)]));
    return records.map((record) => record.id);
  }

  return { id, work, drop, stop, heldRuns: () => held.size };
}
