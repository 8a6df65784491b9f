import { execFile } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import pg from "pg";
import { daemonFolder, daemonUser, startDaemon } from "./daemon.ts";
import { freePort } from "./loopback.ts";
import { requireProgram } from "./programs.ts";

/** A real Postgres on loopback. `createDatabase()` gives the URL of an empty database, and `halt()` crashes it. */
export async function startPostgres({ durable = false } = {}) {
  const folder = daemonFolder("postgres");
  const initArgs = ["-D", folder, "-U", "conductor", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync"];
  await promisify(execFile)(requireProgram("initdb"), initArgs, { ...daemonUser, cwd: folder });
  const port = await freePort();
  const args = ["-D", folder, "-h", "127.0.0.1", "-p", String(port), "-k", "", ...(durable ? [] : ["-F"])];
  const server = await startDaemon("postgres", args, folder, "ready to accept connections", "SIGQUIT");
  const urlOf = (database: string) => `postgres://conductor@127.0.0.1:${port}/${database}`;

  let count = 0;
  async function createDatabase() {
    const name = `test_${++count}`;
    await query(urlOf("postgres"), `create database ${name}`);
    return urlOf(name);
  }
  return { ...server, port, createDatabase };
}

export async function query(url: string, text: string, values: unknown[] = []) {
  const client = new pg.Client(url).on("error", () => {});
  await client.connect();
  return (await client.query(text, values).finally(() => client.end())).rows;
}

/** PgBouncer in transaction mode, in front of the database at `url`. It drops a client after one idle second. */
export async function startPgBouncer(url: string) {
  const folder = daemonFolder("pgbouncer");
  const pooled = Object.assign(new URL(url), { port: String(await freePort()) });
  const config = [
    `[databases]\n* = host=127.0.0.1 port=${new URL(url).port} user=conductor`,
    `[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = ${pooled.port}\nunix_socket_dir =\nauth_type = any`,
    "pool_mode = transaction\ndefault_pool_size = 3\nclient_idle_timeout = 1\n",
  ];
  writeFileSync(join(folder, "pgbouncer.ini"), config.join("\n"));
  return { ...(await startDaemon("pgbouncer", ["pgbouncer.ini"], folder, "process up")), url: pooled.href };
}
