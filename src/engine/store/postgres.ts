import { CompiledQuery, type DatabaseConnection, type Dialect, PostgresDialect, PostgresDriver } from "kysely";
import pg from "pg";
import { UsageError } from "../../errors.ts";

/**
 * A process frozen inside a transaction would keep its run's row locked, and so block the takeover. The limit is
 * shorter than a lease, and is set for each transaction because a session's settings do not survive PgBouncer.
 */
class ImpatientDriver extends PostgresDriver {
  override async beginTransaction(connection: DatabaseConnection): Promise<void> {
    await connection.executeQuery(CompiledQuery.raw("begin; set local idle_in_transaction_session_timeout = '6s'"));
  }
}

export function postgresDialect(url: string, connections: number): Dialect {
  if (!/^postgres(ql)?:\/\//.test(url)) throw new UsageError("CONDUCTOR_DATABASE_URL must start with postgres://.");
  const pool = new pg.Pool({
    // The driver reads `require`, which hosts put in their URLs, as `verify-full`, and warns that it does.
    connectionString: url.replace(/\bsslmode=require\b/, (mode) =>
      url.includes("uselibpqcompat") ? mode : "sslmode=verify-full",
    ),
    max: connections,
    connectionTimeoutMillis: 30_000,
    keepAlive: true,
    keepAliveInitialDelayMillis: 10_000,
  });
  // A dropped connection fails its query, and the pool opens another. An unhandled event would end the process.
  pool.on("error", () => {});
  pool.on("connect", (client) => client.on("error", () => {}));
  return Object.assign(new PostgresDialect({ pool }), { createDriver: () => new ImpatientDriver({ pool }) });
}
