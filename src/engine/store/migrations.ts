import { type Kysely, sql } from "kysely";
import { UsageError } from "../../errors.ts";
import { createRunTables } from "./schema/1-runs.ts";
import { addCallers } from "./schema/2-callers.ts";
import { indexTitles } from "./schema/3-title-search.ts";
import { addHostCounts } from "./schema/4-host.ts";
import type { Migration, StoreEngine } from "./schema/columns.ts";
import type { Backend } from "./store.ts";
import type { Tables } from "./tables.ts";

/** A migration's version is its place in this list. Add to the end, and never change a released one. */
export const MIGRATIONS: Migration[] = [createRunTables, addCallers, indexTitles, addHostCounts];

const MIGRATION_LOCK = 0x636f6e64;

/** Safe when several processes start at once: the whole upgrade is one transaction under a lock. */
export async function migrate({ db, engine, openPatientDb }: Backend): Promise<void> {
  // Most starts have nothing to do, and should not queue for the write lock. A new store has no table to ask.
  if ((await storedVersion(db).catch(() => 0)) === MIGRATIONS.length) return;
  const patientDb = openPatientDb?.();
  await upgrade(patientDb ?? db, engine).finally(() => patientDb?.destroy());
}

async function upgrade(db: Kysely<Tables>, engine: StoreEngine): Promise<void> {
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
