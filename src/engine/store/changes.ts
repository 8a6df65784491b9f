import type { Expression, ExpressionBuilder, Insertable, Kysely, SqlBool, UpdateObject } from "kysely";
import { CompiledQuery } from "kysely";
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
  const onlyAddsRows = !comesToRest && !change.also && attachments.length === 0;
  const changed =
    store.engine === "postgres" && onlyAddsRows && steps.length + events.length <= ROWS_PER_INSERT
      ? await writeInOneStatement(store.db, id, change)
      : await store.db.transaction().execute((transaction) => write(transaction, id, change, comesToRest));
  if (changed && events.length > 0) {
    store.changes.emit(id);
    store.changes.emit("events", id, events);
  }
  if (changed && comesToRest) store.disk.checkpointSoon();
  return changed;
}

function updateRow(db: Kysely<Tables>, id: string, { set, when, events = [] }: Change) {
  return db
    .updateTable("runs")
    .set((runs) => ({ ...set, event_count: runs("event_count", "+", events.length) }))
    .where("id", "=", id)
    .where(when)
    .returning(["event_count", "webhook_url", ...BOOKING_COLUMNS]);
}

async function write(transaction: Kysely<Tables>, id: string, change: Change, comesToRest: boolean): Promise<boolean> {
  const { events = [], steps = [], attachments = [] } = change;
  const row = await updateRow(transaction, id, change).executeTakeFirst();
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
}

/** Nearly every commit is of this kind, and Postgres takes it in one round trip instead of five. */
async function writeInOneStatement(db: Kysely<Tables>, id: string, change: Change): Promise<boolean> {
  const { events = [], steps = [] } = change;
  const update = updateRow(db, id, change).compile();
  const parameters = [...update.parameters];
  const parameter = (value: unknown) => `$${parameters.push(value)}${typeof value === "number" ? "::float8" : ""}`;
  /** The rows are joined with the updated run, so none is added when its condition fails. */
  function insert<Row extends object>(table: keyof Tables, rows: Row[], computed: Record<string, string> = {}): string {
    if (!rows[0]) return "";
    const columns = Object.keys(rows[0]) as (keyof Row & string)[];
    const values = rows.map((row) => `(${columns.map((column) => parameter(row[column]))})`);
    return `, new_${table} as (insert into ${table} (run_id, ${columns})
      select run.id, ${columns.map((column) => computed[column] ?? `given.${column}`)}
      from run, (values ${values}) as given (${columns}))`;
  }
  const newEvents = insert("events", eventRows(events, -events.length), { number: "run.event_count + given.number" });
  const stepRows = steps.map(({ provisional = 0, ...step }) => ({ provisional, ...step }));
  const statement = `with run as (${update.sql})${newEvents}${insert("steps", stepRows)} select id from run`;
  return (await db.executeQuery(CompiledQuery.raw(statement, parameters))).rows.length > 0;
}

function eventRows(events: NewEvent[], after: number) {
  return events.map(({ type, message, data = {} }, index) => ({
    number: after + index + 1,
    at: Date.now(),
    type,
    body: JSON.stringify({ message, data }),
  }));
}

export async function insertEvents(db: Kysely<Tables>, id: string, after: number, events: NewEvent[]): Promise<void> {
  const rows = eventRows(events, after).map((row) => ({ ...row, run_id: id }));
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
