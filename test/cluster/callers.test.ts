import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { Webhook } from "standardwebhooks";
import { expect, test } from "vitest";
import { createApp } from "../../src/api/app.ts";
import { BusyError, OverCapError } from "../../src/errors.ts";
import { startServer } from "../support/http.ts";
import { describeInBothModes, openNode, statusOf, testRun } from "./modes.ts";

const spend = (run, cost_usd) =>
  run.step("call", (step) =>
    step.charge({ most: { tokens: 1, cost_usd } }, async () => ({
      value: null,
      usage: { model_calls: 1, input_tokens: 1, output_tokens: 0, cost_usd },
    })),
  );

async function spendThenAsk(run, { cost = 0, ask = false }) {
  await spend(run, cost);
  if (ask) await run.ask("go", { kind: "plan", text: "Go on?" });
}

const newKey = (service, changes = {}) =>
  service.keys.create({ name: "test", permissions: [], requests_per_minute: 1000, monthly_cap_usd: 100, ...changes });

/** The HTTP API of a service, as one key. */
function client(service, { key }, scope = {}) {
  const app = createApp(service, { docs: [], repos: [], worker: false, ...scope });
  return (path, body = undefined, headers = {}) =>
    app.request(path.startsWith("/") ? path : `/api/v1/${path}`, {
      method: body ? "POST" : "GET",
      body: body && JSON.stringify(body),
      headers: { host: "localhost", "content-type": "application/json", authorization: `Bearer ${key}`, ...headers },
    });
}

const RESEARCH = { topic: "Tides", uploads: [{ name: "a.txt", content: btoa("Tides turn.") }] };

