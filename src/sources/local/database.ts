import { setTimeout as sleep } from "node:timers/promises";
import Database from "libsql";
import pLimit from "p-limit";
import { holdingLock } from "../../engine/suspension.ts";
import { messageOf } from "../../errors.ts";

const LOCK_WAIT_MS = 300_000;
const BRIEF_WAIT = "PRAGMA busy_timeout = 2000";

export const isLocked = (error: unknown): boolean => /locked|busy/i.test(messageOf(error));

/** A SQLite file that several processes share. */
export function openDatabase(file: string, schema: string) {
  const database = new Database(file);
  try {
    database.exec(`${BRIEF_WAIT}; PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL`);
    database.exec(schema);
  } catch (error) {
    database.close();
    throw error;
  }

  const statements = new Map<string, Database.Statement>();
  function prepared(sql: string): Database.Statement {
    const statement = statements.get(sql) ?? database.prepare(sql);
    statements.set(sql, statement);
    return statement;
  }
  /** Rows cross from SQLite as one JSON text, which is far quicker than one call a row. */
  function select<Row>(columns: string, from: string, ...values: unknown[]): Row[] {
    const [result] = prepared(`SELECT json_group_array(json_array(${columns})) AS rows FROM ${from}`).all(values);
    return JSON.parse((result as { rows: string }).rows);
  }

  /** SQLite's own waiting would block the event loop, and the lock's holder may be in this very process. */
  async function begin(signal?: AbortSignal): Promise<void> {
    const deadline = Date.now() + LOCK_WAIT_MS;
    for (;;) {
      try {
        database.exec("PRAGMA busy_timeout = 0; BEGIN IMMEDIATE");
        return;
      } catch (error) {
        if (!isLocked(error) || Date.now() > deadline) throw error;
      } finally {
        database.exec(BRIEF_WAIT);
      }
      signal?.throwIfAborted();
      await sleep(10);
    }
  }

  const oneAtATime = pLimit(1);
  function inTransaction(signal: AbortSignal | undefined, change: () => Promise<void>): Promise<void> {
    return oneAtATime(async () => {
      await begin(signal);
      const unlock = holdingLock();
      try {
        await change();
        database.exec("COMMIT");
      } finally {
        if (database.inTransaction) database.exec("ROLLBACK");
        unlock();
      }
    });
  }

  /** Every read inside sees the same state, whatever other processes commit meanwhile. */
  const inSnapshot = <Value>(read: () => Value): Value => database.transaction(read)();

  return { prepared, select, inTransaction, inSnapshot, close: (): void => void database.close() };
}
