import { closeSync, mkdirSync, openSync } from "node:fs";
import { dirname } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import {
  CompiledQuery,
  type DatabaseConnection,
  type Dialect,
  SqliteAdapter,
  type SqliteDatabase,
  SqliteDriver,
  SqliteIntrospector,
  SqliteQueryCompiler,
  type SqliteStatement,
} from "kysely";
import Database from "libsql";
import pLimit from "p-limit";

const BUSY_TIMEOUT_MS = 15_000;
const CACHED_STATEMENTS = 200;

/** Waiting for SQLite's lock blocks the thread, so two stores in one process must take turns here instead. */
const turns = pLimit(1);

/** Takes the write lock at `begin`. A transaction that upgrades later fails at once instead of waiting its turn. */
class ImmediateDriver extends SqliteDriver {
  #endTurn = (): void => {};

  override async acquireConnection(): Promise<DatabaseConnection> {
    const connection = await super.acquireConnection();
    this.#endTurn = await new Promise<() => void>((begin) => turns(() => new Promise<void>((end) => begin(end))));
    return connection;
  }

  override async releaseConnection(): Promise<void> {
    this.#endTurn();
    await super.releaseConnection();
  }

  override async beginTransaction(connection: DatabaseConnection): Promise<void> {
    await connection.executeQuery(CompiledQuery.raw("begin immediate"));
  }

  override async rollbackTransaction(connection: DatabaseConnection): Promise<void> {
    // On a full disk SQLite has rolled back by itself, and its complaint here would hide the cause.
    await super.rollbackTransaction(connection).catch(() => {});
  }
}

export async function sqliteDialect(file: string): Promise<Dialect> {
  // Runs hold the user's documents, so only the user may read them. The WAL file inherits this mode.
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  closeSync(openSync(file, "a", 0o600));
  const database = new Database(file);
  database.exec(`pragma busy_timeout = ${BUSY_TIMEOUT_MS}`);
  await enableWriteAheadLog(database);
  database.exec("pragma synchronous = full; pragma foreign_keys = on; pragma secure_delete = on");
  return {
    createDriver: () => new ImmediateDriver({ database: withStatementCache(database) }),
    createAdapter: () => new SqliteAdapter(),
    createQueryCompiler: () => new SqliteQueryCompiler(),
    createIntrospector: (db) => new SqliteIntrospector(db),
  };
}

/** Switching modes ignores the busy timeout, so two processes that create the store together need a retry. */
async function enableWriteAheadLog(database: Database.Database): Promise<void> {
  const deadline = Date.now() + BUSY_TIMEOUT_MS;
  for (;;) {
    try {
      database.exec("pragma journal_mode = wal");
      return;
    } catch (error) {
      if ((error as { code?: string }).code !== "SQLITE_BUSY" || Date.now() > deadline) throw error;
      await sleep(20);
    }
  }
}

function withStatementCache(database: Database.Database): SqliteDatabase {
  const statements = new Map<string, SqliteStatement>();
  return {
    close: () => database.close(),
    prepare(text) {
      if (statements.size >= CACHED_STATEMENTS) statements.clear();
      const statement = statements.get(text) ?? (database.prepare(text) as unknown as SqliteStatement);
      statements.set(text, statement);
      return statement;
    },
  };
}
