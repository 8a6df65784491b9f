import type { Socket } from "node:net";
import { setImmediate as nextTurn } from "node:timers/promises";
import { CompiledQuery, type DatabaseConnection, Kysely, PostgresDialect, PostgresDriver, sql } from "kysely";
import pg from "pg";
import { UsageError } from "../../errors.ts";
import { promptly } from "../deadline.ts";
import { isDiskFull } from "./errors.ts";
import type { Backend } from "./store.ts";
import type { Tables } from "./tables.ts";

interface PoolLimits {
  connections: number;
  /** For a connection, whether a new one or one that others are using. */
  waitMs: number;
  /** A connection that is in use and carries nothing for this long is given up. */
  silenceMs: number;
}

/** Longer than a frozen process can hold a row. */
const WORK: PoolLimits = { connections: 10, waitMs: 30_000, silenceMs: 10_000 };
/** Short enough to get through on a new connection before a lease ends. */
const HEARTBEATS: PoolLimits = { connections: 1, waitMs: 4_000, silenceMs: 3_000 };
/** Building an index says nothing for a long time. */
const MIGRATIONS: PoolLimits = { connections: 1, waitMs: 30_000, silenceMs: 3_600_000 };
/** How long a failure is taken to describe the present. */
const RECENT_MS = 5_000;
/** Shorter than any limit on an idle connection. */
const PAUSE_MS = 500;

class WaryDriver extends PostgresDriver {
  private usedAt = performance.now();

  override async acquireConnection(): Promise<DatabaseConnection> {
    // The server may have dropped an idle connection while this process was busy. Two turns of the loop read its goodbye.
    if (performance.now() - this.usedAt > PAUSE_MS) await nextTurn().then(nextTurn);
    this.usedAt = performance.now();
    return super.acquireConnection();
  }

  /**
   * A process frozen inside a transaction would keep its run's row locked, and so block the takeover. The limit is
   * shorter than a lease, and is set for each transaction because a session's settings do not survive PgBouncer.
   */
  override async beginTransaction(connection: DatabaseConnection): Promise<void> {
    await connection.executeQuery(CompiledQuery.raw("begin; set local idle_in_transaction_session_timeout = '6s'"));
  }
}

/** Postgres's default method spends a third of the server's time on the journal. An operator's own choice stands. */
async function compressQuickly(connection: DatabaseConnection): Promise<void> {
  const whereOffered = `select set_config(name, 'lz4', false) from pg_settings
    where name = 'default_toast_compression' and source = 'default' and 'lz4' = any(enumvals)`;
  // Kysely would never give back a connection whose first query threw. A dead one fails the next query too.
  await connection.executeQuery(CompiledQuery.raw(whereOffered)).catch(() => {});
}

export function openPostgres(url: string): Backend {
  if (!/^postgres(ql)?:\/\//.test(url)) throw new UsageError("CONDUCTOR_DATABASE_URL must start with postgres://.");
  const lastSeen = { silent: -Infinity, full: -Infinity };
  const isRecent = (time: number): boolean => performance.now() - time < RECENT_MS;

  function connect(limits: PoolLimits): Kysely<Tables> {
    const pool = openPool(url, limits, () => {
      lastSeen.silent = performance.now();
    });
    const config = { pool, onCreateConnection: limits === WORK ? compressQuickly : undefined };
    return new Kysely<Tables>({
      dialect: Object.assign(new PostgresDialect(config), { createDriver: () => new WaryDriver(config) }),
      log(event) {
        if (event.level === "error" && isDiskFull(event.error)) lastSeen.full = performance.now();
      },
    });
  }

  const [db, priorityDb] = [connect(WORK), connect(HEARTBEATS)];
  return {
    engine: "postgres",
    db,
    priorityDb,
    openPatientDb: () => connect(MIGRATIONS),
    now: sql`(extract(epoch from now()) * 1000)::double precision`,
    // Postgres looks after its own files.
    disk: {
      isFull: () => isRecent(lastSeen.full),
      checkpointSoon() {},
      makingRoom: (deletion) => deletion(false),
      async erase() {},
    },
    wentSilent: () => isRecent(lastSeen.silent),
    close: async () => void (await promptly(Promise.all([db.destroy(), priorityDb.destroy()]), 1_000)),
  };
}

function openPool(url: string, { connections, waitMs, silenceMs }: PoolLimits, onSilence: () => void): pg.Pool {
  const pool = new pg.Pool({
    // The driver reads `require`, which hosts put in their URLs, as `verify-full`, and warns that it does.
    connectionString: url.replace(/\bsslmode=require\b/, (mode) =>
      url.includes("uselibpqcompat") ? mode : "sslmode=verify-full",
    ),
    max: connections,
    connectionTimeoutMillis: waitMs,
    keepAlive: true,
    keepAliveInitialDelayMillis: 10_000,
  });
  // A dropped connection fails its query, and the pool opens another. An unhandled event would end the process.
  pool.on("error", () => {});
  pool.on("connect", (client) => {
    client.on("error", () => {});
    endWhenSilent(socketOf(client), onSilence);
  });
  pool.on("acquire", (client) => socketOf(client).setTimeout(silenceMs));
  pool.on("release", (_error, client) => socketOf(client).setTimeout(0));
  // A goodbye on a silent connection is never answered.
  pool.on("remove", (client) => socketOf(client).destroy());
  return pool;
}

const socketOf = (client: pg.PoolClient): Socket => (client as unknown as pg.Client).connection.stream as Socket;

/** A firewall or a failover can drop a connection without a word, and TCP takes a quarter of an hour to notice. */
function endWhenSilent(socket: Socket, onSilence: () => void): void {
  socket.on("timeout", () => {
    const { bytesRead } = socket;
    // If it was this process that stood still, the answer is waiting, and is read before the next turn.
    setImmediate(() => {
      if (socket.bytesRead > bytesRead) return;
      onSilence();
      socket.destroy(Object.assign(new Error("Postgres stopped answering"), { code: "ETIMEDOUT" }));
    });
  });
}
