import { type Kysely, sql } from "kysely";
import type { Tables } from "../tables.ts";
import { fromZero, type Migration, NUMBER, required, runReference } from "./columns.ts";

/** What other people's programs need: keys, spending, metadata, idempotency and webhooks. */
export const addCallers: Migration = async (db) => {
  await extendRuns(db);
  const { schema } = db;
  await schema
    .createTable("api_keys")
    .addColumn("id", "text", (column) => column.primaryKey())
    .addColumn("name", "text", required)
    .addColumn("hash", "text", (column) => column.notNull().unique())
    .addColumn("permissions", "text", required)
    .addColumn("requests_per_minute", "integer", required)
    .addColumn("monthly_cap", NUMBER, required)
    .addColumn("webhook_secret", "text", required)
    .addColumn("created_at", NUMBER, required)
    .addColumn("revoked_at", NUMBER)
    .execute();
  await schema
    .createTable("spending")
    .addColumn("key_id", "text", required)
    .addColumn("month", "text", required)
    .addColumn("cost", NUMBER, required)
    .addPrimaryKeyConstraint("spending_key", ["key_id", "month"])
    .execute();
  await schema
    .createTable("labels")
    .addColumn("run_id", "text", runReference)
    .addColumn("label", "text", required)
    .addColumn("created_at", NUMBER, required)
    .addPrimaryKeyConstraint("labels_key", ["run_id", "label"])
    .execute();
  await schema.createIndex("labels_by_age").on("labels").columns(["label", "created_at", "run_id"]).execute();
  await schema
    .createTable("deliveries")
    .addColumn("run_id", "text", runReference)
    .addColumn("event_number", "integer", required)
    .addColumn("attempts", "integer", fromZero)
    .addColumn("due_at", NUMBER, fromZero)
    .addPrimaryKeyConstraint("deliveries_key", ["run_id", "event_number"])
    .execute();
  await schema.createIndex("deliveries_by_time").on("deliveries").column("due_at").execute();
};

async function extendRuns({ schema }: Kysely<Tables>): Promise<void> {
  // SQLite adds one column at a time.
  for (const name of ["key_id", "metadata", "webhook_url", "idempotency_hash", "request_hash"]) {
    await schema.alterTable("runs").addColumn(name, "text").execute();
  }
  await schema.alterTable("runs").addColumn("booked_cost", NUMBER, fromZero).execute();

  const index = (name: string) => schema.createIndex(name).on("runs");
  await index("runs_by_kind").columns(["kind", "created_at", "id"]).execute();
  await index("runs_by_key").columns(["key_id", "created_at", "id"]).execute();
  await index("runs_by_key_and_kind").columns(["key_id", "kind", "created_at", "id"]).execute();
  await index("runs_by_key_and_status").columns(["key_id", "status", "created_at", "id"]).execute();
  await index("runs_by_idempotency")
    .unique()
    .column("idempotency_hash")
    .where(sql.ref("idempotency_hash"), "is not", null)
    .execute();
}
