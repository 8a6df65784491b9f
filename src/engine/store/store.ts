import { EventEmitter } from "node:events";
import { join } from "node:path";
import type { Kysely, RawBuilder } from "kysely";
import { messageOf, UsageError } from "../../errors.ts";
import type { Settings } from "../../settings.ts";
import { migrate } from "./migrations.ts";
import type { StoreEngine } from "./schema/columns.ts";
import type { Tables } from "./tables.ts";

/** What differs between SQLite and Postgres. */
export interface Backend {
  engine: StoreEngine;
  db: Kysely<Tables>;
  /** The same database, for heartbeats, which must not queue behind a busy worker's commits. */
  priorityDb: Kysely<Tables>;
  /** The same database, for statements that may take far longer than `db` allows. The caller closes it. */
  openPatientDb?(): Kysely<Tables>;
  /** The database's clock, in milliseconds. Leases use it, because workers' own clocks differ. */
  now: RawBuilder<number>;
  disk: Disk;
  /** A connection was given up just now. Others may be as dead, even if a new one works. */
  wentSilent(): boolean;
  close(): Promise<void>;
}

export interface Disk {
  isFull(): boolean;
  /** Brings the main file up to date, so that a copy of it alone has the runs. */
  checkpointSoon(): void;
  /** Carries out a deletion, even on a full disk. When room is tight, it should delete little. */
  makingRoom<T>(deletion: (isTight: boolean) => Promise<T>): Promise<T>;
  /** Removes what deleted rows left in the files, and gives their space back. */
  erase(): Promise<void>;
}

export interface Store extends Backend {
  /**
   * When this process adds to a run's log, emits the run's id as the event name, and `events` with the id and what was
   * added. Other processes' writes are polled.
   */
  changes: EventEmitter;
}

export async function openStore(settings: Settings): Promise<Store> {
  const url = settings.CONDUCTOR_DATABASE_URL;
  const file = join(settings.CONDUCTOR_HOME, "conductor.db");
  let backend: Backend | undefined;
  try {
    backend = url
      ? (await import("./postgres.ts")).openPostgres(url)
      : await (await import("./sqlite.ts")).openSqlite(file);
    await migrate(backend);
    return { ...backend, changes: new EventEmitter().setMaxListeners(0) };
  } catch (error) {
    await backend?.close();
    if (error instanceof UsageError) throw error;
    throw new Error(`Cannot open the store at ${url ? "CONDUCTOR_DATABASE_URL" : file}: ${messageOf(error)}`);
  }
}
