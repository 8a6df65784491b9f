// A cluster's takeover time, memory, latency and idle use.
import { execFileSync } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
import { sql } from "kysely";
import { hashOf } from "../src/engine/store/hash.ts";
import { openStore } from "../src/engine/store/store.ts";
import { loadSettings } from "../src/settings.ts";
import { researchScript } from "../test/support/research-model.ts";
import { type LocalCluster, openCluster, researchRequest, until } from "./cluster/local-cluster.ts";

type Api = Awaited<ReturnType<LocalCluster["startApi"]>>;

const measures = { takeover, memory, latency, listing, throughput, idle };
const name = process.argv[2] as keyof typeof measures;
if (!Object.hasOwn(measures, name)) throw new Error(`Name one of ${Object.keys(measures).join(", ")}.`);
const holdsWriter = name === "takeover" || name === "memory";
const writing = new Set<string>();
const script = researchScript({
  writer: ({ text }: { text: string }) =>
    holdsWriter && writing.add(/T\d+X/.exec(text)?.[0] ?? "") ? { hang: true } : undefined,
});
const settings =
  name === "memory" ? { CONDUCTOR_MODEL_CONCURRENCY: "5000", CONDUCTOR_MODEL_TIMEOUT: "3600" } : undefined;
const cluster = await openCluster(script, settings, { embedded: process.argv.includes("--embedded") });
try {
  console.log(JSON.stringify(await measures[name](await cluster.startApi()), null, 2));
} finally {
  await cluster.close();
}

async function submit({ call }: Api, count: number): Promise<void> {
  for (let number = 0; number < count; number++) await (await call("/runs", researchRequest(number))).json();
}

function percentiles(times: number[]) {
  const sorted = times.toSorted((a, b) => a - b);
  const at = (share: number) => Number(sorted[Math.floor(share * (sorted.length - 1))]?.toFixed(1));
  return { p50: at(0.5), p99: at(0.99), max: at(1) };
}

async function timed(request: () => Promise<Response>, since = performance.now()) {
  const reply = await request();
  const body = await reply.json();
  if (!reply.ok) throw new Error(body.detail);
  return { body, ms: performance.now() - since };
}

/** From the signal until another worker, idle until then, holds all 50 runs. */
async function takeover(api: Api) {
  let holder = await cluster.startWorker();
  await submit(api, 50);
  await until(() => writing.size > 0);
  const seconds: string[] = [];
  for (const signal of ["SIGKILL", "SIGKILL", "SIGKILL", "SIGTERM", "SIGTERM"] as const) {
    const heldBy = async (pid?: number) =>
      (await cluster.sql("select 1 from runs where worker like $1", [`%/${pid}/%`])).length;
    await until(async () => (await heldBy(holder.pid)) === 50);
    const next = await cluster.startWorker();
    await sleep(2_000);
    const signalledAt = performance.now();
    holder.kill(signal);
    await until(async () => (await heldBy(next.pid)) === 50, 50);
    seconds.push(`${signal} ${((performance.now() - signalledAt) / 1000).toFixed(1)}`);
    // As a committed step would: these runs hang, and would otherwise look like the cause of the deaths.
    await cluster.sql("update runs set crashes = 0");
    holder = next;
  }
  return { seconds };
}

/** One worker holds 1,000 runs, each with its evidence gathered and its writer's calls in flight. */
async function memory(api: Api) {
  const worker = await cluster.startWorker("--concurrency", "1000");
  let peakMb = 0;
  await submit(api, 1000);
  await until(() => {
    peakMb = Math.max(peakMb, Number(execFileSync("ps", ["-o", "rss=", "-p", String(worker.pid)])) / 1024);
    return writing.size >= 1000;
  }, 250);
  const [held] = await cluster.sql(
    "select count(*) as held, max(owner) as attempts from runs where status = 'running'",
  );
  return { ...held, peakMb: Math.round(peakMb) };
}

