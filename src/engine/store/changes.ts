import type { Expression, ExpressionBuilder, Insertable, Kysely, SqlBool, UpdateObject } from "kysely";
import type { Attachment } from "../types.ts";
import { BOOKING_COLUMNS, bookSpending } from "./spending.ts";
import type { Store } from "./store.ts";
import type { StepsTable, Tables } from "./tables.ts";

export interface NewEvent {
  type: string;
  message: string;
  data?: Record<string, unknown>;
}

export type NewStep = Omit<Insertable<StepsTable>, "run_id">;
export type RunUpdate = UpdateObject<Tables, "runs">;
export type RunCondition = (runs: ExpressionBuilder<Tables, "runs">) => Expression<SqlBool>;

/** Everything that one transaction does to a run. */
export interface Change {
  /** Nothing is written unless the run's row meets this. */
  when: RunCondition;
  set?: RunUpdate;
  events?: NewEvent[];
  steps?: NewStep[];
  attachments?: Attachment[];
  also?: (transaction: Kysely<Tables>) => Promise<unknown>;
}

/** Well under both databases' limits on parameters in one statement. */
const ROWS_PER_INSERT = 500;

/** The statuses in which a run stays until a person acts. */
const AT_REST: unknown[] = ["waiting", "complete", "failed", "cancelled"];

/**
 * The one way that a run changes: its row, steps, files and events commit together or not at all.
 * Returns false when the condition does not hold.
 */
export async function changeRun(store: Store, id: string, change: Change): Promise<boolean> {
  const { events = [], steps = [], attachments = [] } = change;
  const comesToRest = AT_REST.includes(change.set?.status);
  const changed = await store.db.transaction().execute(async (transaction) => {
    const row = await transaction
      .updateTable("runs")
      .set((runs) => ({ ...change.set, event_count: runs("event_count", "+", events.length) }))
      .where("id", "=", id)
      .where(change.when)
      .returning(["event_count", "webhook_url", ...BOOKING_COLUMNS])
      .executeTakeFirst();
    if (!row) return false;
    await insertEvents(transaction, id, row.event_count - events.length, events);
    for (const batch of batches(steps.map((step) => ({ ...step, run_id: id })))) {
      await transaction.insertInto("steps").values(batch).execute();
    }
    await insertAttachments(transaction, id, attachments);
    await change.also?.(transaction);
    if (comesToRest && row.webhook_url) {
      await transaction.insertInto("deliveries").values({ run_id: id, event_number: row.event_count }).execute();
    }
    if (comesToRest) await bookSpending(transaction, row);
    return true;
  });
  if (changed && events.length > 0) {
    store.changes.emit(id);
    store.changes.emit("events", id, events);
  }
  if (changed && comesToRest) store.disk.checkpointSoon();
  return changed;
}

export async function insertEvents(db: Kysely<Tables>, id: string, after: number, events: NewEvent[]): Promise<void> {
  const rows = events.map(({ type, message, data = {} }, index) => ({
    run_id: id,
    number: after + index + 1,
    at: Date.now(),
    type,
    body: JSON.stringify({ message, data }),
  }));
  for (const batch of batches(rows)) await db.insertInto("events").values(batch).execute();
}

export async function insertAttachments(db: Kysely<Tables>, id: string, attachments: Attachment[]): Promise<void> {
  for (const { name, mediaType, content } of attachments) {
    await db
      .insertInto("attachments")
      .values({ run_id: id, name, media_type: mediaType, content: Buffer.from(content) })
      .onConflict((conflict) =>
        conflict.columns(["run_id", "name"]).doUpdateSet((row) => ({
          media_type: row.ref("excluded.media_type"),
          content: row.ref("excluded.content"),
        })),
      )
      .execute();
  }
}

function* batches<Row>(rows: Row[]): Generator<Row[]> {
  for (let start = 0; start < rows.length; start += ROWS_PER_INSERT) yield rows.slice(start, start + ROWS_PER_INSERT);
}
