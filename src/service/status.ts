// How the whole installation is doing, for readiness checks and metrics.
import { setTimeout as sleep } from "node:timers/promises";
import { sql } from "kysely";
import type { Store } from "../engine/store/store.ts";
import { RUN_STATUSES, type RunStatus } from "../engine/types.ts";
import type { Cluster } from "./cluster.ts";

export interface Load {
  runs: Record<RunStatus, number>;
  oldestPendingSeconds: number;
  webhooksPending: number;
}

const ANSWER_WITHIN_MS = 3_000;

/** The names of the parts that do not answer. */
export async function unreachableParts({ db }: Store, cluster: Cluster | undefined): Promise<string[]> {
  const pinged = sql`select 1`.execute(db).catch(() => false);
  const [store, redis = true] = await Promise.all([
    Promise.race([pinged, sleep(ANSWER_WITHIN_MS, false, { ref: false })]),
    cluster?.isReachable(),
  ]);
  return [...(store ? [] : ["the database"]), ...(redis ? [] : ["Redis"])];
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
