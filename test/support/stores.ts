import { sql } from "kysely";
import Database from "libsql";
import { MIGRATIONS } from "../../src/engine/store/migrations.ts";
import { openPostgres } from "../../src/engine/store/postgres.ts";

/** Gives Postgres that version's schema, and the rows of the SQLite file. */
export async function copyToPostgres(file, url, version) {
  const [from, to] = [new Database(file), openPostgres(url).db];
  await sql`create table migrations (version integer)`.execute(to);
  for (const migration of MIGRATIONS.slice(0, version)) await migration(to, "postgres");
  for (const { name } of from.prepare("select name from sqlite_master where type = 'table' order by rowid").all()) {
    const rows = from.prepare(`select * from ${name}`).all();
    for (const row of rows) if (row.content) row.content = Buffer.from(row.content);
    if (rows.length > 0) await to.insertInto(name).values(rows).execute();
  }
  from.close();
  await to.destroy();
}
