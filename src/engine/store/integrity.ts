import { sql } from "kysely";
import { messageOf } from "../../errors.ts";
import { isStoreAway } from "./errors.ts";
import type { Store } from "./store.ts";
import type { Tables } from "./tables.ts";

const TABLES: Record<keyof Tables, true> = {
  migrations: true,
  runs: true,
  steps: true,
  events: true,
  attachments: true,
  workers: true,
  api_keys: true,
  spending: true,
  labels: true,
  deliveries: true,
};

const REMEDIES = {
  sqlite:
    "Stop Conductor, and restore conductor.db from a backup or move it away to start afresh. " +
    'The ".recover" command of sqlite3 may save some of its runs.',
  postgres: "Restore the database from a backup.",
};

/** Throws if the store is damaged. It reads every page of a SQLite file, so it is too slow for every start. */
export async function checkIntegrity(store: Store): Promise<void> {
  try {
    for (const table of Object.keys(TABLES)) await sql`select 1 from ${sql.table(table)} limit 1`.execute(store.db);
    if (store.engine === "postgres") return;
    const { rows } = await sql<{ integrity_check: string }>`select * from pragma_integrity_check(1)`.execute(store.db);
    const verdict = rows[0]?.integrity_check;
    if (verdict !== "ok") throw new Error(verdict?.replaceAll(/\s+/g, " "));
  } catch (error) {
    if (isStoreAway(error)) throw error;
    throw new Error(`The store is damaged (${messageOf(error)}). ${REMEDIES[store.engine]}`);
  }
}
