import { type Migration, NUMBER } from "./columns.ts";

/** All three stay null in a run that no host has had. */
export const addHostCounts: Migration = async (db) => {
  await db.schema.alterTable("runs").addColumn("cap_tasks", NUMBER).execute();
  await db.schema.alterTable("runs").addColumn("cap_tool_calls", NUMBER).execute();
  await db.schema.alterTable("runs").addColumn("host_usage", "text").execute();
};
