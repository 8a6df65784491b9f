import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { existsSync, readdirSync, realpathSync } from "node:fs";
import { connect } from "node:net";
import { delimiter, dirname, join } from "node:path";
import which from "which";
import { UsageError } from "../errors.ts";
import type { Settings } from "../settings.ts";
import type { DatabaseKind, Recipe } from "./recipe/schema.ts";
import { listenOnFreePort } from "./sandbox/ports.ts";
import { type SandboxService, startService, waitUntilReady } from "./sandbox/sandbox.ts";
import { findToolchain, searchPath } from "./sandbox/toolchain.ts";
import { makeScratch, removeFolder } from "./scratch.ts";

/** One empty database, and what a sandbox needs in order to use it. */
export interface Database {
  env: Record<string, string>;
  port?: number;
  folder?: string;
  drop(): Promise<unknown>;
}

const SERVERS = {
  postgres: { program: "initdb", install: "`sudo apt install postgresql` or `brew install postgresql`" },
  redis: { program: "redis-server", install: "`sudo apt install redis-server` or `brew install redis`" },
};
const POSTGRES = `echo "$PASSWORD" >"$TMPDIR/password"
initdb -D "$TMPDIR/data" -U app -A scram-sha-256 --pwfile="$TMPDIR/password" -E UTF8 --no-sync >/dev/null
exec postgres -D "$TMPDIR/data" -h 127.0.0.1 -p $PORT -k "" -c fsync=off -c full_page_writes=off -c shared_buffers=32MB`;
const REDIS = 'exec redis-server --bind 127.0.0.1 --port $PORT --requirepass "$PASSWORD" --save ""';

/** Names a server that the recipe needs and this machine lacks, with how to install it. */
export function recipeRefusal({ databases }: Pick<Recipe, "databases">, path = process.env.PATH): string | undefined {
  const missing = databases.filter((kind) => kind !== "sqlite").find((kind) => !serverFolder(kind, path));
  return missing && `The recipe needs a throwaway ${missing} server. Install it: ${SERVERS[missing].install}.`;
}

/** Debian keeps Postgres's server programs off the PATH. */
function serverFolder(kind: keyof typeof SERVERS, path = ""): string | undefined {
  const debian = "/usr/lib/postgresql";
  const versions = existsSync(debian) ? readdirSync(debian).sort((a, b) => Number(b) - Number(a)) : [];
  const folders = [path, ...versions.map((version) => join(debian, version, "bin"))];
  const program = which.sync(SERVERS[kind].program, { path: folders.join(delimiter), nothrow: true });
  return program ? dirname(realpathSync(program)) : undefined;
}

interface Server {
  port: number;
  password: string;
  service: SandboxService;
}

/** Hands out empty databases. Each server has a sandbox of its own, since SQL can run programs and read files. */
export class Databases {
  /** Postgres takes seconds to start, so one server stays up and each use gets a new database in it. */
  private postgres?: Promise<Server>;

  constructor(
    private readonly folder: string,
    private readonly repo: string,
    private readonly settings: Settings,
    private readonly signal: AbortSignal,
  ) {}

  create(kind: DatabaseKind): Promise<Database> {
    return { postgres: () => this.inPostgres(), redis: () => this.inRedis(), sqlite: () => this.inSqlite() }[kind]();
  }

  async close(): Promise<void> {
    await (await this.postgres?.catch(() => undefined))?.service.stop();
  }

  private async inPostgres(): Promise<Database> {
    const start = () => this.start("postgres", POSTGRES, (server) => query(server, "select 1"));
    this.postgres = this.postgres?.then((server) => (server.service.isRunning() ? server : start()), start) ?? start();
    const server = await this.postgres;
    const { port, password } = server;
    const name = `test_${randomBytes(6).toString("hex")}`;
    await query(server, `create database ${name} template template0`);
    const env = { PGHOST: "127.0.0.1", PGPORT: String(port), PGUSER: "app", PGPASSWORD: password, PGDATABASE: name };
    return {
      env: { ...env, DATABASE_URL: `postgresql://app:${password}@127.0.0.1:${port}/${name}` },
      port,
      drop: () => query(server, `drop database ${name} with (force)`),
    };
  }

  private async inRedis(): Promise<Database> {
    const { port, password, service } = await this.start("redis", REDIS, pingRedis);
    return { env: { REDIS_URL: `redis://:${password}@127.0.0.1:${port}` }, port, drop: service.stop };
  }

  private async inSqlite(): Promise<Database> {
    const folder = await makeScratch(this.folder);
    const file = join(folder, "test.sqlite3");
    return { env: { SQLITE_PATH: file, DATABASE_URL: `sqlite:///${file}` }, folder, drop: () => removeFolder(folder) };
  }

  private async start(kind: keyof typeof SERVERS, script: string, probe: (server: Server) => Promise<unknown>) {
    const path = searchPath(this.settings);
    const folder = serverFolder(kind, path);
    if (!folder) throw new UsageError(recipeRefusal({ databases: [kind] }, path));
    const { read, env } = findToolchain([SERVERS[kind].program], { ...this.settings, PATH: folder + delimiter + path });
    const serve = await listenOnFreePort();
    const password = randomBytes(16).toString("hex");
    const service = await startService({
      command: ["sh", "-ec", script],
      env: { ...env, PORT: String(serve.port), PASSWORD: password },
      read,
      hide: [this.repo, this.settings.CONDUCTOR_HOME],
      serve,
      signal: this.signal,
    });
    const server = { port: serve.port, password, service };
    if (await waitUntilReady(service, 120, () => probe(server).then(() => true))) return server;
    await service.stop();
    this.signal.throwIfAborted();
    throw new Error(`The throwaway ${kind} server did not start:\n${service.output()}`);
  }
}

async function query({ port, password }: Server, sql: string): Promise<void> {
  const { default: pg } = await import("pg");
  const address = { host: "127.0.0.1", port, user: "app", password, database: "postgres", ssl: false };
  const client = new pg.Client({ ...address, connectionTimeoutMillis: 30_000, query_timeout: 60_000 });
  client.on("error", () => {});
  try {
    await client.connect();
    await client.query(sql);
  } finally {
    await client.end();
  }
}

async function pingRedis({ port }: Server): Promise<void> {
  const socket = connect(port, "127.0.0.1").resume();
  socket.write("QUIT\r\n");
  await once(socket, "close");
  if (socket.bytesRead === 0) throw new Error("No answer yet.");
}
