// Research runs on a cluster under seeded faults, then an audit of the store against what the model really received.

import type { ChildProcess } from "node:child_process";
import { json } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import type { Selectable } from "kysely";
import { hashOf } from "../../src/engine/store/hash.ts";
import type { RunsTable } from "../../src/engine/store/tables.ts";
import { describeFormat } from "../../src/models/request.ts";
import { researchScript } from "../../test/support/research-model.ts";
import { nth } from "../shared.ts";
import { listen } from "../world/web.ts";
import { type LocalCluster, openCluster, researchRequest, until } from "./local-cluster.ts";

export interface FaultPlan {
  runs: number;
  seed: number;
  workers: number;
  /** Between one fault and the next. */
  pauseMs: number;
  /** Runs still unfinished this long after the last fault are stuck. */
  patienceMs: number;
  /** Default: faults go on until every run has ended. */
  faultCount?: number;
}

const FAULTS = [
  "kill",
  "flush Redis",
  "freeze",
  "restart Postgres",
  "terminate",
  "restart Redis",
  "silence Postgres",
  "silence Redis",
] as const;
type RunRow = Selectable<RunsTable>;
type Fault = (typeof FAULTS)[number];
/** Longer than a lease, so the worker wakes to find its runs taken. */
const FREEZE_MS = 9_000;

/** A number from 0 to 1 that depends only on its arguments, so the order of events cannot change the draw. */
const draw = (...what: unknown[]): number => Number.parseInt(hashOf(what).slice(0, 8), 16) / 2 ** 32;

const runNumber = (text: string) => /T(\d+)X/.exec(text)?.[1];

export async function runUnderFaults(plan: FaultPlan) {
  const model = faultyModel(plan.seed);
  const hooks = await webhookReceiver();
  const cluster = await openCluster(model.script, { CONDUCTOR_ALLOW_HOSTS: hooks.host }, { relayed: true });
  try {
    const api = await cluster.startApi();
    const workers = await Promise.all(Array.from({ length: plan.workers }, () => cluster.startWorker()));
    const startedAt = Date.now();
    const accepted: string[] = [];
    const unfinished = "select 1 from runs where status in ('pending', 'running') union select 1 from deliveries";
    const settled = async () => accepted.length === plan.runs && (await cluster.sql(unfinished)).length === 0;

    async function submitAll(): Promise<void> {
      while (accepted.length < plan.runs) {
        const number = accepted.length;
        // A fifth of the runs get a cap that is too small for all their work.
        const budget = number % 5 === 0 ? { tokens: 3_000 + Math.floor(draw(plan.seed, number) * 9_000) } : {};
        const request = { ...researchRequest(number), budget, webhook_url: `http://${hooks.host}` };
        const reply = await api.call("/runs", request, { "idempotency-key": String(number) });
        if (reply.status === 202) accepted.push((await reply.json()).run_id);
        else if (reply.status === 503) await sleep(200);
        else throw new Error(`POST /runs: ${await reply.text()}`);
      }
    }

    const [faults] = await Promise.all([injectFaults(cluster, workers, plan, settled), submitAll()]);
    const deadline = Date.now() + plan.patienceMs;
    await until(async () => Date.now() > deadline || (await settled()));
    const seconds = Math.round((Date.now() - startedAt) / 1000);
    return {
      seconds,
      faults,
      modelFaults: model.faults,
      ...(await audit(cluster, accepted, model.lastAsked, hooks.told)),
    };
  } finally {
    hooks.close();
    await cluster.close();
  }
}

async function injectFaults(
  cluster: LocalCluster,
  workers: ChildProcess[],
  plan: FaultPlan,
  settled: () => Promise<boolean>,
) {
  const counts: Partial<Record<Fault, number>> = {};
  const { seed, faultCount = 600 } = plan;
  await killFirstCaller(cluster, workers);
  for (let number = 0; number < faultCount && !(await settled()); number++) {
    // Each round has every kind of fault, in an order of its own.
    const round = Math.floor(number / FAULTS.length);
    const order = FAULTS.toSorted((a, b) => draw(seed, round, a) - draw(seed, round, b));
    const fault = order[number % FAULTS.length] as Fault;
    await inject(fault, cluster, workers, Math.floor(draw(seed, "victim", number) * workers.length));
    counts[fault] = (counts[fault] ?? 0) + 1;
    await sleep(plan.pauseMs);
  }
  return counts;
}

/** The model never answers its first call, so this kill is sure to cause a takeover. A seeded one may hit an idle worker. */
async function killFirstCaller(cluster: LocalCluster, workers: ChildProcess[]): Promise<void> {
  await until(() => cluster.model.requests.length > 0);
  const running = await cluster.sql<RunRow>("select title, worker from runs where status = 'running'");
  const holder = running.find(
    ({ title }) => runNumber(title) === runNumber(nth(cluster.model.requests, 0).text),
  )?.worker;
  const victim = workers.findIndex(({ pid }) => holder?.includes(`/${pid}/`));
  await inject("kill", cluster, workers, victim);
}

