// What other processes on the machine, and being suspended, can do to a run.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import Database from "libsql";
import { expect, test } from "vitest";
import { NO_USAGE } from "../../src/engine/usage.ts";
import { packagePath } from "../../src/package.ts";
import { openTestEngine } from "../support/engine.ts";
import { tempFolder } from "../support/folders.ts";
import { describeWith } from "../support/programs.ts";
import { startServe } from "../support/serve.ts";

const engineFor = (run) => openTestEngine([{ kind: "test", version: 1, run }]);
const connectTo = (home) => new Database(join(home, "conductor.db"));
const paidCall = (run, work) =>
  run.charge({ most: { tokens: 1, cost_usd: 0 } }, async ({ signal }) => ({
    value: await work(signal),
    usage: NO_USAGE,
  }));

test("while another process holds the lock, a server reads, says that it is not ready, and writes afterwards", async () => {
  const CONDUCTOR_HOME = tempFolder();
  const { call } = await startServe(["--docs", tempFolder({ "a.md": "Tides turn." })], { CONDUCTOR_HOME });
  const other = connectTo(CONDUCTOR_HOME);
  other.exec("pragma busy_timeout = 20000; begin immediate");
  const starting = call("POST", "/runs", { topic: "Tides" });
  expect((await call("GET", "/ready")).status).toBe(503);
  expect((await call("GET", "/runs")).body).toEqual([]);
  other.exec("commit");
  expect((await starting).status).toBe(202);
});

test("waiting for the lock does not use up a run's time", async () => {
  const engine = await engineFor(async (run) => {
    const other = connectTo(engine.settings.CONDUCTOR_HOME);
    other.exec("begin immediate");
    setTimeout(() => other.exec("commit"), 3_000);
    await run.step("held up", () => 1);
    return paidCall(run, () => "done");
  });
  expect(await engine.start({}, { budget: { seconds: 2.5 } })).toMatchObject({ output: "done", stoppedBy: null });
});

test("time spent suspended does not count against the cap, nor end a call in flight", async () => {
  const standStill = () => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 2_500);
  const engine = await engineFor(async (run) => {
    await paidCall(run, (signal) => standStill() && sleep(20, null, { signal }));
    return paidCall(run, () => "done");
  });
  expect(await engine.start({}, { budget: { seconds: 2 } })).toMatchObject({ output: "done", stoppedBy: null });
});

describeWith(["ps"], "Ctrl-Z", () => {
  test("never stops a process that holds the lock", async () => {
    const CONDUCTOR_HOME = tempFolder();
    const { call, child } = await startServe(["--no-worker"], { CONDUCTOR_HOME });
    const uploads = Array.from({ length: 150 }, (_, number) => ({ name: `${number}.txt`, content: btoa("Tides.") }));
    let isBusy = true;
    const writers = [1, 2, 3].map(async () => {
      while (isBusy) await call("POST", "/runs", { topic: "Tides", uploads });
    });
    const other = connectTo(CONDUCTOR_HOME);
    for (let round = 0; round < 25; round++) {
      await sleep(20);
      child.kill("SIGTSTP");
      await expect.poll(() => String(execFileSync("ps", ["-o", "stat=", "-p", String(child.pid)]))).toMatch(/^T/);
      expect(() => other.exec("begin immediate; commit")).not.toThrow();
      child.kill("SIGCONT");
    }
    isBusy = false;
    await Promise.all(writers);
  });
});

describeWith(["bwrap"], "a container with this machine's name", () => {
  test("does not end the lease of a worker that it cannot see", async () => {
    const engine = await engineFor(async (run) => {
      const container = ["--dev-bind", "/", "/", "--unshare-pid", "--proc", "/proc", "--die-with-parent"];
      const command = [process.execPath, packagePath("bin/conductor.js"), "worker"];
      const env = { PATH: process.env.PATH, CONDUCTOR_HOME: engine.settings.CONDUCTOR_HOME };
      const worker = spawn("bwrap", [...container, ...command], { env });
      // It has looked for dead workers by the time that it says it is ready.
      await once(worker.stderr, "data");
      worker.kill("SIGKILL");
      return connectTo(env.CONDUCTOR_HOME).prepare("select lease_until > 0 from runs where id = ?").pluck().all(run.id);
    });
    expect((await engine.start()).output).toEqual([1]);
  });
});
