import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { Kysely, SqliteAdapter, SqliteIntrospector, SqliteQueryCompiler, sql } from "kysely";
import Database from "libsql";
import { sqliteDisk, tendReserve } from "./sqlite-disk.ts";
import { sqliteDriver } from "./sqlite-driver.ts";
import type { Backend } from "./store.ts";
import type { Tables } from "./tables.ts";

export async function openSqlite(file: string): Promise<Backend> {
  // Runs hold the user's documents, so only the user may read them. The WAL file inherits this mode.
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  // Closing a file drops all of this process's locks on it, so one that exists is left alone.
  const isNew = !existsSync(file);
  if (isNew) writeFileSync(file, "", { flag: "a", mode: 0o600 });
  tendReserve(file);

  const database = new Database(file);
  database.exec("pragma busy_timeout = 0");
  const { driver, ...access } = sqliteDriver(database);
  await access.inTurn(() => {
    if (isNew) database.exec("pragma auto_vacuum = incremental");
    database.exec("pragma journal_mode = wal; pragma synchronous = full");
    database.exec("pragma foreign_keys = on; pragma secure_delete = on");
  });
  const db = new Kysely<Tables>({
    dialect: {
      createDriver: () => driver,
      createAdapter: () => new SqliteAdapter(),
      createQueryCompiler: () => new SqliteQueryCompiler(),
      createIntrospector: (db) => new SqliteIntrospector(db),
    },
  });
  const { disk, close } = sqliteDisk(file, database, access);
  return {
    engine: "sqlite",
    db,
    priorityDb: db,
    now: sql`(unixepoch('subsec') * 1000)`,
    disk,
    wentSilent: () => false,
    close: () => close().then(() => db.destroy()),
  };
}
