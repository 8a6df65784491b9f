// Who holds a run: claims, leases, and the check that refuses the writes of a worker which has lost one.
import { randomBytes } from "node:crypto";
import { hostname } from "node:os";
import { type RawBuilder, sql } from "kysely";
import { bootId, isProcessGone, processSpace } from "./processes.ts";
import { changeRun, type RunCondition } from "./store/changes.ts";
import { hashOf } from "./store/hash.ts";
import { findRun, type RunRecord } from "./store/queries.ts";
import type { Store } from "./store/store.ts";
import { ACTIVE } from "./types.ts";

export const HEARTBEAT_MS = 1_000;
const LEASE_MS = 7_000;

export const leaseEnd = (store: Store): RawBuilder<number> => sql`${store.now} + ${sql.lit(LEASE_MS)}`;

/** The condition on every write by a worker: it must still own the run. */
export function stillOwned({ owner }: RunRecord): RunCondition {
  return (runs) => runs.and({ owner, status: "running" });
}

/** Containers can share a host name, and still not see each other's processes. */
const PLACE = `${hostname()}~${hashOf([processSpace(), bootId()]).slice(0, 12)}`;

export function newWorkerId(): string {
  return `${PLACE}/${process.pid}/${randomBytes(4).toString("hex")}`;
}

/** True when the worker ran beside this process and its own process is gone. */
export function isKnownDead(workerId: string): boolean {
  const [place, pid] = workerId.split("/");
  return place === PLACE && isProcessGone(Number(pid));
}

/** Takes a pending run, or a running one whose lease has ended. Returns it as it now stands. */
export async function claimRun(store: Store, run: RunRecord, workerId: string): Promise<RunRecord | undefined> {
  const takeover = run.status === "running";
  const resumed = run.startedAt !== null;
  const claimed = await changeRun(store, run.id, {
    when: (runs) =>
      runs.and([
        runs("owner", "=", run.owner),
        takeover
          ? runs.and([runs("status", "=", "running"), runs("lease_until", "<", store.now)])
          : runs("status", "=", "pending"),
      ]),
    set: {
      status: "running",
      owner: run.owner + 1,
      worker: workerId,
      lease_until: leaseEnd(store),
      crashes: sql`crashes + ${sql.lit(Number(takeover))}`,
      started_at: run.startedAt ?? Date.now(),
      error_message: null,
    },
    events: [
      {
        type: "run.running",
        message: takeover ? "Taking over from a worker that stopped. Finished steps are reused." : "",
        data: { resumed, takeover, attempt: run.owner + 1 },
      },
    ],
  });
  // Read again: the last owner may have committed between the caller's read and the claim.
  const current = claimed ? await findRun(store, run.id) : undefined;
  return current?.owner === run.owner + 1 ? current : undefined;
}

/** Extends the leases of these runs and counts their time. Returns those still held. */
export async function renewLeases(
  store: Store,
  workerId: string,
  ids: string[],
): Promise<Map<string, Pick<RunRecord, "owner" | "crashes">>> {
  const rows = await store.priorityDb
    .updateTable("runs")
    .set({ lease_until: leaseEnd(store), elapsed_ms: sql`elapsed_ms + ${sql.lit(HEARTBEAT_MS)}` })
    .where("id", "in", ids)
    .where("worker", "=", workerId)
    .where("status", "=", "running")
    .returning(["id", "owner", "crashes"])
    .execute();
  return new Map(rows.map((row) => [row.id, row]));
}

/** For runs that a worker outlived, having lost only the store: their takeovers were not their fault. */
export async function clearCrashes(store: Store, ids: string[]): Promise<void> {
  await store.priorityDb.updateTable("runs").set({ crashes: 0 }).where("id", "in", ids).execute();
}

/** Runs that no live worker holds, oldest first. */
export async function unheldRuns(
  store: Store,
  limit: number,
  createdBefore = Number.MAX_SAFE_INTEGER,
): Promise<string[]> {
  const rows = await store.db
    .selectFrom("runs")
    .select("id")
    .where("status", "in", ACTIVE)
    .where("lease_until", "<", store.now)
    .where("created_at", "<", createdBefore)
    .orderBy("created_at")
    .limit(limit)
    .execute();
  return rows.map((row) => row.id);
}

/** Ends the leases of processes on this machine that have died, so that nobody waits for them to run out. */
export async function endDeadLeases({ db, engine }: Store): Promise<void> {
  // Only a shared file shows that two Macs of one name are one machine.
  if (engine !== "sqlite" && process.platform !== "linux") return;
  const holders = await db
    .selectFrom("runs")
    .select("worker")
    .distinct()
    .where("status", "=", "running")
    .where("lease_until", ">", 0)
    .execute();
  for (const { worker } of holders) {
    if (!worker || !isKnownDead(worker)) continue;
    await db
      .updateTable("runs")
      .set({ lease_until: 0 })
      .where("status", "=", "running")
      .where("worker", "=", worker)
      .execute();
  }
}
