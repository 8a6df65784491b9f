import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished, test } from "vitest";
import { openStore } from "../../src/engine/store/store.ts";
import { loadSettings } from "../../src/settings.ts";
import { describeInBothModes, openNode, statusOf, testRun } from "./modes.ts";

describeInBothModes("workers", (freshEnv) => {
  test("several workers do each run once, and none holds more than its share", async () => {
    const env = await freshEnv();
    const done = [];
    let most = 0;
    for (const _ of [1, 2]) {
      const node = await openNode(env, (run) =>
        run.step("work", async () => {
          most = Math.max(most, node.heldRuns());
          await sleep(10);
          done.push(run.id);
        }),
      );
      await node.startWorker({ concurrency: 3 });
    }
    const api = await openNode(env, async () => {});
    const runs = await Promise.all(Array.from({ length: 30 }, () => api.start(testRun())));
    await expect.poll(async () => (await api.load()).runs.complete).toBe(30);
    expect(done.sort()).toEqual(runs.map((run) => run.id).sort());
    expect(most).toBeLessThanOrEqual(3);
    expect(await api.countWorkers()).toBe(2);
  });

  test("a refused run goes to a worker that can honour it, and a stopping worker hands it on", async () => {
    const env = await freshEnv();
    const calls = [];
    const workAs = (name) => async (run) => {
      await run.step("first", () => calls.push(`${name} first`));
      await run.step("second", async () => calls.push(`${name} second`) === 2 && once(run.signal, "abort"));
    };
    const unfit = await openNode(env, workAs("unfit"), { refusal: async () => "It lacks the repository." });
    await unfit.startWorker({ concurrency: 1 });
    const { id } = await unfit.start(testRun(), { elsewhere: true });
    await expect.poll(async () => (await unfit.get(id)).error_message).toContain("It lacks the repository.");

    const leaving = await openNode(env, workAs("leaving"));
    await leaving.startWorker({ concurrency: 1 });
    await expect.poll(() => calls.length).toBe(2);
    await (await openNode(env, workAs("staying"))).startWorker({ concurrency: 1 });
    await leaving.close();
    await expect.poll(statusOf(unfit, id)).toBe("complete");
    expect(calls).toEqual(["leaving first", "leaving second", "staying second"]);
    for await (const event of unfit.watch(id)) expect(event.data.takeover).not.toBe(true);
  });

  test("runs that saw several workers die are tried one at a time, until they commit a step", async () => {
    const env = await freshEnv();
    const gates = [];
    const node = await openNode(env, async (run) => {
      await run.step("first", () => new Promise((open) => gates.push(open)));
      await once(run.signal, "abort");
    });
    const runs = [await node.start(testRun()), await node.start(testRun())];
    const store = await openStore(loadSettings(env));
    onTestFinished(store.close);
    await store.db.updateTable("runs").set({ status: "running", crashes: 3 }).execute();
    void node.work(runs[0].id);
    await expect.poll(() => gates.length).toBe(1);
    expect(await node.work(runs[1].id)).toEqual({ outcome: "postponed" });
    gates[0]();
    await node.startWorker({ concurrency: 2 });
    await expect.poll(node.heldRuns).toBe(2);
    await expect.poll(() => gates.length).toBe(2);
    gates[1]();
  });
});