/** 200 requests a second for 20 s, one in five a POST. Times count from when each was due. */
async function latency({ call }: Api) {
  const ids: string[] = [];
  const post = async (number: number, since?: number) => {
    const { body, ms } = await timed(() => call("/runs", researchRequest(number)), since);
    ids.push(body.run_id);
    return ms;
  };
  const poll = async (number: number, since?: number) =>
    (await timed(() => call(`/runs/${ids[number % ids.length]}`), since)).ms;
  for (let number = 0; number < 200; number++) await post(number).then(() => poll(number));

  const posts: Promise<number>[] = [];
  const polls: Promise<number>[] = [];
  const start = performance.now();
  for (let number = 0; number < 4000; number++) {
    const due = start + number * 5;
    if (due > performance.now()) await sleep(due - performance.now());
    if (number % 5 === 0) posts.push(post(number, due));
    else polls.push(poll(number, due));
  }
  return { postMs: percentiles(await Promise.all(posts)), pollMs: percentiles(await Promise.all(polls)) };
}

/** 100,000 copies of one finished run, listed over HTTP. */
async function listing(api: Api) {
  const worker = await cluster.startWorker();
  await submit(api, 1);
  await until(async () => (await timed(() => api.call("/runs?status=complete"))).body.length);
  worker.kill();
  const { db, close } = await openStore(loadSettings(cluster.env));
  const run = await db.selectFrom("runs").selectAll().executeTakeFirstOrThrow();
  for (let batch = 0; batch < 200; batch++) {
    const numbers = Array.from({ length: 500 }, (_, index) => batch * 500 + index);
    const copies = numbers.map((n) => ({
      ...run,
      id: hashOf(n).slice(0, 16),
      title: `Topic ${n}.`,
      created_at: run.created_at - n,
    }));
    await db.insertInto("runs").values(copies).execute();
    const labels = copies.map(({ id, created_at }, index) => ({
      run_id: id,
      created_at,
      label: hashOf(["team", String(index % 2)]),
    }));
    await db.insertInto("labels").values(labels).execute();
  }
  // Postgres does this by itself, a minute later.
  if (!process.argv.includes("--embedded")) await sql`vacuum analyze`.execute(db);
  await close();

  const results: Record<string, object> = {};
  const filters = [
    "",
    "status=complete",
    "status=failed",
    "kind=build",
    "metadata=team:1",
    "metadata=team:9",
    "offset=5000",
    "search=Topic",
    "search=nowhere",
  ];
  for (const filter of filters) {
    const times: number[] = [];
    for (let count = 0; count < 120; count++) times.push((await timed(() => api.call(`/runs?${filter}`))).ms);
    results[filter || "newest"] = percentiles(times.slice(20));
  }
  return results;
}

/** 500 runs on one worker, with a model that answers at once. */
async function throughput(api: Api) {
  await submit(api, 500);
  const worker = await cluster.startWorker();
  const start = performance.now();
  await until(
    async () => (await cluster.sql("select 1 from runs where status <> 'complete' limit 1")).length === 0,
    250,
  );
  const seconds = (performance.now() - start) / 1000;
  const cpuSeconds = Number(execFileSync("ps", ["-o", "cputimes=", "-p", String(worker.pid)]));
  const [stored] = await cluster.sql(`select (select count(*) from steps) / 500 as steps_per_run,
    (select sum(pg_total_relation_size(relid)) from pg_stat_user_tables)::bigint / 500000 as kb_per_run`);
  const perRun = {
    modelCalls: cluster.model.requests.length / 500,
    workerCpuMs: cpuSeconds * 2,
    redisCommands: redisCommands() / 500,
  };
  return { runsPerSecond: Number((500 / seconds).toFixed(1)), perRun, ...stored };
}

/** Ten minutes of an idle API and worker. */
async function idle() {
  await cluster.startWorker();
  await sleep(20_000);
  const use = "select sessions from pg_stat_database where datname = current_database()";
  const sessions = async () => Number((await cluster.sql(use))[0]?.sessions);
  const before = await sessions();
  cluster.redis.command("config resetstat");
  await sleep(600_000);
  const [commands, after] = [redisCommands(), await sessions()];
  // Less the first measuring session.
  return {
    redisCommands: commands,
    redisCommandsPerMonth: commands * 6 * 24 * 31,
    postgresSessions: after - before - 1,
  };
}

/** Commands inside scripts are counted too. */
function redisCommands(): number {
  const calls = [...cluster.redis.command("info commandstats").matchAll(/^cmdstat_(?!config).*?:calls=(\d+)/gm)];
  return calls.reduce((sum, [, count]) => sum + Number(count), 0);
}
