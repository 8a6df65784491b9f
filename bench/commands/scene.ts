// What the rows of one size share. Each part is made on first use, so that timing a few rows is quick.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { packagePath } from "../../src/package.ts";
import { researchScript } from "../../test/support/research-model.ts";
import { IDEA } from "../../test/support/scripted-build.ts";
import { openCluster, researchRequest } from "../cluster/local-cluster.ts";
import { conductorSettings } from "../peers/systems.ts";
import type { Variables } from "../shared.ts";
import type { World } from "../world/world.ts";
import { article, dataSetFolder, documentFolder, fileFolder, QUERY, type Sizes, USUAL, upTo } from "./inputs.ts";
import { install } from "./installation.ts";
import { changedRepository, newRepository, serveGitHub, serveTeams } from "./teams.ts";

export interface Figure {
  ms: number;
  megabytes?: number;
}

/** Prepares what it needs, and times one go. */
export type Row = (scene: Scene) => Promise<Figure>;
export type Scene = Awaited<ReturnType<typeof openScene>>;

const PROGRAM = packagePath("bin/conductor.js");

export async function timed(action: () => Promise<unknown>): Promise<Figure> {
  const started = performance.now();
  await action();
  return { ms: performance.now() - started };
}

const idOf = ({ stdout }: { stdout: string }): string => JSON.parse(stdout).id;

function onFirstUse<Value>(make: () => Value): () => Value {
  let value: Value | undefined;
  return () => (value ??= make());
}

export async function openScene(world: World, scale: number) {
  const sizes = Object.fromEntries(Object.entries(USUAL).map(([name, size]) => [name, size * scale])) as Sizes;
  const closers: (() => unknown)[] = [];
  const closing = <Part extends { close(): unknown }>(part: Part): Part => {
    closers.unshift(() => part.close());
    return part;
  };
  const topic = world.set({ seed: 1, instant: true });
  const [teams, github] = [closing(await serveTeams(sizes)), closing(await serveGitHub(sizes))];
  const variables = {
    ...conductorSettings(world, ""),
    // A team of writers would stop at the length that its evidence can fill.
    CONDUCTOR_WRITERS: "one",
    CONDUCTOR_ADVISORIES_URL: "none",
    CONDUCTOR_GITHUB_URL: github.origin,
    GITHUB_TOKEN: "bench-token",
  };
  const fresh = async (changes: Variables = {}) => closing(await install({ ...variables, ...changes }));
  const [main, builds] = [await fresh(), await fresh(teams.env)];
  await main.addOldRuns(sizes.storedRuns);

  /** Starts `serve` or `worker`, and gives its first line of log once it is ready. */
  async function start(env: Variables, ...args: string[]) {
    const child = spawn(process.execPath, [PROGRAM, ...args], { env: { PATH: process.env.PATH, ...env } });
    const exited = once(child, "exit");
    const [greeting] = await once(child.stderr, "data");
    child.stderr.resume();
    return closing({ greeting: String(greeting), close: () => child.kill() && exited });
  }

  async function serve(env: Variables, ...flags: string[]) {
    const server = await start(env, "serve", "--port", "0", ...flags);
    const origin = /http:\/\/[\d.]+:\d+/.exec(server.greeting)?.[0];
    if (!origin) throw new Error(server.greeting);
    return { ...server, origin };
  }

  /** Only a cluster has the queue's dashboard. */
  async function serveCluster() {
    const cluster = closing(await openCluster(researchScript()));
    const server = await serve(cluster.env, "--no-worker");
    const request = { method: "POST", headers: { "content-type": "application/json" } };
    for (const number of upTo(sizes.queuedRuns * 10)) {
      await fetch(`${server.origin}/api/v1/runs`, { ...request, body: JSON.stringify(researchRequest(number)) });
    }
    return server;
  }

  async function connect(env: Variables): Promise<Client> {
    const client = closing(new Client({ name: "bench", version: "1" }, { capabilities: { elicitation: {} } }));
    client.setRequestHandler("elicitation/create", () => ({ action: "accept", content: { choice: "approve" } }));
    const command = { command: process.execPath, args: [PROGRAM, "mcp"], env: env as Record<string, string> };
    await client.connect(new StdioClientTransport(command));
    return client;
  }

  const docs = onFirstUse(() => documentFolder(sizes));
  const repo = onFirstUse(() => newRepository(sizes));
  const length = ["--words", String(sizes.reportWords), "--max-tokens", "1m", "--max-cost", "10"];
  const research = () => main.run("research", topic, ...length, "--json");
  const build = () => builds.run("build", IDEA, "--repo", newRepository(sizes), "--yes", "--json");
  const report = onFirstUse(() => research().then(idOf));
  const built = onFirstUse(() => build().then(idOf));

  async function reviewPlan(): Promise<string> {
    const { id } = await main.service.research({ topic: QUERY, docs: [docs()], model: "none", reviewPlan: true });
    await main.service.work(id);
    return id;
  }
  const waiting = onFirstUse(reviewPlan);

  /** So that a review is timed without the set-up of its repository. */
  const branch = onFirstUse(async () => {
    const folder = changedRepository(sizes);
    await builds.run("recipe", "--repo", folder, "--yes");
    return folder;
  });

  const hosted = await fresh();
  const hostsWorker = onFirstUse(() => start(hosted.env, "worker", "--concurrency", "100"));
  /** A new run on a host, whose researcher's task is ready. */
  async function hostedRun(): Promise<{ id: string; task: string }> {
    await hostsWorker();
    const { id } = await hosted.service.research({ topic: QUERY, docs: [docs()], model: "host" });
    const task = async (...args: string[]) => JSON.parse((await hosted.run("task", ...args)).stdout);
    const { lease } = await task("open", (await task("list", id))[0].id);
    const plan = { kind: "fact", language: "en", questions: [{ question: QUERY, searches: [{ words: QUERY }] }] };
    await hosted.run("task", "finish", lease, JSON.stringify(plan));
    return { id, task: (await task("list", id))[0].id };
  }

  return {
    ...{ sizes, topic, teams, main, builds, fresh, start, serve, connect },
    ...{ docs, repo, research, build, report, built, branch, hosted, hostedRun },
    dataSet: onFirstUse(() => dataSetFolder(sizes)),
    files: onFirstUse(() => fileFolder(sizes)),
    upload: onFirstUse(() => btoa(article("Lomawick", sizes.uploadBytes))),
    /** Each call gives a new run, for a row that changes it. */
    copyOfReport: async (status: "pending" | "cancelled" | "complete") => main.copy(await report(), { status }),
    waitingRun: async () => main.copy(await waiting()),
    workingBuild: async () => builds.copy(await built(), { status: "pending" }),
    servers: {
      main: onFirstUse(() => serve(main.env, "--no-worker")),
      builds: onFirstUse(() => serve(builds.env, "--no-worker", "--repo", repo())),
      cluster: onFirstUse(serveCluster),
      working: onFirstUse(async () => serve((await fresh()).env)),
    },
    clients: { main: onFirstUse(() => connect(main.env)), builds: onFirstUse(() => connect(builds.env)) },
    async close(): Promise<void> {
      for (const close of closers) await close();
    },
  };
}
