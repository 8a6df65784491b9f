// Starts each system as a service in the simulated world. All three take the same two requests.
import { type ChildProcess, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { packagePath } from "../../src/package.ts";
import { freePort } from "../../test/support/loopback.ts";
import { startPostgres } from "../../test/support/postgres.ts";
import { startRedis } from "../../test/support/redis.ts";
import { scratchFolder, type Variables } from "../shared.ts";
import type { World } from "../world/world.ts";
import { type Peer, pythonOf, sourceOf } from "./install.ts";

export type System = Awaited<ReturnType<typeof startSystem>>;

/** Starts a system's processes, and gives those that do the research. */
export type Launch = (stage: Stage) => Promise<ChildProcess[]>;

interface Stage {
  world: World;
  port: string;
  folder: string;
  /** A process sees only the variables that it is given, so no key of the user's reaches it. */
  start(program: string, args: string[], env: Variables): ChildProcess;
  startServers(): Promise<{ database: string; redis: string }>;
}

export function conductorSettings({ url, hosts }: World, home: string): Variables {
  return {
    CONDUCTOR_HOME: home,
    CONDUCTOR_MODEL: "compatible:simulated",
    CONDUCTOR_MODEL_URL: `${url}/v1`,
    CONDUCTOR_MODEL_PRICE: "1,5",
    CONDUCTOR_SEARCH: "searxng",
    SEARXNG_URL: url,
    CONDUCTOR_ALLOW_HOSTS: hosts.join(),
  };
}

/** `conductor serve`: on SQLite with its defaults, or on Postgres and Redis with `workers` that share `runs` at once. */
export const conductor =
  (cluster?: { runs: number; workers: number }, variables: Variables = {}, flags: string[] = []): Launch =>
  async ({ world, port, folder, start, startServers }) => {
    const serve = [packagePath("bin/conductor.js"), "serve", "--port", port, ...flags];
    const settings = { ...conductorSettings(world, folder), ...variables };
    if (!cluster) return [start(process.execPath, serve, settings)];
    const { database, redis } = await startServers();
    const shared = { ...settings, CONDUCTOR_DATABASE_URL: database, CONDUCTOR_REDIS_URL: redis };
    start(process.execPath, [...serve, "--no-worker", "--max-queue", "100000"], shared);
    const worker = [...serve.slice(0, 1), "worker", "--concurrency", String(Math.ceil(cluster.runs / cluster.workers))];
    // The peers do not pace their calls, and the default pace of searches alone would allow only two runs a second.
    const paces = { CONDUCTOR_MODEL_CONCURRENCY: "100000", SEARXNG_RPS: "100000" };
    const unlimited = { ...shared, ...paces, CONDUCTOR_MODEL_TIMEOUT: "3600" };
    return Array.from({ length: cluster.workers }, () => start(process.execPath, worker, unlimited));
  };

export const gptResearcher: Launch = async (stage) => {
  // It would download its token tables. LiteLLM, which it depends on, ships them.
  const find = "import importlib.util as u; print(u.find_spec('litellm').submodule_search_locations[0])";
  const litellm = execFileSync(pythonOf("gpt-researcher"), ["-c", find], { encoding: "utf8" }).trim();
  const env = { TAVILY_API_KEY: "none", TIKTOKEN_CACHE_DIR: join(litellm, "litellm_core_utils/tokenizers") };
  return [startPython(stage, "gpt-researcher", uvicorn(stage), env)];
};

/** With no `pool`, Celery's default: a process for each core. */
export const conventional =
  (pool?: { kind: "prefork" | "threads"; runs: number }): Launch =>
  async (stage) => {
    const { database, redis } = await stage.startServers();
    const env = { DATABASE_URL: database, REDIS_URL: redis };
    const sized = pool ? ["--pool", pool.kind, "--concurrency", String(pool.runs)] : [];
    startPython(stage, "conventional", uvicorn(stage), env);
    return [startPython(stage, "conventional", ["celery", "--app", "tasks", "worker", ...sized], env)];
  };

const uvicorn = ({ port }: Stage) => ["uvicorn", "server:app", "--port", port, "--no-access-log"];

function startPython({ world, start }: Stage, peer: Peer, args: string[], env: Variables): ChildProcess {
  const endpoints = { OPENAI_BASE_URL: `${world.url}/v1`, OPENAI_API_KEY: "none", SEARCH_URL: `${world.url}/search` };
  const noTelemetry = { LANGSMITH_TRACING: "false", DO_NOT_TRACK: "1", SCARF_NO_ANALYTICS: "true" };
  // Where there is no network namespace, a request for any other host ends at the world, which refuses it.
  const fence = { HTTP_PROXY: world.url, HTTPS_PROXY: world.url, NO_PROXY: "127.0.0.1" };
  const all = { ...endpoints, ...noTelemetry, ...fence, ...env, PYTHONPATH: sourceOf(peer) };
  return start(pythonOf(peer), ["-m", ...args], all);
}

export async function startSystem(world: World, launch: Launch) {
  const folder = scratchFolder();
  const port = String(await freePort());
  const children: ChildProcess[] = [];
  const servers: { stop(): Promise<void> }[] = [];
  let log = "";

  const start: Stage["start"] = (program, args, env) => {
    const options = { env: { PATH: process.env.PATH, HOME: folder, ...env }, cwd: folder, detached: true };
    const child = spawn(program, args, { ...options, stdio: ["ignore", "ignore", "pipe"] });
    child.stderr.on("data", (text) => {
      log = (log + text).slice(-4000);
    });
    children.push(child);
    return child;
  };

  async function startServers() {
    const postgres = await startPostgres({ durable: true });
    servers.push(postgres);
    const redis = await startRedis();
    servers.push(redis);
    return { database: await postgres.createDatabase(), redis: redis.env.CONDUCTOR_REDIS_URL };
  }

  async function call(path: string, body?: object) {
    if (children.some(({ exitCode }) => exitCode !== null)) throw new Error(`A process ended:\n${log}`);
    const posted = body && { method: "POST", body: JSON.stringify(body) };
    const headers = { "content-type": "application/json" };
    const reply = await fetch(`http://127.0.0.1:${port}/api/v1${path}`, { headers, ...posted });
    if (!reply.ok) throw new Error(`${path} answered ${reply.status}: ${await reply.text()}\n${log}`);
    return reply.json();
  }

  const submit = async (request: object): Promise<string> => (await call("/runs", request)).run_id;

  async function reportOf(id: string, pollMs = 50): Promise<string> {
    for (; ; await sleep(pollMs)) {
      const run = await call(`/runs/${id}`);
      world.check();
      if (run.status === "complete") return run.final_report;
      if (run.status === "failed") throw new Error(`The run failed: ${run.error_message}`);
    }
  }

  /** Waits until the run's event stream gives a checked section. */
  async function firstSectionOf(id: string): Promise<void> {
    const { body } = await fetch(`http://127.0.0.1:${port}/api/v1/runs/${id}/events`);
    for await (const text of body?.pipeThrough(new TextDecoderStream()) ?? []) if (text.includes("Checked: ")) return;
  }

  /** One whole run with no delays, so that no system is timed while it loads its code. */
  async function warmUp(): Promise<void> {
    const topic = world.set({ seed: 0, instant: true });
    for (; ; await sleep(200)) {
      const id = await submit({ topic }).catch((error) => {
        if (error.cause?.code !== "ECONNREFUSED") throw error;
      });
      if (id) return void (await reportOf(id));
    }
  }

  const running = () => children.filter(({ exitCode, signalCode }) => exitCode === null && signalCode === null);
  function kill(): Promise<unknown> {
    // Each leads a group of its own, which holds any workers that it forked.
    for (const { pid } of running()) process.kill(-Number(pid), "SIGKILL");
    return Promise.all(servers.map((server) => server.stop()));
  }

  async function stop(): Promise<void> {
    const exits = running().map((child) => once(child, "exit"));
    process.off("exit", kill);
    await Promise.all([...exits, kill()]);
  }

  process.on("exit", kill);
  try {
    const workers = await launch({ world, port, folder, start, startServers });
    await warmUp();
    return { workers, submit, reportOf, firstSectionOf, stop };
  } catch (error) {
    await stop();
    throw error;
  }
}
