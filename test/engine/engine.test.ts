import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import fc from "fast-check";
import { sql } from "kysely";
import { expect, test } from "vitest";
import { BudgetStop, DeadEnd } from "../../src/engine/interruptions.ts";
import { cancelRun, deleteRun, sendMessage } from "../../src/engine/lifecycle.ts";
import { CallFailure, withRetries } from "../../src/engine/retry.ts";
import { findRun, listSteps } from "../../src/engine/store/queries.ts";
import { openStore } from "../../src/engine/store/store.ts";
import { createWorker } from "../../src/engine/worker.ts";
import { loadSettings } from "../../src/settings.ts";
import { openTestEngine } from "../support/engine.ts";
import { tempFolder } from "../support/folders.ts";
import { describeOnBothStores } from "./stores.ts";

const used = (tokens, cost_usd = 0) => ({ model_calls: 1, input_tokens: 0, output_tokens: tokens, cost_usd });
const tokens = (count) => ({ tokens: count, cost_usd: 0 });
const unlessStopped = (promise) =>
  promise.catch((error) => (error instanceof BudgetStop ? null : Promise.reject(error)));

describeOnBothStores("the engine", (freshStore) => {
  const engineFor = async (run, extra = {}) =>
    openTestEngine([{ kind: "test", version: 1, run, ...extra }], { settings: await freshStore() });
  const setColumns = (engine, columns) => engine.store.db.updateTable("runs").set(columns).execute();

  test("no committed step runs twice, wherever attempts fail and in whatever order branches end", async () => {
    let plan;
    const engine = await engineFor((run) =>
      Promise.all(
        plan.delays.map((delay, branch) =>
          run.step(`branch-${branch}`, async (inner) => {
            const values = [];
            for (const call of [0, 1]) {
              const value = await inner.step(`call-${call}`, async (leaf) => {
                await sleep(delay);
                if (plan.failAt.has(plan.started++)) throw new Error("crash");
                plan.finished.push(`${branch}/${call}`);
                leaf.emit("done", `${branch}/${call}`);
                return branch * 10 + call;
              });
              values.push(value);
            }
            return values;
          }),
        ),
      ),
    );
    const delays = fc.array(fc.nat(3), { minLength: 1, maxLength: 5 });
    const property = fc.asyncProperty(delays, fc.array(fc.nat(9), { maxLength: 4 }), async (delays, failAt) => {
      plan = { delays, failAt: new Set(failAt), started: 0, finished: [] };
      let run = await engine.start();
      while (run.status === "failed") run = await engine.resume(run.id);
      expect(run.output).toEqual(delays.map((_, branch) => [branch * 10, branch * 10 + 1]));
      expect(plan.finished).toHaveLength(delays.length * 2);
      expect(run.events.filter((event) => event.type === "done")).toHaveLength(delays.length * 2);
      expect(run.events.map((event) => event.number)).toEqual(run.events.map((_, index) => index + 1));
    });
    await fc.assert(property, { seed: 1, numRuns: 15 });
  });

  test("parallel calls never pass a cap, and are charged what they used", async () => {
    let spent;
    const engine = await engineFor((run, { calls }) =>
      Promise.all(
        calls.map(([most, percent], index) =>
          unlessStopped(
            run.step(`call-${index}`, (inner) =>
              inner.charge(
                { most: { tokens: most, cost_usd: most / 1000 }, least: { tokens: 5, cost_usd: 0.005 } },
                async (grant) => {
                  await sleep(index % 3);
                  const count = Math.floor((grant.tokens * percent) / 100);
                  spent += count;
                  return { value: count, usage: used(count, count / 1000) };
                },
              ),
            ),
          ),
        ),
      ),
    );
    const calls = fc.array(fc.tuple(fc.integer({ min: 5, max: 200 }), fc.nat(100)), { minLength: 1, maxLength: 10 });
    const property = fc.asyncProperty(calls, fc.nat(500), fc.nat(500), async (calls, cap, milliDollars) => {
      spent = 0;
      const run = await engine.start({ calls }, { budget: { tokens: cap, cost_usd: milliDollars / 1000 } });
      expect(run.status).toBe("complete");
      expect(spent).toBeLessThanOrEqual(Math.min(cap, milliDollars));
      expect([run.usage.output_tokens, run.charged.tokens]).toEqual([spent, spent]);
      if (run.output.includes(null)) expect(run.stoppedBy).not.toBeNull();
    });
    await fc.assert(property, { seed: 2, numRuns: 20 });
  });

  test("a result saved for another input is not returned, and shared steps run once", async () => {
    let calls = 0;
    const engine = await engineFor(async (run) => {
      const echo = (input) => run.child("a").root.step("echo", () => `${input}\0${++calls}`, { input });
      return [...(await Promise.all([echo("x"), echo("x")])), await echo("y"), await echo("x")];
    });
    expect((await engine.start()).output).toEqual(["x\u00001", "x\u00001", "y\u00002", "x\u00001"]);
  });

  test("a reading run's steps, and each reservation, are durable before a paid call is sent", async () => {
    const stored = async (id) => ({
      steps: (await listSteps(engine.store, id)).map(({ key }) => key).sort(),
      reserved: (await findRun(engine.store, id)).charged.tokens,
    });
    const engine = await engineFor(async (whole) => {
      const run = whole.reading();
      const draw = () => run.step("draw", () => Math.random());
      const isStable = new Set([await draw(), await draw()]).size === 1;
      await run.step("search", () => "hits", { kind: "search" });
      const afterSearch = await stored(run.id);
      await run.step("choose", () => "a passage");
      const look = async () => ({ value: await stored(run.id), usage: used(1) });
      const atCall = await run.step("ask", (step) => step.charge({ most: tokens(40) }, look), { kind: "model" });
      return { isStable, afterSearch, atCall };
    });
    expect((await engine.start()).output).toEqual({
      isStable: true,
      afterSearch: { steps: ["draw", "search"], reserved: 0 },
      atCall: { steps: ["choose", "draw", "search"], reserved: 40 },
    });
  });

  test("a reading run can read what a step attached, and commits any step that paid", async () => {
    const engine = await engineFor(async (whole) => {
      const run = whole.reading();
      await run.step("save", (step) => step.attach({ name: "a", mediaType: "x/y", content: new Uint8Array([1]) }));
      const file = await run.attachment("a");
      await run.step("pay", (step) => step.charge({ most: tokens(9) }, async () => ({ value: 0, usage: used(1) })));
      return { file: file?.name, steps: (await listSteps(engine.store, run.id)).map(({ key }) => key).sort() };
    });
    expect((await engine.start()).output).toEqual({ file: "a", steps: ["pay", "save"] });
  });

  test("a worker that has lost its run sends no paid call", async () => {
    let sent = 0;
    const engine = await engineFor(async (run) => {
      await setColumns(engine, { owner: sql`owner + 1` });
      await run.reading().charge({ most: tokens(40) }, async () => ({ value: sent++, usage: used(1) }));
    });
    expect([(await engine.start()).charged.tokens, sent]).toEqual([0, 0]);
  });

  test("a lost call stays charged, and a refused one does not", async () => {
    const engine = await engineFor((run) => {
      const failures = [
        new CallFailure("Busy.", { retry: true, unbilled: true }),
        new CallFailure("Cut.", { retry: true }),
      ];
      return withRetries(run, { attempts: 3, firstDelayMs: 1 }, () =>
        run.charge({ most: tokens(100) }, async () => {
          if (failures.length > 0) throw failures.shift();
          return { value: "ok", usage: used(7) };
        }),
      );
    });
    expect(await engine.start()).toMatchObject({ output: "ok", charged: { tokens: 107 }, usage: { model_calls: 1 } });
  });

  test("a larger budget redoes only what the stop shaped", async () => {
    const paid = [];
    const pay = (run, key, input) =>
      run.step(
        key,
        (inner) => inner.charge({ most: tokens(40) }, async () => ({ value: paid.push(key) && key, usage: used(40) })),
        { input },
      );
    const engine = await engineFor(async (run) => {
      const found = await run.keeping(0.5).step("gather", async (inner) => {
        const all = [await pay(inner, "first"), await unlessStopped(pay(inner, "second"))].filter(Boolean);
        if (all.length < 2) inner.warn("Stopped early.");
        return all;
      });
      await pay(run, "write", found);
      return found;
    });
    const short = await engine.start({}, { budget: { tokens: 100 } });
    expect(short).toMatchObject({ output: ["first"], stoppedBy: "tokens", warnings: [{ text: "Stopped early." }] });
    const full = await engine.resume(short.id, { budget: { tokens: 1000 } });
    expect(full).toMatchObject({ output: ["first", "second"], stoppedBy: null, warnings: [] });
    expect(paid).toEqual(["first", "write", "second", "write"]);
  });

  test("the time cap aborts a call in flight, and an uncaught stop waits for more", async () => {
    const engine = await engineFor((run) =>
      run.charge({ most: tokens(1) }, ({ signal }) => sleep(60_000, null, { signal })),
    );
    const run = await engine.start({}, { budget: { seconds: 0.05 } });
    expect(run).toMatchObject({ status: "waiting", stoppedBy: "time", question: { kind: "budget" } });
  });

  test("a branch beside one that ends the run commits no fallback", async () => {
    const engine = await engineFor(async (run) => {
      const beside = run.step("beside", async (inner) => {
        await sleep(50);
        return (await unlessStopped(inner.step("next", () => "whole"))) ?? "fallback";
      });
      const costly = run.charge({ most: tokens(50) }, async () => ({ value: null, usage: used(50) }));
      return (await Promise.all([beside, costly]))[0];
    });
    const { id } = await engine.start({}, { budget: { tokens: 10 } });
    expect((await engine.resume(id, { budget: { tokens: 100 } })).output).toBe("whole");
  });

  test("a question lets the steps beside it commit, and messages arrive", async () => {
    let slowRuns = 0;
    const engine = await engineFor(async (run) => {
      const slow = run.step("slow", () => sleep(30).then(() => ++slowRuns));
      const [, answer] = await Promise.all([slow, run.ask("colour", { kind: "test", text: "Which colour?" })]);
      return [answer, (await run.messages("inbox", 0)).map((message) => message.text)];
    });
    const waiting = await engine.start();
    expect(waiting).toMatchObject({ status: "waiting", question: { text: "Which colour?" } });
    await sendMessage(engine.store, waiting.id, "hurry");
    expect((await engine.answer(waiting.id, "green")).output).toEqual(["green", ["hurry"]]);
    expect(slowRuns).toBe(1);
  });

  test("a worker that wakes after a takeover commits nothing", async () => {
    let wake;
    const engine = await engineFor((run) =>
      run.step("work", () => {
        if (wake) return "new owner";
        return new Promise((resolve) => {
          wake = () => resolve("old owner");
        });
      }),
    );
    const id = await engine.create();
    const frozen = engine.work(id);
    await expect.poll(() => wake).toBeDefined();
    const other = createWorker({ ...engine, settings: () => engine.settings });
    expect(await other.work(id)).toEqual({ outcome: "unavailable" });
    await expect
      .poll(() => setColumns(engine, { lease_until: 0 }).then(() => other.work(id)))
      .toEqual({ outcome: "worked" });
    wake();
    expect(await frozen).toMatchObject({ status: "complete", output: "new owner" });
    await other.stop();
  });

  test("cancelling aborts the work in flight", async () => {
    const engine = await engineFor((run) => run.step("wait", () => once(run.signal, "abort"), { kind: "node" }));
    const id = await engine.create();
    const working = engine.work(id);
    await expect.poll(async () => (await engine.get(id)).currentStep).toBe("wait");
    await cancelRun(engine.store, id);
    expect((await working).status).toBe("cancelled");
    expect(await engine.steps(id)).toEqual([]);
  });

  test("a dead end is searched again on resume, without paying for the model again", async () => {
    const calls = { model: 0, search: 0 };
    const engine = await engineFor(async (run) => {
      await run.step("plan", () => ++calls.model, { kind: "model" });
      if ((await run.step("search", () => ++calls.search, { kind: "search" })) < 2) throw new DeadEnd("Nothing found.");
    });
    const run = await engine.start();
    expect(run.errorMessage).toBe("Nothing found.");
    expect((await engine.resume(run.id)).status).toBe("complete");
    expect(calls).toEqual({ model: 1, search: 2 });
  });

  test.each([
    [{ version: 0 }, "failed", /older version/],
    [{ version: 2 }, "pending", /another version/],
    [{ status: "running", crashes: 7 }, "failed", /workers in a row died/],
    [{ input: '"unfit"' }, "pending", /No key/],
  ])("a run stored as %j ends %s and says why", async (columns, status, reason) => {
    const engine = await engineFor(async () => "ran", { refusal: async (input) => input === "unfit" && "No key." });
    const id = await engine.create();
    await setColumns(engine, columns);
    expect(await engine.work(id)).toMatchObject({ status, errorMessage: expect.stringMatching(reason) });
  });

  test("a run of an earlier version goes on once, with its spend, and its last answer meets only its own question", async () => {
    const about = (thing, text) => ({ kind: "approval", text, data: { thing } });
    const workflows = [
      {
        kind: "test",
        version: 1,
        async run(run) {
          await run.step("work", (step) =>
            step.charge({ most: tokens(7) }, async () => ({ value: "old", usage: used(7) })),
          );
          await run.ask("first", about("plan", "Use this plan?"));
        },
      },
    ];
    const engine = await openTestEngine(workflows, { settings: await freshStore() });
    const { id } = await engine.start({ request: "it" });
    workflows[0] = {
      kind: "test",
      version: 3,
      carryOn: async (input, earlier) => ({ ...input, kept: await earlier.result("work") }),
      run: async (run, input) => ({
        input,
        work: await run.step("work", () => "new"),
        other: await run.ask("first", about("bill", "Use this plan?")),
        same: await run.ask("second", about("plan", "Is the plan good?")),
        again: await run.ask("third", about("plan", "Is the plan good?")),
      }),
    };

    expect((await engine.answer(id, "to the old question")).question.key).toBe("first");
    expect((await engine.answer(id, "to the bill")).question.key).toBe("third");
    const run = await engine.answer(id, "to the repeat");
    expect(run.output).toEqual({
      input: { request: "it", kept: "old" },
      work: "new",
      other: "to the bill",
      same: "to the old question",
      again: "to the repeat",
    });
    expect(run).toMatchObject({
      version: 3,
      charged: { tokens: 7 },
      warnings: [{ text: expect.stringContaining("earlier version") }],
    });
    expect((await engine.steps(id)).filter(({ key }) => key === "work")).toHaveLength(2);
  });

  test("attachments keep their bytes, and deleting a run removes all its data", async () => {
    const content = new Uint8Array([0, 255, 10]);
    const engine = await engineFor((run) =>
      run.step("save", (inner) => inner.attach({ name: "a", mediaType: "x/y", content })),
    );
    const { id } = await engine.start();
    expect(await engine.attachment(id, "a")).toEqual({ name: "a", mediaType: "x/y", content });
    await deleteRun(engine.store, id);
    for (const table of ["runs", "steps", "events", "attachments"]) {
      expect(await engine.store.db.selectFrom(table).selectAll().execute()).toEqual([]);
    }
  });

  test("a store from a newer release is refused", async () => {
    const settings = loadSettings({ CONDUCTOR_HOME: tempFolder(), ...(await freshStore()) });
    const store = await openStore(settings);
    await store.db.insertInto("migrations").values({ version: 999 }).execute();
    await store.close();
    await expect(openStore(settings)).rejects.toThrow(/newer Conductor/);
  });
});

test("a full disk fails the run with the cause, and it resumes once there is room", async () => {
  const run = (handle) => handle.step("large", () => "x".repeat(1_000_000)).then((text) => text.length);
  const engine = await openTestEngine([{ kind: "test", version: 1, run }]);
  const limitPages = (count) => sql.raw(`pragma max_page_count = ${count}`).execute(engine.store.db);
  const id = await engine.create();

  await limitPages(100);
  await expect(engine.work(id)).rejects.toThrow(/disk is full/);
  expect(await engine.get(id)).toMatchObject({ status: "failed", errorMessage: expect.stringMatching(/disk is full/) });
  await limitPages(100_000);
  expect((await engine.resume(id)).output).toBe(1_000_000);
});
