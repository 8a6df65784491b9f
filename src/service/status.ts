// How the whole installation is doing, for readiness checks and metrics.
import { promptly } from "../engine/deadline.ts";
import type { Store } from "../engine/store/store.ts";
import { RUN_STATUSES, type RunStatus } from "../engine/types.ts";
import type { Cluster } from "./cluster.ts";

export interface Load {
  runs: Record<RunStatus, number>;
  oldestPendingSeconds: number;
  webhooksPending: number;
}

const ANSWER_WITHIN_MS = 3_000;

/** Why this process cannot take work now, a sentence for each reason. */
export async function obstacles(store: Store, cluster: Cluster | undefined): Promise<string[]> {
  // An empty transaction writes nothing, but needs SQLite's lock.
  const began = store.db.transaction().execute(async () => true);
  const [database, redis = true] = await Promise.all([promptly(began, ANSWER_WITHIN_MS), cluster?.isReachable()]);
  return [
    ...(database && !store.wentSilent() ? [] : ["Cannot reach the database."]),
    ...(redis ? [] : ["Cannot reach Redis."]),
    ...(store.disk.isFull() ? ["The database's disk is full."] : []),
  ];
}

export async function measureLoad({ db }: Store): Promise<Load> {
  const count = db.fn.countAll().as("count");
  const [groups, deliveries] = await Promise.all([
    db
      .selectFrom("runs")
      .select(["status", count, db.fn.min("created_at").as("oldest")])
      .groupBy("status")
      .execute(),
    db.selectFrom("deliveries").select(count).executeTakeFirstOrThrow(),
  ]);
  const group = (status: RunStatus) => groups.find((row) => row.status === status);
  const oldest = group("pending")?.oldest;
  return {
    runs: Object.fromEntries(RUN_STATUSES.map((status) => [status, Number(group(status)?.count ?? 0)])) as Load["runs"],
    oldestPendingSeconds: oldest ? (Date.now() - oldest) / 1000 : 0,
    webhooksPending: Number(deliveries.count),
  };
}
