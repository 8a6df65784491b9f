import { expect, onTestFinished, test } from "vitest";
import { query } from "../support/postgres.ts";
import { startServe } from "../support/serve.ts";
import { startSilencer } from "../support/silencer.ts";
import { describeCluster, openNode, statusOf, testRun } from "./modes.ts";

async function behindSilencer(env, setting) {
  const relay = await startSilencer(env[setting]);
  onTestFinished(relay.close);
  return { silence: relay.silence, env: { ...env, [setting]: relay.url } };
}

describeCluster("connections that go silent", (freshCluster) => {
  test("are given up, the process says that it is not ready, and its run finishes", async () => {
    const direct = (await freshCluster()).env;
    const { env, silence } = await behindSilencer(direct, "CONDUCTOR_DATABASE_URL");
    const calls = [];
    const worker = await openNode(env, async (run) => {
      await run.step("first", () => calls.push("first"));
      await run.step("second", () => calls.push("second") === 2 && silence());
    });
    await worker.startWorker({ concurrency: 1, onError() {} });
    const api = await openNode(direct, async () => {});
    const { id } = await api.start(testRun());

    await expect.poll(worker.obstacles).toEqual(["Cannot reach the database."]);
    await expect.poll(statusOf(api, id), { timeout: 60_000 }).toBe("complete");
    expect(calls).toEqual(["first", "second", "second"]);
  });

  test("do not count as deaths of the run's workers", async () => {
    const direct = (await freshCluster()).env;
    const { env, silence } = await behindSilencer(direct, "CONDUCTOR_DATABASE_URL");
    let tries = 0;
    const worker = await openNode(env, (run) =>
      run.step("only", async () => {
        if (++tries > 1) return;
        await query(direct.CONDUCTOR_DATABASE_URL, "update runs set crashes = 7");
        silence();
      }),
    );
    await worker.startWorker({ concurrency: 1, onError() {} });
    const api = await openNode(direct, async () => {});
    const { id } = await api.start(testRun());
    await expect.poll(statusOf(api, id), { timeout: 60_000 }).toMatch(/complete|failed/);
    expect(await api.get(id)).toMatchObject({ status: "complete", error_message: null });
  });

  test("do not keep SIGTERM from ending a server", async () => {
    const { env, silence } = await behindSilencer((await freshCluster()).env, "CONDUCTOR_DATABASE_URL");
    const server = await startServe([], env);
    silence({ newOnesToo: true });
    expect((await server.call("GET", "/ready")).status).toBe(503);
    server.child.kill("SIGTERM");
    await expect.poll(() => server.child.exitCode).toBe(0);
  });

  test("are replaced for Redis too", async () => {
    const { env, silence } = await behindSilencer((await freshCluster()).env, "CONDUCTOR_REDIS_URL");
    const api = await openNode(env, async () => {});
    silence();
    expect(await api.obstacles()).toEqual(["Cannot reach Redis."]);
    await expect.poll(api.obstacles).toEqual([]);
  });
});
