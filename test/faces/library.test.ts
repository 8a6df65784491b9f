import { execFile } from "node:child_process";
import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, onTestFinished, test } from "vitest";
import { openConductor, RunError, registerModel, registerSearch, UsageError } from "../../src/index.ts";
import { packagePath } from "../../src/package.ts";
import { setUp, TOPIC } from "../cli/setup.ts";
import { tempFolder } from "../support/folders.ts";
import { startModelServer } from "../support/model-server.ts";
import { startWiki } from "./wiki.ts";

/** Each program must end by itself, so a timer or handle left open fails its test. */
const node = (args, env) => promisify(execFile)(process.execPath, args, { cwd: packagePath(""), env });
const example = (name, env, ...args) => node([`examples/library/${name}.js`, ...args], env);

async function open(workflows = [], settings = {}) {
  const own = { CONDUCTOR_HOME: tempFolder(), CONDUCTOR_MODEL: "none", CONDUCTOR_DATABASE_URL: undefined, ...settings };
  const conductor = await openConductor({ workflows, settings: own });
  onTestFinished(() => conductor.close());
  return conductor;
}

test("importing the package starts nothing", async () => {
  const home = join(tempFolder(), "home");
  const program =
    'await import("conductor-agents"); console.log(process.eventNames().filter((it) => /^SIG/.test(String(it))))';
  const output = await node(["--input-type=module", "-e", program], { CONDUCTOR_HOME: home });
  expect(output).toEqual({ stdout: "[]\n", stderr: "" });
  expect(existsSync(home)).toBe(false);
});

test("the research example follows events, answers and prints the report", async () => {
  const { docs, env } = await setUp();
  const { stdout, stderr } = await example("research", env, TOPIC, docs);
  expect(stderr).toContain("Plan:");
  expect(stdout).toMatch(/currents turn their rotors \[\d\]/);
});

test("the example with its own model and search cites the wiki's page, at the model's price", async () => {
  const [{ model }, wiki] = await Promise.all([setUp(), startWiki()]);
  const env = { CONDUCTOR_HOME: tempFolder(), MODEL_URL: model.url, WIKI_URL: wiki.url };
  const { stdout, stderr } = await example("own-parts", env, TOPIC);
  expect(stdout).toContain(`(${wiki.url}/rotors)`);
  expect(model.requests[0].model).toBe("my-model");
  expect(stderr).toMatch(/It cost \$0\.0*[1-9]/);
});

test("the workflow example goes on in another process, and repeats no step", async () => {
  const model = await startModelServer(["First draft.", "Second draft."]);
  const env = { CONDUCTOR_HOME: tempFolder(), ...model.env };
  const file = join(tempFolder({ "changes.txt": "Faster search" }), "changes.txt");
  const [, id] = /Run (\w+) asks:\nFirst draft/.exec((await example("own-workflow", env, "start", file)).stdout);
  writeFileSync(file, "Changed since");
  await example("own-workflow", env, "answer", id, "Shorter");
  expect((await example("own-workflow", env, "answer", id, "approve")).stdout).toBe("Second draft.\n");
  expect(model.requests).toHaveLength(2);
  expect(model.requests[1].prompt).toMatch(/Faster search.*Shorter/s);
});

test("a workflow waits at its budget, and goes on when the answerer doubles it", async () => {
  const usage = { model_calls: 0, input_tokens: 0, output_tokens: 0, cost_usd: 1 };
  let paid = 0;
  const buy = (step) => step.charge({ most: { tokens: 0, cost_usd: 1 } }, async () => ({ value: ++paid, usage }));
  const shopping = {
    kind: "shopping",
    version: 1,
    run: async (run) => [await run.step("first", buy), await run.step("second", buy)],
  };
  const run = await (await open([shopping])).start(shopping, null, { budget: { cost_usd: 1.5 } });
  await expect(run.result()).rejects.toMatchObject({ run: { status: "waiting", question: { kind: "budget" } } });
  expect(await run.result(() => "double")).toMatchObject({ output: [1, 2], usage: { cost_usd: 2 } });
});

test("a failed run throws its reason and can be resumed, and closing ends whoever watches", async () => {
  let attempts = 0;
  const flaky = {
    kind: "flaky",
    version: 1,
    async run(run) {
      if (++attempts === 1) throw new Error("No luck.");
      return run.ask("go", { kind: "go", text: "Go on?" });
    },
  };
  const conductor = await open([flaky]);
  const run = await conductor.start(flaky, null);
  const failure = await run.result().catch((error) => error);
  expect(failure).toBeInstanceOf(RunError);
  expect(failure.message).toContain("No luck.");
  await expect(run.resume({ model: "none" })).rejects.toThrow("does not store its model");
  await run.resume();
  expect((await run.settled()).status).toBe("waiting");
  const watching = expect(run.events(1000).next()).rejects.toThrow("closed");
  await conductor.close();
  await watching;
});

test("a search provider that throws is named as the cause", async () => {
  const search = registerSearch({ name: "broken", search: () => Promise.reject(new Error("the index is down")) });
  const run = await (await open()).research({ topic: TOPIC, search });
  await expect(run.result()).rejects.toThrow(/broken could not be searched: the index is down/);
});

test("bad arguments throw a UsageError that names the cause", async () => {
  const conductor = await open();
  const workflow = { kind: "research", version: 1, run: async () => {} };
  const cases = [
    [() => conductor.research({ topic: " " }), "The topic is empty"],
    [() => conductor.research({ topic: TOPIC, search: "custom:absent" }), "not registered"],
    [() => conductor.research({ topic: TOPIC, doc: ["notes"], search: "custom:absent" }), 'no field "doc"'],
    [() => conductor.open("nothing"), "There is no run"],
    [() => conductor.start(workflow, null), "in workflows"],
    [() => open([workflow]), "already a workflow"],
    [async () => registerModel("openai/gpt"), "AI SDK 6"],
    [async () => registerSearch({ name: "A, B", search() {} }), "lower case"],
  ];
  for (const [action, cause] of cases) {
    const error = await action().catch((thrown) => thrown);
    expect(error).toBeInstanceOf(UsageError);
    expect(error.message).toContain(cause);
  }
});
