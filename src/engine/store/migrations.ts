import { type ColumnDefinitionBuilder, type Kysely, sql } from "kysely";
import { UsageError } from "../../errors.ts";
import type { Tables } from "./tables.ts";

export type Engine = "sqlite" | "postgres";
type Migration = (db: Kysely<Tables>, engine: Engine) => Promise<void>;

const required = (column: ColumnDefinitionBuilder) => column.notNull();
const fromZero = (column: ColumnDefinitionBuilder) => column.notNull().defaultTo(0);
const runReference = (column: ColumnDefinitionBuilder) => column.notNull().references("runs.id").onDelete("cascade");
// Times and large counts: both drivers return this type as a number, and it is exact below 2^53.
const NUMBER = "double precision";

const createRunTables: Migration = async ({ schema }, engine) => {
  await schema
    .createTable("runs")
    .addColumn("id", "text", (column) => column.primaryKey())
    .addColumn("kind", "text", required)
    .addColumn("version", "integer", required)
    .addColumn("title", "text", required)
    .addColumn("status", "text", required)
    .addColumn("owner", "integer", fromZero)
    .addColumn("worker", "text")
    .addColumn("lease_until", NUMBER, fromZero)
    .addColumn("crashes", "integer", fromZero)
    .addColumn("event_count", "integer", fromZero)
    .addColumn("cap_cost", NUMBER, required)
    .addColumn("cap_tokens", NUMBER, required)
    .addColumn("cap_seconds", NUMBER, required)
    .addColumn("charged_cost", NUMBER, fromZero)
    .addColumn("charged_tokens", NUMBER, fromZero)
    .addColumn("elapsed_ms", NUMBER, fromZero)
    .addColumn("model_calls", "integer", fromZero)
    .addColumn("input_tokens", NUMBER, fromZero)
    .addColumn("output_tokens", NUMBER, fromZero)
    .addColumn("cost_usd", NUMBER, (column) => column.defaultTo(0))
    .addColumn("stopped_by", "text")
    .addColumn("created_at", NUMBER, required)
    .addColumn("started_at", NUMBER)
    .addColumn("completed_at", NUMBER)
    .addColumn("current_step", "text")
    .addColumn("error_message", "text")
    .addColumn("question", "text")
    .addColumn("warnings", "text", required)
    .addColumn("input", "text", required)
    .addColumn("fields", "text", required)
    .addColumn("output", "text")
    .execute();
  await schema.createIndex("runs_by_age").on("runs").columns(["created_at", "id"]).execute();
  await schema.createIndex("runs_by_status").on("runs").columns(["status", "created_at", "id"]).execute();
  await schema
    .createTable("steps")
    .addColumn("run_id", "text", runReference)
    .addColumn("id", "text", required)
    .addColumn("kind", "text", required)
    .addColumn("provisional", "integer", fromZero)
    .addColumn("started_at", NUMBER, required)
    .addColumn("ended_at", NUMBER, required)
    .addColumn("details", "text", required)
    .addColumn("result", "text", required)
    .addPrimaryKeyConstraint("steps_key", ["run_id", "id"])
    .execute();
  await schema
    .createTable("events")
    .addColumn("run_id", "text", runReference)
    .addColumn("number", "integer", required)
    .addColumn("at", NUMBER, required)
    .addColumn("type", "text", required)
    .addColumn("body", "text", required)
    .addPrimaryKeyConstraint("events_key", ["run_id", "number"])
    .execute();
  await schema
    .createTable("attachments")
    .addColumn("run_id", "text", runReference)
    .addColumn("name", "text", required)
    .addColumn("media_type", "text", required)
    .addColumn("content", engine === "postgres" ? "bytea" : "blob", required)
    .addPrimaryKeyConstraint("attachments_key", ["run_id", "name"])
    .execute();
  await schema
    .createTable("workers")
    .addColumn("id", "text", (column) => column.primaryKey())
    .addColumn("alive_until", NUMBER, required)
    .execute();
};

/** A migration's version is its place in this list. Add to the end, and never change a released one. */
const MIGRATIONS: Migration[] = [createRunTables];

const MIGRATION_LOCK = 0x636f6e64;

/** Safe when several processes start at once: the whole upgrade is one transaction under a lock. */
export async function migrate(db: Kysely<Tables>, engine: Engine): Promise<void> {
  // Most starts have nothing to do, and should not queue for the write lock. A new store has no table to ask.
  if ((await storedVersion(db).catch(() => 0)) === MIGRATIONS.length) return;
  await db.transaction().execute(async (transaction) => {
    if (engine === "postgres") await sql`select pg_advisory_xact_lock(${sql.lit(MIGRATION_LOCK)})`.execute(transaction);
    await transaction.schema.createTable("migrations").ifNotExists().addColumn("version", "integer").execute();
    const stored = await storedVersion(transaction);
    if (stored > MIGRATIONS.length) {
      throw new UsageError("The store was written by a newer Conductor. Upgrade Conductor to open it.");
    }
    for (const [offset, migration] of MIGRATIONS.slice(stored).entries()) {
      await migration(transaction, engine);
      await transaction
        .insertInto("migrations")
        .values({ version: stored + offset + 1 })
        .execute();
    }
  });
}

async function storedVersion(db: Kysely<Tables>): Promise<number> {
  const row = await db.selectFrom("migrations").select(db.fn.max("version").as("version")).executeTakeFirst();
  return row?.version ?? 0;
}
