import { setTimeout as sleep } from "node:timers/promises";
import fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { openStore } from "../../src/engine/store/store.ts";
import { openService } from "../../src/service.ts";
import { loadSettings } from "../../src/settings.ts";
import { researchScript } from "../support/research-model.ts";
import { setUp, TOPIC } from "./setup.ts";

test("twenty kills at random moments: every run completes, and no committed call is sent again", async () => {
  const reply = researchScript();
  // Each reply reports its request's number as its input tokens, which ties a committed step to one request.
  const { model, docs, env, start } = await setUp(async (request) => {
    const scripted = await reply(request);
    const usage = { input: request.number, output: 1 };
    return { ...(typeof scripted === "string" ? { text: scripted } : scripted), usage, delayMs: 40 };
  });
  const service = await openService({ settings: () => loadSettings(env) });
  onTestFinished(service.close);
  const store = await openStore(loadSettings(env));
  onTestFinished(store.close);

  const ids = [];
  const moment = fc.noBias(fc.record({ calls: fc.nat(3), delayMs: fc.nat(80) }));
  for (const { calls, delayMs } of fc.sample(moment, { seed: 20, numRuns: 20 })) {
    const request = { topic: `${TOPIC} Case ${ids.length}.`, docs: [docs], audience: `reader ${ids.length}` };
    ids.push((await service.research(request)).id);
    const before = model.requests.length;
    const worker = start("worker");
    await expect.poll(() => model.requests.length, { interval: 5 }).toBeGreaterThan(before + calls);
    await sleep(delayMs);
    worker.child.kill("SIGKILL");
    await worker.finished;
    // On a slow machine a run can lose every worker before it commits, and would be taken for their killer.
    await store.db.updateTable("runs").set({ crashes: 0 }).execute();
  }
  start("worker");
  const statuses = async () =>
    (await service.list({ limit: 50, offset: 0 })).map((run) => run.error_message ?? run.status);
  await expect.poll(statuses).toEqual(ids.map(() => "complete"));

  const steps = (await Promise.all(ids.map((id) => service.steps(id)))).flat();
  const committed = steps.filter((step) => step.usage).map((step) => model.requests[step.usage.input_tokens - 1]);
  const repeated = committed.filter(({ number, text }) =>
    model.requests.slice(number).some((later) => later.text === text),
  );
  expect(repeated).toEqual([]);
  expect(model.requests.length).toBeGreaterThan(committed.length);
  expect(steps.some((step) => step.attempt > 1)).toBe(true);
}, 300_000);
