import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { openStore } from "../../src/engine/store/store.ts";
import { loadSettings } from "../../src/settings.ts";
import { runCli } from "../support/cli.ts";
import { tempFolder } from "../support/folders.ts";
import { startModelServer } from "../support/model-server.ts";
import { agentOf, researchScript } from "../support/research-model.ts";
import { setUp, TOPIC } from "./setup.ts";

/** Starts research in a terminal, and returns once its writer is waiting for the model. */
async function startAndHold({ gate, start, research }) {
  gate.held = true;
  const terminal = start(...research);
  await expect.poll(() => gate.reached).toBeGreaterThan(0);
  return { ...terminal, id: /Run (\w+)/.exec(terminal.output.stderr)[1] };
}

test("with no model, a cited report goes to stdout, and the run can be listed, saved and deleted", async () => {
  const { cli, research, env } = await setUp();
  const { code, stdout } = await cli(...research, "--model", "none");
  expect(code).toBe(0);
  expect(stdout).toMatch(/currents turn their rotors.*\[1\]/);
  const [run] = (await cli("runs", "--json")).json();
  expect(run).toMatchObject({ topic: TOPIC, status: "complete", model: null, usage: { model_calls: 0 } });

  const file = join(tempFolder(), "report.md");
  await cli("show", run.id, "-o", file);
  expect(readFileSync(file, "utf8").trim()).toBe(stdout.trim());
  expect(statSync(join(env.CONDUCTOR_HOME, "conductor.db")).mode & 0o077).toBe(0);
  await cli("delete", run.id);
  expect(await cli("show", run.id)).toMatchObject({ code: 2, stderr: expect.stringContaining("no run") });
});

test.each([
  ["SIGINT", "cancelled"],
  ["SIGKILL", "running"],
])("after %s the run is %s, and resume finishes it without planning again", async (signal, status) => {
  const setup = await setUp();
  const { child, finished, id } = await startAndHold(setup);
  child.kill(signal);
  const { stderr } = await finished;
  if (signal === "SIGINT") expect(stderr).toContain(`conductor resume ${id}`);
  expect((await setup.cli("show", id, "--json")).json().status).toBe(status);

  setup.gate.held = false;
  expect((await setup.cli("resume", id, "--json")).json()).toMatchObject({ status: "complete" });
  expect(setup.model.requests.filter((request) => agentOf(request) === "planner")).toHaveLength(1);
});

test("cancel stops a run in another process", async () => {
  const setup = await setUp();
  const { finished, id } = await startAndHold(setup);
  expect((await setup.cli("cancel", id)).code).toBe(0);
  expect(await finished).toMatchObject({ code: 1, stderr: expect.stringContaining("is cancelled") });
});

test("a run that failed on a bad key resumes with another model, and the key is kept nowhere", async () => {
  const key = "sk-very-secret-key-123456";
  const { research, env } = await setUp(() => ({ status: 401, error: `Incorrect API key provided: ${key}` }));
  const failed = await runCli([...research, "--json"], { ...env, CONDUCTOR_MODEL_KEY: key });
  expect(failed.code).toBe(1);
  expect(failed.stdout + failed.stderr + readFileSync(join(env.CONDUCTOR_HOME, "conductor.db"))).not.toContain(key);

  const other = await startModelServer(researchScript());
  const resumed = await runCli(["resume", failed.json().id, "--model", "compatible:other", "--json"], {
    ...env,
    ...other.env,
  });
  expect(resumed.json()).toMatchObject({ status: "complete", model: "compatible:other", error_message: null });
});

test("a cap still gives a report, and a larger one on resume completes it", async () => {
  const { cli, research } = await setUp();
  const short = await cli(...research, "--max-tokens", "100", "--json");
  expect(short.json()).toMatchObject({
    status: "complete",
    stopped_by: "tokens",
    final_report: expect.stringContaining("[1]"),
  });
  const full = (await cli("resume", short.json().id, "--max-tokens", "150k", "--json")).json();
  expect(full).toMatchObject({ stopped_by: null, final_report: expect.stringContaining("A scripted report") });
});

test("a question exits 3, and a detached answer is finished by a worker that starts by itself", async () => {
  const { cli, research, env } = await setUp();
  const waiting = await cli(...research, "--review-plan", "--json");
  expect(waiting.code).toBe(3);
  const { id } = waiting.json();
  expect((await cli("answer", id, "1; Do seals avoid turbines?", "--detach")).stdout.trim()).toBe(id);
  expect((await cli("watch", id, "--json")).json()).toMatchObject({
    status: "complete",
    research_plan: [TOPIC, "Do seals avoid turbines?"],
  });
  const store = await openStore(loadSettings(env));
  const worker = await store.db.selectFrom("workers").select("id").executeTakeFirstOrThrow();
  process.kill(Number(worker.id.split("/")[1]));
  await store.close();
});

test("local text does not go to a guessed model without consent", async () => {
  const { research, model } = await setUp();
  const env = {
    CONDUCTOR_HOME: tempFolder(),
    OPENAI_API_KEY: "sk-for-another-program",
    CONDUCTOR_MODEL_URL: model.url,
  };
  expect(await runCli(research, env)).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/may train.*CONDUCTOR_MODEL=/),
  });
  expect(model.requests).toEqual([]);
});

test("bad input exits 2, names its cause and stores no run", async () => {
  const { cli, docs, research } = await setUp();
  const cases = [
    [["research", " ", "--docs", docs], /topic is empty/],
    [["research", "x".repeat(20_000), "--docs", docs], /longer than/],
    [["research", TOPIC, "--docs", join(docs, "missing")], /no such file or folder/],
    [[...research, "--max-cost", "lots"], /amount such as/],
    [[...research, "--model", "gpt"], /Unknown model/],
    [[...research, "-o", join(docs, "missing", "report.md")], /folder does not exist/],
    [["resume", "nothing"], /no run "nothing"/],
  ];
  for (const [args, cause] of cases) {
    expect(await cli(...args)).toMatchObject({ code: 2, stderr: expect.stringMatching(cause) });
  }
  expect((await cli("runs", "--json")).json()).toEqual([]);
});