async function inject(fault: Fault, cluster: LocalCluster, workers: ChildProcess[], victim: number): Promise<void> {
  const worker = workers[victim];
  if (!worker) throw new Error(`There is no worker to ${fault}.`);
  if (fault === "flush Redis") {
    cluster.redis.command("flushall");
  } else if (fault === "restart Redis" || fault === "restart Postgres") {
    const server = fault === "restart Redis" ? cluster.redis : cluster.postgres;
    await server.halt();
    await server.launch();
  } else if (fault === "silence Postgres" || fault === "silence Redis") {
    cluster.relays?.[fault === "silence Redis" ? "redis" : "postgres"].silence();
  } else if (fault === "freeze") {
    worker.kill("SIGSTOP");
    setTimeout(() => worker.kill("SIGCONT"), FREEZE_MS).unref();
  } else {
    worker.kill(fault === "kill" ? "SIGKILL" : "SIGTERM");
    workers[victim] = await cluster.startWorker();
  }
}

function faultyModel(seed: number) {
  const play = researchScript();
  const tries = new Map<string, number>();
  /** When each prompt last arrived. */
  const lastAsked = new Map<string, number>();
  const faults = { 429: 0, 500: 0, cutOff: 0 };

  async function script(request: { number: number; system: string; prompt: string; schema?: unknown }) {
    if (request.number === 1) return { hang: true };
    // The journal holds the prompt without the schema that is added for this kind of server.
    const system = request.system.replace(`\n\n${describeFormat(request.schema ?? {})}`, "");
    const prompt = hashOf(`${system}\n\n${request.prompt}`);
    lastAsked.set(prompt, Date.now());
    tries.set(prompt, (tries.get(prompt) ?? 0) + 1);
    const luck = draw(seed, prompt, tries.get(prompt));
    const fault = ([429, 500, "cutOff"] as const)[Math.floor(luck / 0.02)];
    if (fault) faults[fault]++;
    if (typeof fault === "number") return { status: fault, headers: { "retry-after-ms": "50" } };
    const reply = await play(request);
    return { ...(typeof reply === "string" ? { text: reply } : reply), cutOff: Boolean(fault), delayMs: luck * 400 };
  }
  return { script, lastAsked, faults };
}

async function webhookReceiver() {
  const told = new Set<string>();
  const { origin, close } = await listen(async (request, response) => {
    const message = (await json(request).catch(() => undefined)) as { data: { run_id: string } } | undefined;
    if (message) told.add(message.data.run_id);
    response.end();
  });
  return { told, host: new URL(origin).host, close };
}

async function audit(cluster: LocalCluster, accepted: string[], lastAsked: Map<string, number>, told: Set<string>) {
  const runs = await cluster.sql<RunRow>("select * from runs");
  const calls = await cluster.sql<{ ended_at: number; prompt: string }>(
    "select ended_at, details::json->>'prompt' as prompt from steps where kind = 'model'",
  );
  const endedTwice = await cluster.sql(
    "select 1 from events where type in ('run.complete', 'run.failed') group by run_id having count(*) > 1",
  );
  const takeovers = await cluster.sql(`select 1 from events where body like '%"takeover":true%'`);
  const [spending] = await cluster.sql("select sum(cost) as booked from spending");

  const served = new Map<string | undefined, number>();
  for (const { request, usage } of cluster.model.completed) {
    served.set(runNumber(request.text), (served.get(runNumber(request.text)) ?? 0) + usage.total_tokens);
  }
  const stored = new Set(runs.map((run) => run.id));
  const count = (test: (run: RunRow) => unknown) => runs.filter(test).length;
  const charged = runs.reduce((sum, run) => sum + run.charged_cost, 0);
  return {
    complete: count((run) => run.status === "complete"),
    stoppedByCap: count((run) => run.stopped_by),
    takeovers: takeovers.length,
    committedCalls: calls.length,
    errors: [...new Set(runs.flatMap((run) => run.error_message ?? []))],
    violations: {
      lost: accepted.filter((id) => !stored.has(id)).length,
      startedTwice: runs.length - accepted.length,
      stuck: count((run) => ["pending", "running", "waiting"].includes(run.status)),
      failed: count((run) => run.status === "failed"),
      finishedTwice: endedTwice.length,
      // A call that cannot be matched with a request counts too, so that this check cannot pass by accident.
      committedCallsRepeated: calls.filter((call) => (lastAsked.get(hashOf(call.prompt)) ?? Infinity) > call.ended_at)
        .length,
      capsPassed: count((run) => Math.max(run.charged_tokens, served.get(runNumber(run.title)) ?? 0) > run.cap_tokens),
      webhooksMissed: count((run) => !told.has(run.id)),
      dollarsUnbooked: Number(Math.abs(charged - Number(spending?.booked)).toFixed(6)),
    },
  };
}
