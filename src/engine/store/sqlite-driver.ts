// SQLite's own waiting for a lock blocks the thread, so it is off, and this driver does the waiting.
import { setTimeout as sleep } from "node:timers/promises";
import type { CompiledQuery, DatabaseConnection, Driver, QueryResult } from "kysely";
import type Database from "libsql";
import pLimit from "p-limit";
import { awakeNow, holdingLock } from "../suspension.ts";
import { isLocked } from "./errors.ts";

const LOCK_WAIT_MS = 15_000;
const LONGEST_PAUSE_MS = 20;
const CACHED_STATEMENTS = 200;

export function sqliteDriver(database: Database.Database) {
  const statements = new Map<string, Database.Statement>();
  /** There is one real connection, and a transaction has it to itself. */
  const turns = pLimit(1);
  /** However many wait for another process, only the first keeps trying. */
  const waiters = pLimit(1);
  /** Ends the turn of the transaction that is open. */
  const transactions = new Map<DatabaseConnection, () => void>();

  /** Tries again while another process holds the lock. Between tries, others may read. */
  async function patiently<T>(attempt: () => Promise<T>): Promise<T> {
    const deadline = awakeNow() + LOCK_WAIT_MS;
    async function keepTrying(error: unknown): Promise<T> {
      for (let pauseMs = 1; isLocked(error) && awakeNow() < deadline; pauseMs *= 2) {
        try {
          return await attempt();
        } catch (next) {
          error = next;
        }
        await sleep(Math.min(pauseMs, LONGEST_PAUSE_MS));
      }
      throw error;
    }
    return attempt().catch((error) => (isLocked(error) ? waiters(keepTrying, error) : Promise.reject(error)));
  }

  /** Uses the connection outside any transaction. */
  function inTurn<T>(work: () => T): Promise<T> {
    return patiently(() => turns(() => (isOpen() ? work() : Promise.reject(new Error("The store is closed.")))));
  }
  const isOpen = (): boolean => database.open;

  function run<Row>({ sql, parameters }: CompiledQuery): QueryResult<Row> {
    if (statements.size >= CACHED_STATEMENTS) statements.clear();
    const statement = statements.get(sql) ?? database.prepare(sql);
    statements.set(sql, statement);
    if (statement.reader) return { rows: statement.all(parameters) as Row[] };
    return { rows: [], numAffectedRows: BigInt(statement.run(parameters).changes) };
  }

  /** A statement that meets a lock is left half run by libsql, so even a lone write takes the lock first. */
  function runAlone<Row>(query: CompiledQuery): QueryResult<Row> {
    if (/^select /.test(query.sql)) return run(query);
    database.exec("begin immediate");
    try {
      const result = run<Row>(query);
      database.exec("commit");
      return result;
    } finally {
      rollBack();
    }
  }

  /** On a full disk SQLite has rolled back by itself. */
  function rollBack(): void {
    if (isOpen() && database.inTransaction) database.exec("rollback");
  }

  /** Takes the write lock now. A transaction that upgrades later fails at once instead of waiting its turn. */
  function begin(connection: DatabaseConnection): Promise<void> {
    return new Promise((begun, failed) => {
      inTurn(async () => {
        database.exec("begin immediate");
        const unlock = holdingLock();
        begun();
        await new Promise<void>((end) => transactions.set(connection, end));
        transactions.delete(connection);
        unlock();
      }).catch(failed);
    });
  }

  const driver: Driver = {
    async init() {},
    async acquireConnection() {
      const connection: DatabaseConnection = {
        executeQuery: async (query) => (transactions.has(connection) ? run(query) : inTurn(() => runAlone(query))),
        streamQuery() {
          throw new Error("The store does not stream.");
        },
      };
      return connection;
    },
    beginTransaction: begin,
    commitTransaction: async () => void database.exec("commit"),
    async rollbackTransaction(connection) {
      if (transactions.has(connection)) rollBack();
    },
    releaseConnection: async (connection) => transactions.get(connection)?.(),
    destroy: () => turns(() => void database.close()),
  };
  return { driver, inTurn, patiently };
}

export type SqliteAccess = Omit<ReturnType<typeof sqliteDriver>, "driver">;
