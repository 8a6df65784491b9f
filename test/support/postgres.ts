import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { chownSync, mkdtempSync, rmSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import pg from "pg";
import { findProgram } from "./programs.ts";

export async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await promisify(server.close.bind(server))();
  return port;
}

/** A real Postgres on loopback. `createDatabase()` gives the URL of an empty database. */
export async function startPostgres() {
  const folder = mkdtempSync(join(tmpdir(), "conductor-postgres-"));
  // Postgres refuses to run as root.
  const user = process.getuid?.() === 0 ? { uid: 65534, gid: 65534 } : {};
  if (user.uid) chownSync(folder, user.uid, user.gid);
  const options = { ...user, cwd: folder };
  const initArgs = ["-D", folder, "-U", "conductor", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync"];
  await promisify(execFile)(findProgram("initdb"), initArgs, options);
  const port = await freePort();
  const args = ["-D", folder, "-h", "127.0.0.1", "-p", String(port), "-k", "", "-F"];
  const server = spawn(findProgram("postgres"), args, { ...options, stdio: "ignore" });
  const urlOf = (database) => `postgres://conductor@127.0.0.1:${port}/${database}`;
  const admin = new pg.Pool({ connectionString: urlOf("postgres") });
  while (!(await admin.query("select 1").catch(() => false))) {
    if (server.exitCode !== null) throw new Error("Postgres did not start.");
    await sleep(50);
  }

  let count = 0;
  return {
    async createDatabase() {
      const name = `test_${++count}`;
      await admin.query(`create database ${name}`);
      return urlOf(name);
    },
    async stop() {
      await admin.end();
      server.kill("SIGQUIT");
      await once(server, "exit");
      rmSync(folder, { recursive: true, force: true });
    },
  };
}
