import { EventEmitter } from "node:events";
import { join } from "node:path";
import { Kysely, type RawBuilder, sql } from "kysely";
import { messageOf, UsageError } from "../../errors.ts";
import type { Settings } from "../../settings.ts";
import { migrate } from "./migrations.ts";
import type { Engine } from "./schema/columns.ts";
import type { Tables } from "./tables.ts";

export interface Store {
  engine: Engine;
  db: Kysely<Tables>;
  /** The same database, for heartbeats, which must not queue behind a busy worker's commits. */
  priorityDb: Kysely<Tables>;
  /** The database's clock, in milliseconds. Leases use it, because workers' own clocks differ. */
  now: RawBuilder<number>;
  /**
   * When this process adds to a run's log, emits the run's id as the event name, and `events` with the id and what was
   * added. Other processes' writes are polled.
   */
  changes: EventEmitter;
  close(): Promise<void>;
}

const CLOCKS: Record<Engine, RawBuilder<number>> = {
  sqlite: sql`(unixepoch('subsec') * 1000)`,
  postgres: sql`(extract(epoch from now()) * 1000)::double precision`,
};

const POSTGRES_CONNECTIONS = 10;

export async function openStore(settings: Settings): Promise<Store> {
  const url = settings.CONDUCTOR_DATABASE_URL;
  const file = join(settings.CONDUCTOR_HOME, "conductor.db");
  let store: Store | undefined;
  try {
    store = await (url ? postgresStore(url) : sqliteStore(file));
    await migrate(store.db, store.engine);
    return store;
  } catch (error) {
    await store?.close();
    if (error instanceof UsageError) throw error;
    throw new Error(`Cannot open the store at ${url ? "CONDUCTOR_DATABASE_URL" : file}: ${messageOf(error)}`);
  }
}

async function sqliteStore(file: string): Promise<Store> {
  const db = new Kysely<Tables>({ dialect: await (await import("./sqlite.ts")).sqliteDialect(file) });
  return { engine: "sqlite", db, priorityDb: db, now: CLOCKS.sqlite, changes: newEmitter(), close: () => db.destroy() };
}

async function postgresStore(url: string): Promise<Store> {
  const { postgresDialect } = await import("./postgres.ts");
  const db = new Kysely<Tables>({ dialect: postgresDialect(url, POSTGRES_CONNECTIONS) });
  const priorityDb = new Kysely<Tables>({ dialect: postgresDialect(url, 1) });
  const close = async () => void (await Promise.all([db.destroy(), priorityDb.destroy()]));
  return { engine: "postgres", db, priorityDb, now: CLOCKS.postgres, changes: newEmitter(), close };
}

const newEmitter = (): EventEmitter => new EventEmitter().setMaxListeners(0);
const codeOf = (error: unknown): string => (error as { code?: string } | undefined)?.code ?? "";

export function isDiskFull(error: unknown): boolean {
  return ["SQLITE_FULL", "ENOSPC", "53100"].includes(codeOf(error));
}

/** The database is down, restarting or overloaded. */
export function isStoreAway(error: unknown): boolean {
  return (
    /^(ECONNREFUSED|ECONNRESET|EPIPE|SQLITE_BUSY|08...|57P0.|53300)$/.test(codeOf(error)) ||
    /^(Connection terminated|Client has encountered a connection error|timeout exceeded)/.test(messageOf(error))
  );
}
