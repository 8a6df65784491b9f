import { readdir, readFile } from "node:fs/promises";
import pg from "pg";

const migrations = new URL("../migrations/", import.meta.url);

export function connect(options = {}) {
  if (!process.env.DATABASE_URL) throw new Error("Set DATABASE_URL to a Postgres database.");
  return new pg.Pool({ connectionString: process.env.DATABASE_URL, ...options });
}

/** Applies, in order, the migrations that this database has not seen. */
export async function migrate(db) {
  const client = await db.connect();
  try {
    await client.query("BEGIN");
    await client.query("CREATE TABLE IF NOT EXISTS migrations (name text PRIMARY KEY)");
    for (const name of (await readdir(migrations)).sort()) {
      const { rowCount } = await client.query("INSERT INTO migrations VALUES ($1) ON CONFLICT DO NOTHING", [name]);
      if (rowCount) await client.query(await readFile(new URL(name, migrations), "utf8"));
    }
    await client.query("COMMIT");
  } catch (error) {
    await client.query("ROLLBACK");
    throw error;
  } finally {
    client.release();
  }
}
