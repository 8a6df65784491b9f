import { EventEmitter } from "node:events";
import { join } from "node:path";
import { Kysely, type RawBuilder, sql } from "kysely";
import { messageOf, UsageError } from "../../errors.ts";
import type { Settings } from "../../settings.ts";
import { migrate } from "./migrations.ts";
import type { Engine } from "./schema/columns.ts";
import type { Tables } from "./tables.ts";

export interface Store {
  db: Kysely<Tables>;
  /** The database's clock, in milliseconds. Leases use it, because workers' own clocks differ. */
  now: RawBuilder<number>;
  /** Emits a run's id, as the event name, when this process adds to its log. Other processes' writes are polled. */
  changes: EventEmitter;
  close(): Promise<void>;
}

const CLOCKS: Record<Engine, RawBuilder<number>> = {
  sqlite: sql`(unixepoch('subsec') * 1000)`,
  postgres: sql`(extract(epoch from now()) * 1000)::double precision`,
};

export async function openStore(settings: Settings): Promise<Store> {
  const url = settings.CONDUCTOR_DATABASE_URL;
  const file = join(settings.CONDUCTOR_HOME, "conductor.db");
  const engine = url ? "postgres" : "sqlite";
  let db: Kysely<Tables> | undefined;
  try {
    const dialect = url
      ? (await import("./postgres.ts")).postgresDialect(url)
      : await (await import("./sqlite.ts")).sqliteDialect(file);
    db = new Kysely<Tables>({ dialect });
    await migrate(db, engine);
  } catch (error) {
    await db?.destroy();
    if (error instanceof UsageError) throw error;
    throw new Error(`Cannot open the store at ${url ? "CONDUCTOR_DATABASE_URL" : file}: ${messageOf(error)}`);
  }
  return { db, now: CLOCKS[engine], changes: new EventEmitter().setMaxListeners(0), close: () => db.destroy() };
}

export function isDiskFull(error: unknown): boolean {
  return ["SQLITE_FULL", "ENOSPC", "53100"].includes((error as { code?: string } | undefined)?.code ?? "");
}
