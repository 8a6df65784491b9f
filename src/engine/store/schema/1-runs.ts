import { fromZero, type Migration, NUMBER, required, runReference } from "./columns.ts";

export const createRunTables: Migration = async ({ schema }, engine) => {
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
