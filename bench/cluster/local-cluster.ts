// A whole cluster on loopback: real Postgres and Redis, the real commands, and a scripted model. Build first.
import { type ChildProcess, execFile, spawn } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { packagePath } from "../../src/package.ts";
import { query, startPostgres } from "../../test/support/postgres.ts";
import { startRedis } from "../../test/support/redis.ts";
import { type Script, serveScriptedModel } from "../../test/support/scripted-model.ts";
import { startSilencer } from "../../test/support/silencer.ts";

export type LocalCluster = Awaited<ReturnType<typeof openCluster>>;

export async function openCluster(
  script: Script,
  settings: Record<string, string> = {},
  { embedded = false, relayed = false } = {},
) {
  const home = mkdtempSync(join(tmpdir(), "conductor-bench-"));
  const [postgres, redis, model] = await Promise.all([
    startPostgres({ durable: true }),
    startRedis(),
    serveScriptedModel(script),
  ]);
  const databaseUrl = await postgres.createDatabase();
  const relays = relayed
    ? { postgres: await startSilencer(databaseUrl), redis: await startSilencer(redis.env.CONDUCTOR_REDIS_URL) }
    : undefined;
  const env = {
    ...{ PATH: process.env.PATH, CONDUCTOR_HOME: home, CONDUCTOR_MODEL_PRICE: "1,5", ...model.env, ...settings },
    ...(!embedded && { CONDUCTOR_DATABASE_URL: databaseUrl, ...redis.env }),
    ...(relays && { CONDUCTOR_DATABASE_URL: relays.postgres.url, CONDUCTOR_REDIS_URL: relays.redis.url }),
  };
  const program = packagePath("bin/conductor.js");
  const children: ChildProcess[] = [];

  /** Starts a command, and waits until its log matches. */
  async function start(args: string[], ready: RegExp) {
    const child = spawn(process.execPath, [program, ...args], { env, stdio: ["ignore", "ignore", "pipe"] });
    children.push(child);
    let log = "";
    child.stderr.on("data", (text) => {
      log += text;
    });
    while (!ready.test(log) && child.exitCode === null) await sleep(25);
    if (!ready.test(log)) throw new Error(`conductor ${args[0]} exited: ${log}`);
    return { child, log: () => log };
  }

  /** Starts the API with one key, whose limits are out of the way. */
  async function startApi() {
    const create = [program, "keys", "create", "bench", "--json", "--rate-limit", "1000000", "--monthly-cap", "100000"];
    const key = JSON.parse((await promisify(execFile)(process.execPath, create, { env })).stdout);
    const address = /http:\/\/[\d.]+:\d+/;
    const server = await start(["serve", "--no-worker", "--port", "0", "--max-queue", "1000000"], address);
    const url = `${address.exec(server.log())?.[0]}/api/v1`;
    const call = (path: string, body?: object, headers = {}) =>
      fetch(url + path, {
        method: body ? "POST" : "GET",
        body: body && JSON.stringify(body),
        headers: { authorization: `Bearer ${key.key}`, "content-type": "application/json", ...headers },
      });
    return { call, key };
  }

  return {
    ...{ env, postgres, redis, relays, model, startApi },
    startWorker: async (...flags: string[]) => (await start(["worker", ...flags], /is ready/)).child,
    sql: async <Row = Record<string, unknown>>(text: string, values: unknown[] = []) =>
      (await query(databaseUrl, text, values as never[])) as Row[],
    async close() {
      for (const child of children) child.kill("SIGKILL");
      for (const server of [model, relays?.postgres, relays?.redis]) server?.close();
      await Promise.all([postgres.stop(), redis.stop()]);
      rmSync(home, { recursive: true, force: true, maxRetries: 5 });
    },
  };
}

/** A request whose every prompt names its number, and which reads only its own upload. */
export function researchRequest(number: number) {
  const facts = ["turns when the tide runs", "rests at slack water", "is serviced from a barge"];
  const uploads = facts.map((fact, index) => ({ name: `${index}.txt`, content: btoa(`Turbine T${number}X ${fact}.`) }));
  return { topic: `How does turbine T${number}X work?`, uploads };
}

export async function until(condition: () => Promise<unknown> | unknown, everyMs = 100): Promise<void> {
  while (!(await condition())) await sleep(everyMs);
}
