import { UNFINISHED } from "../types.ts";
import type { RunCondition } from "./changes.ts";
import type { RunRecord } from "./queries.ts";
import type { Store } from "./store.ts";

export type DeletedRun = Pick<RunRecord, "id" | "kind" | "input">;

/** Small enough that other writers never wait long. */
const BATCH = 100;

function endedBefore(time: number): RunCondition {
  // The first condition is implied by the second, but lets the query use an index.
  return (runs) =>
    runs.and([runs("created_at", "<", time), runs("completed_at", "<", time), runs("status", "not in", UNFINISHED)]);
}

export async function countEndedRuns({ db }: Store, time: number): Promise<number> {
  const query = db.selectFrom("runs").select(db.fn.countAll().as("count")).where(endedBefore(time));
  return Number((await query.executeTakeFirstOrThrow()).count);
}

/** Deletes one batch. The condition is tested again on deleting, which spares a run that was resumed just now. */
export function deleteEndedRuns(store: Store, time: number): Promise<DeletedRun[]> {
  return store.disk.makingRoom((isTight) => deleteOldest(store, time, isTight ? 1 : BATCH));
}

async function deleteOldest({ db }: Store, time: number, count: number): Promise<DeletedRun[]> {
  const batch = db.selectFrom("runs").select("id").where(endedBefore(time)).orderBy("created_at").limit(count);
  const ids = (await batch.execute()).map(({ id }) => id);
  if (ids.length === 0) return [];
  const rows = await db
    .deleteFrom("runs")
    .where("id", "in", ids)
    .where(endedBefore(time))
    .returning(["id", "kind", "input"])
    .execute();
  return rows.map((row) => ({ ...row, input: JSON.parse(row.input) }));
}