describeInBothModes("serving other programs", (freshEnv) => {
  test("parallel starts, resumes and deletions cannot take a key past its monthly cap", async () => {
    const env = await freshEnv();
    const nodes = [await openNode(env, spendThenAsk), await openNode(env, spendThenAsk)];
    const key = await newKey(nodes[0], { monthly_cap_usd: 3 });
    const [caller, twin] = nodes.map((node) => node.as({ key }));
    const starts = await Promise.allSettled(
      Array.from({ length: 10 }, (_, index) => (index % 2 ? caller : twin).start(testRun({ cost: 0.75 }))),
    );
    const [first, second, third, ...more] = starts.flatMap((start) => start.value?.id ?? []);
    expect(more).toEqual([]);
    expect(starts.filter((start) => start.reason instanceof BusyError)).toHaveLength(7);

    await caller.cancel(third);
    await Promise.all([first, second].map(nodes[0].work));
    await caller.delete(first);
    expect(await nodes[0].keys.list()).toMatchObject([{ spent: 1.5, held: 0 }]);
    await expect(caller.resume(third, { budget: { cost_usd: 2 } })).rejects.toThrow(OverCapError);
    expect((await caller.get(third)).status).toBe("cancelled");
    await caller.resume(third, { budget: { cost_usd: 1.5 } });
    await expect(caller.start(testRun({}, 0.1))).rejects.toThrow(BusyError);
    await expect(
      caller.research({ ...RESEARCH, uploads: [], model: "openai:unpriced" }, { elsewhere: true }),
    ).rejects.toThrow(/no known price/);
  });

  test("an idempotency key gives one run, metadata filters the list, and a full queue says when to retry", async () => {
    const service = await openNode(await freshEnv(), spendThenAsk);
    const [call, other] = [
      client(service, await newKey(service), { maxQueue: 3 }),
      client(service, await newKey(service)),
    ];
    const once = { "idempotency-key": "order-1" };
    const request = { ...RESEARCH, metadata: { customer: "a:b", seats: 3, nested: { kept: "\0" } } };
    const post = async (...args) => (await (await call("runs", ...args)).json()).run_id;
    const [id, ...repeats] = await Promise.all([1, 2, 3, 4].map(() => post(request, once)));
    expect(repeats).toEqual([id, id, id]);
    expect((await call("runs", RESEARCH, once)).status).toBe(422);
    expect((await (await other("runs", request, once)).json()).run_id).not.toBe(id);

    const later = await post({ ...RESEARCH, metadata: { customer: "a:b" } });
    const list = async (query) => (await call(`runs?${query}`)).json();
    expect(await list("metadata=customer:a:b")).toMatchObject([{ id: later }, { id }]);
    expect(await list("metadata=customer:a:b&metadata=seats:3")).toMatchObject([{ id, metadata: request.metadata }]);
    expect(await list("metadata=customer:a")).toEqual([]);
    expect(await list("created_before=2001-01-01T00:00:00Z")).toEqual([]);
    expect(await list("created_after=2001-01-01T00:00:00Z&status=pending")).toHaveLength(2);

    const full = await call("runs", RESEARCH);
    expect([full.status, full.headers.get("retry-after")]).toEqual([429, "10"]);
    expect(await post(request, once)).toBe(id);
  });

  test("a key's rate limit holds, and only an admin key reads the metrics", async () => {
    const service = await openNode(await freshEnv(), spendThenAsk);
    const key = await newKey(service, { name: 'the "ops" team', requests_per_minute: 2 });
    const call = client(service, key);
    await service.work((await service.as({ key }).start(testRun({ cost: 0.25 }))).id);
    expect([(await call("runs")).status, (await call("/metrics")).status]).toEqual([200, 403]);
    const limited = await call("runs");
    expect(limited.status).toBe(429);
    expect(Number(limited.headers.get("retry-after"))).toBeGreaterThan(0);
    expect((await call("ready")).status).toBe(200);

    const metrics = await (await client(service, await newKey(service, { permissions: ["admin"] }))("/metrics")).text();
    expect(metrics).toContain(`conductor_key_spent_usd{key_id="${key.id}",name="the \\"ops\\" team"} 0.25`);
    expect(metrics).toContain('conductor_runs{status="complete"} 1');
  });

  test("revoking a key ends the event streams that it has open", async () => {
    const service = await openNode(await freshEnv(), spendThenAsk);
    const key = await newKey(service);
    const { id } = await service.as({ key }).start(testRun());
    const events = service.as({ key }).watch(id);
    expect((await events.next()).value.type).toBe("run.pending");
    await Promise.all([service.keys.revoke(key.id), sleep(1100)]);
    await service.work(id);
    expect(await events.next()).toEqual({ done: true, value: undefined });
  });

  test("a server beyond loopback is closed even before its first key", async () => {
    const service = await openNode(await freshEnv(), spendThenAsk);
    const call = client(service, { key: "guess" }, { exposed: true });
    const statuses = ["runs", "/metrics", "/queues", "health"].map(async (path) => (await call(path)).status);
    expect(await Promise.all(statuses)).toEqual([401, 401, 401, 200]);
  });

  test("webhooks are signed, outlive their sender, are retried, and pass the fetch guard", async () => {
    const received = [];
    const receiver = await startServer(async (request, response) => {
      received.push({ headers: request.headers, body: await text(request) });
      response.writeHead(received.length === 1 ? 500 : 204).end();
    });
    const unlisted = await startServer(() => received.push("unlisted"));
    const env = { ...(await freshEnv()), CONDUCTOR_ALLOW_HOSTS: receiver.host };
    const first = await openNode(env, spendThenAsk);
    const key = await newKey(first);
    const start = (webhookUrl) =>
      first.as({ key }).start(testRun({ ask: true }), { webhookUrl, metadata: { order: 7 } });
    await expect(start(unlisted.url)).rejects.toThrow(/private address/);
    const [{ id }, byName] = [await start(receiver.url), await start(unlisted.url.replace("127.0.0.1", "localhost"))];
    await first.work(id);
    await first.cancel(byName.id);
    await first.close();

    const second = await openNode(env, spendThenAsk);
    await second.startWorker({ concurrency: 2 });
    await expect.poll(() => received.length).toBe(2);
    await second.answer(id, "yes");
    await expect.poll(() => received.length).toBe(3);
    const verified = received.map(({ body, headers }) => new Webhook(key.webhook_secret).verify(body, headers));
    expect(verified.map(({ type }) => type)).toEqual(["run.waiting", "run.waiting", "run.complete"]);
    expect(verified[2].data).toEqual({ run_id: id, status: "complete", metadata: { order: 7 } });
    expect(new Set(received.map(({ headers }) => headers["webhook-id"])).size).toBe(2);
    await expect.poll(async () => (await second.load()).webhooksPending).toBe(0);
    const events = [];
    for await (const event of second.watch(byName.id)) events.push(event.message);
    expect(events.at(-1)).toMatch(/given up: .* private address/);
  });

  test("pruning deletes only runs that ended before the time", async () => {
    const cleaned = [];
    const service = await openNode(await freshEnv(), spendThenAsk, { cleanUp: async (id) => void cleaned.push(id) });
    const [done, waiting] = await Promise.all([{}, { ask: true }, {}].map((input) => service.start(testRun(input))));
    await Promise.all([service.work(done.id), service.work(waiting.id)]);
    expect(await service.prune(Date.now() - 60_000)).toBe(0);
    expect(await service.prune(Date.now() + 1, true)).toBe(1);
    expect(await statusOf(service, done.id)()).toBe("complete");
    expect(await service.prune(Date.now() + 1)).toBe(1);
    expect(cleaned).toEqual([done.id]);
    expect((await service.list({ limit: 9, offset: 0 })).map((run) => run.status).sort()).toEqual([
      "pending",
      "waiting",
    ]);
  });
});
