import { setTimeout as sleep } from "node:timers/promises";
import { sql } from "kysely";
import { expect, onTestFinished, test } from "vitest";
import { openPostgres } from "../../src/engine/store/postgres.ts";
import { setUp, TOPIC } from "../cli/setup.ts";
import { runCli, startCli } from "../support/cli.ts";
import { tempFolder } from "../support/folders.ts";
import { query, startPgBouncer } from "../support/postgres.ts";
import { startServe } from "../support/serve.ts";
import { describeCluster, openNode, statusOf, testRun } from "./modes.ts";

test("half a cluster's settings is a clear error", async () => {
  const env = { CONDUCTOR_HOME: tempFolder(), CONDUCTOR_REDIS_URL: "redis://unused.invalid" };
  expect(await runCli(["runs"], env)).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("CONDUCTOR_DATABASE_URL is not"),
  });
});

describeCluster("a cluster", (freshCluster) => {
  test("uses no connection that was dropped while the process stood still", async () => {
    const pooler = await startPgBouncer((await freshCluster()).env.CONDUCTOR_DATABASE_URL);
    onTestFinished(pooler.stop);
    const { db, close } = openPostgres(pooler.url);
    onTestFinished(close);
    await sql`select 1`.execute(db);
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 2500);
    expect((await sql`select 1 as one`.execute(db)).rows).toEqual([{ one: 1 }]);
  });

  test("works through PgBouncer and Redis over TLS, after both have dropped its connections", async () => {
    const [{ env: cluster, redis }, { env: local, docs }] = await Promise.all([freshCluster({ tls: true }), setUp()]);
    const pooler = await startPgBouncer(cluster.CONDUCTOR_DATABASE_URL);
    onTestFinished(pooler.stop);
    const env = { ...local, ...cluster, CONDUCTOR_DATABASE_URL: pooler.url };
    const [{ call, until, url }, detached] = await Promise.all([
      startServe(["--no-worker", "--docs", docs], env),
      runCli(["research", TOPIC, "--docs", docs, "--detach"], env),
    ]);
    expect(detached.stderr).toContain("No worker seems to be alive");
    const worker = startCli(["worker"], { ...env, CONDUCTOR_HOME: tempFolder(), CONDUCTOR_LOG: "json" });
    const [watched, created] = await Promise.all([
      runCli(["watch", detached.stdout.trim()], env),
      runCli(["keys", "create", "ops", "--admin"], env),
    ]);
    expect(watched).toMatchObject({ code: 0, stdout: expect.stringContaining("[1]") });

    await sleep(1500);
    redis.command("client kill type normal");
    const key = created.stdout.trim();
    const asKey = { authorization: `Bearer ${key}` };
    const id = (await call("POST", "/runs", { topic: TOPIC }, asKey)).body.run_id;
    await until(id, "complete", asKey);
    const logged = () => worker.output.stderr.trim().split("\n").map(JSON.parse);
    await expect.poll(logged).toContainEqual(expect.objectContaining({ message: "run.complete", run_id: id }));

    const inBrowser = { headers: { authorization: `Basic ${btoa(`:${key}`)}` } };
    expect((await fetch(`${url}/queues`)).headers.get("www-authenticate")).toMatch(/^Basic/);
    const page = await (await fetch(`${url}/queues`, inBrowser)).text();
    const script = await fetch(`${url}/queues/${/src="(static[^"]+)"/.exec(page)[1]}`, inBrowser);
    expect(script.headers.get("content-type")).toContain("javascript");
    expect(await (await fetch(`${url}/queues/api/queues`, inBrowser)).json()).toMatchObject({
      queues: [{ name: "runs" }],
    });
    expect((await fetch(`${url}/api/v1/runs`, inBrowser)).status).toBe(401);
  });

  test("an idle worker leaves the database alone, and runs finish while Redis is down", async () => {
    const { env, redis } = await freshCluster();
    const [api, worker] = [await openNode(env, async () => {}), await openNode(env, async () => {})];
    await worker.startWorker({ concurrency: 2, onError() {} });
    const othersSessions = "from pg_stat_activity where datname = current_database() and pid <> pg_backend_pid()";
    const quiet = `select bool_and(query_start < now() - interval '1.5 s') as quiet ${othersSessions}`;
    await expect.poll(() => query(env.CONDUCTOR_DATABASE_URL, quiet), { interval: 200 }).toEqual([{ quiet: true }]);
    redis.command("client kill type normal");
    await sleep(800);
    expect(await query(env.CONDUCTOR_DATABASE_URL, quiet)).toEqual([{ quiet: true }]);

    await redis.halt();
    await expect.poll(statusOf(api, (await api.start(testRun())).id)).toBe("complete");
    expect(await api.obstacles()).toEqual(["Cannot reach Redis."]);
    await redis.launch();
    await expect.poll(api.obstacles).toEqual([]);
    await expect.poll(statusOf(api, (await api.start(testRun())).id)).toBe("complete");
  });

  test("processes share a provider's rate limit", async () => {
    const [{ env: cluster }, { env: local, model, research }] = await Promise.all([freshCluster(), setUp()]);
    const env = { ...local, ...cluster, CONDUCTOR_MODEL_RPM: "1" };
    const runs = [startCli(research, env), startCli(research, env)];
    const planning = "select count(*)::int from runs where current_step is not null";
    await expect.poll(() => query(env.CONDUCTOR_DATABASE_URL, planning).catch(() => {})).toEqual([{ count: 2 }]);
    await expect.poll(() => model.requests.length).toBe(1);
    await sleep(1000);
    expect(model.requests).toHaveLength(1);
    for (const { child } of runs) child.kill("SIGKILL");
  });
});
