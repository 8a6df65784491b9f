import { join } from "node:path";
import { expect, test } from "vitest";
import { paginate } from "../../src/agents/host/pages.ts";
import { hostNotice } from "../../src/engine/usage.ts";
import { FILES, PAGES, TOPIC } from "../research/setup.ts";
import { readAs } from "../support/agents.ts";
import { runCli, startCli } from "../support/cli.ts";
import { tempFolder } from "../support/folders.ts";
import { doTask, openHost } from "../support/host.ts";
import { startModelServer } from "../support/model-server.ts";
import { agentOf, findingOf, passagesIn, planOf, researchScript } from "../support/research-model.ts";
import { startWebServer } from "../support/web-server.ts";

const QUESTIONS = [
  "How do rotors make power?",
  "What does tidal power cost?",
  "Do seals avoid turbines?",
  "Do fish pass?",
];
const script = researchScript({ planner: () => planOf(QUESTIONS) });

async function start(env = {}, request = {}) {
  const host = await openHost({ CONDUCTOR_HOME: tempFolder(), ...env });
  const { id } = await host.service.research({ topic: TOPIC, docs: [tempFolder(FILES)], model: "host", ...request });
  return { ...host, id };
}

const agentsOf = (workers) => workers.map((tasks) => tasks.map(({ agent }) => agent.split("/")[1]).join(" "));

test("a report takes one worker for all its sections, and another for all their checks", async () => {
  const { id, work, workers } = await start({ CONDUCTOR_WRITERS: "team" });
  const { run } = await work(id, script);
  expect(run.final_report).toMatch(/currents turn their rotors \[\d\]/);
  expect(agentsOf(workers)).toEqual([
    "planner",
    ...QUESTIONS.map(() => "researcher"),
    "synthesizer",
    "writer writer writer",
    "verifier verifier verifier",
  ]);
  expect(run.usage).toMatchObject({ model_calls: 0, cost_usd: null, host: { tasks: 12, workers: 8 } });
  expect(hostNotice(run.usage)).toMatch(/not counted.*Reviewers were separate from authors/);
});

test("a batch's worker reads its instructions once, and any other worker gets them whole", async () => {
  const { id, work, list, tasks } = await start({ CONDUCTOR_WRITERS: "team" });
  const { task } = await work(id, script, { until: "research/writer" });
  const instructions = "## Marks";
  async function write({ lease }) {
    const { text } = await tasks.call(lease, "finish", "Currents turn their rotors [P1]. ".repeat(300));
    return /next task now: (\S+)/.exec(text)[1];
  }
  const first = await tasks.open(task.id, "Ada");
  expect(first.brief).toContain(instructions);
  const next = await write(first);

  const { ready, kept } = await list(id);
  expect(ready.map(({ agent }) => agent)).not.toContain("research/writer");
  expect(kept).toEqual([{ id: expect.any(String), agent: "research/writer" }]);
  const { brief } = await tasks.open(next, "Ada");
  expect(brief).not.toContain(instructions);
  expect(brief).toContain("<- YOURS");
  expect(brief).toContain(`open ${kept[0].id} for the whole brief`);
  expect((await tasks.open(kept[0].id, "Ada")).brief).toContain(instructions);
  expect((await tasks.open(next, "Bo")).brief).toContain(instructions);
});

test("a writer is told its length first, and a text far short of it is sent back once", async () => {
  const { id, work, tasks } = await start({}, { words: 400 });
  const { task } = await work(id, script, { until: "research/writer" });
  const { lease, brief } = await tasks.open(task.id);
  expect(brief).toMatch(/^You are to write about 400 words/);
  const text = "Currents turn their rotors [P1].\n\n```\nnot counted\n```";
  expect(await tasks.call(lease, "finish", { text })).toMatchObject({
    failed: true,
    text: expect.stringContaining("it has 4 words, and about 400 were asked for"),
  });
  expect((await tasks.call(lease, "finish", { text })).text).toContain("Accepted");
});

test("in a shell, a brief is text to read, prose goes in as it is, and the run's state is plain", async () => {
  const env = { CONDUCTOR_HOME: tempFolder() };
  const { id, work, service } = await start(env, { depth: "quick", reviewPlan: true });
  const cli = (args, input = "") => runCli(args, env, { input });
  async function open(agent) {
    const { task } = await work(id, researchScript(), { until: agent });
    const { stdout } = await cli(["task", "open", task.id, "--text"]);
    return { task, stdout, lease: /^Lease: (\S+)/.exec(stdout)[1] };
  }
  const planner = await open("research/planner");
  expect(planner.stdout).toMatch(/Its result_schema: \{.*\n\n# Brief\n.*\nAgent: research\/planner\n/s);
  expect(await cli(["task", "finish", planner.lease, "--text"], "A plan.")).toMatchObject({
    code: 1,
    stdout: expect.stringContaining("takes a JSON object"),
  });
  const between = await cli(["task", "list", id, "--wait", "0"]);
  expect(between.json()).toEqual([]);
  expect(between.stderr).toMatch(/^Working.*not over.*Ask again.*\nA worker has/);

  await cli(["task", "finish", planner.lease, JSON.stringify(planOf([TOPIC]).json)]);
  expect(await cli(["task", "list", id])).toMatchObject({
    code: 3,
    stderr: expect.stringMatching(/^Waiting for the user/),
  });
  await service.answer(id, "approve");

  const writer = await open("research/writer");
  expect(writer.stdout).toContain(`task finish ${writer.lease} --text`);
  expect((await cli(["status"])).stdout).toContain(`A worker has ${writer.task.id}`);
  expect((await cli(["task", "finish", writer.lease, "--text"], " \n")).code).toBe(2);
  const { label } = passagesIn(writer.stdout).find(({ text }) => text.includes("rotors"));
  const report = `# The "rotor's" work\n\nCurrents turn their rotors [${label}].\n`;
  expect((await cli(["task", "finish", writer.lease, "--text"], report)).stdout).toContain("Accepted");
  expect((await work(id, researchScript())).run.final_report).toContain(`# The "rotor's" work`);
  expect((await cli(["task", "status", id.slice(0, 6)])).stdout).toMatch(/\nFinished\./);
});

test("the planners of the files and of the web never share a worker, and a named worker cannot cross over", async () => {
  const web = await startWebServer(PAGES);
  const { id, list, tasks } = await start(web.settings, { search: "searxng" });
  await expect.poll(async () => (await list(id)).ready.length).toBe(2);
  const [one, other] = (await list(id)).ready;
  await doTask({ open: (task) => tasks.open(task, "Ada"), call: tasks.call }, one.id, script);
  await expect(tasks.open(other.id, "Ada")).rejects.toThrow("needs a fresh worker");
  expect((await tasks.open(other.id, "Bo")).brief).toContain("Agent: research/planner");
});

test("a host that lies: a passage that it was not shown is refused, and a figure that it made up is not passed", async () => {
  const { id, work, workers } = await start();
  const liar = researchScript({
    researcher: ({ turn }) => (turn === 0 ? findingOf(["P99"]) : undefined),
    writer({ prompt }) {
      const label = (word) => passagesIn(prompt).find(({ text }) => text.includes(word)).label;
      return `Currents turn their rotors [${label("rotors")}]. The power cost 12 pounds in 2022 [${label("178")}].`;
    },
  });
  const { run } = await work(id, liar, { named: false });
  expect(workers[1][0].replies[0]).toMatchObject({ failed: true, text: "You were shown no passage P99." });
  expect(run.claims.filter(({ verdict }) => verdict === "supported")).toMatchObject([
    { text: expect.stringContaining("Currents turn") },
  ]);
  expect(hostNotice(run.usage)).toContain("not known to be separate");
});

test("a worker that dies: its lease ends, its calls stand, and its late calls change nothing", async () => {
  const { id, work, list, tasks, service } = await start({ CONDUCTOR_TASK_LEASE: "3" }, { depth: "quick" });
  const one = researchScript();
  const { task } = await work(id, one, { until: "research/researcher" });
  const { lease } = await tasks.open(task.id);
  await tasks.call(lease, "find", { text: "Seals" });
  expect(await list(id)).toMatchObject({ ready: [], held: [{ id: task.id }] });
  await expect.poll(async () => (await list(id)).ready).toEqual([task]);

  const steps = (await service.steps(id)).length;
  const second = await tasks.open(task.id);
  await expect(tasks.call(lease, "finish", findingOf(["P1"]).json)).rejects.toThrow("lease has ended");
  expect(await service.steps(id)).toHaveLength(steps);
  expect(second.brief).toMatch(/Already done.*It called find with \{"text":"Seals"\}/s);

  expect((await tasks.call(second.lease, "finish", findingOf(["P1"]).json)).text).toContain("Accepted");
  await expect(tasks.call(second.lease, "finish", findingOf(["P2"]).json)).rejects.toThrow("lease has ended");
  expect((await work(id, one)).run.status).toBe("complete");
});

test("with no host the run lets go of its worker and stops its clock, and a later host goes on", async () => {
  const { id, work, service, workers } = await start({ CONDUCTOR_TASK_LEASE: "3" }, { depth: "quick" });
  await work(id, researchScript(), { until: "research/writer" });
  const [since, before] = [Date.now(), (await service.get(id)).spent.seconds];
  await expect.poll(async () => (await service.get(id)).question?.kind).toBe("host");
  expect(service.heldRuns()).toBe(0);
  expect((await service.get(id)).spent.seconds - before).toBeLessThan((Date.now() - since) / 1000 - 1);

  expect((await work(id, researchScript())).run.status).toBe("complete");
  expect(agentsOf(workers)).toEqual(["planner", "researcher", "writer", "verifier"]);
});

test("a model goes on in the middle of a host's task, and repeats none of its work", async () => {
  const model = await startModelServer(researchScript());
  const { id, work, tasks, service } = await start({ CONDUCTOR_MODEL_URL: model.url }, { depth: "quick" });
  const { task } = await work(id, researchScript(), { until: "research/researcher" });
  const { lease } = await tasks.open(task.id);
  await tasks.call(lease, "find", { text: "Seals" });

  await service.resume(id, { model: "compatible:scripted" });
  await expect.poll(async () => (await service.get(id)).status).toBe("complete");
  expect(model.requests.map(agentOf)).toEqual(["researcher", "writer", "verifier"]);
  expect(model.requests[0].toolResults).toHaveLength(1);
  await expect(tasks.call(lease, "find", { text: "Fish" })).rejects.toThrow("no longer on offer");
  await expect(tasks.list(id)).rejects.toThrow("--model host");
});

test("a host that reads the user's objection as approval approves nothing", async () => {
  const { id, work, service } = await start({}, { reviewPlan: true });
  const eager = researchScript({ other: () => readAs("approve") });
  await work(id, eager);
  await service.answer(id, "None of this should be searched for yet");
  const { run } = await work(id, eager);
  expect(run.question).toMatchObject({ kind: "plan", text: expect.stringContaining("Did you mean") });
  await service.answer(id, "approve");
  expect((await work(id, eager)).run.status).toBe("complete");
});

test.each(["tasks", "tool_calls"])("at its cap on %s a run delivers, and a larger cap goes on", async (cap) => {
  const { id, work, service } = await start({}, { budget: { [cap]: 4 } });
  const { run } = await work(id, script);
  expect(run).toMatchObject({ status: "complete", stopped_by: cap, budget: { [cap]: 4, seconds: 7200 } });
  expect(run.usage.host[cap]).toBeLessThanOrEqual(4);
  await service.resume(id, { budget: { [cap]: 100 } });
  expect((await work(id, script)).run).toMatchObject({ status: "complete", stopped_by: null });
});

test("any shell can do the tasks of verify, and a killed worker process loses none that were accepted", async () => {
  const env = { CONDUCTOR_HOME: tempFolder() };
  const folder = tempFolder({
    "fact.md": "The rotor is 18 metres wide.",
    "report.md": "The rotor spans 18 metres ([fact](fact.md)).",
  });
  const cli = (...args) => runCli(args, env);
  async function startWorker() {
    const worker = startCli(["worker"], env);
    await expect.poll(() => worker.output.stderr).toContain("ready");
    return worker;
  }
  const first = await startWorker();
  const id = (await cli("verify", join(folder, "report.md"), "--model", "host", "--detach")).stdout.trim();
  const [task] = (await cli("task", "list", id)).json();
  expect(task).toEqual({ id: expect.stringContaining(id), agent: "research/verifier" });
  const opened = (await cli("task", "open", task.id)).json();
  expect(Object.keys(opened)).toEqual(["lease", "brief", "tools", "result_schema"]);
  expect(await cli("task", "finish", opened.lease, "{")).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/not JSON/),
  });
  expect(await cli("task", "finish", opened.lease, "{}")).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/checks/),
  });

  first.child.kill("SIGKILL");
  await first.finished;
  expect((await cli("task", "finish", opened.lease, "{}")).stderr).toContain("no longer on offer");
  await startWorker();
  const tools = {
    open: async (taskId) => (await cli("task", "open", taskId)).json(),
    async call(lease, tool, input) {
      const { stdout, code } = await runCli(["task", "call", lease, tool, "-"], env, { input: JSON.stringify(input) });
      return { text: stdout, failed: code !== 0, images: [] };
    },
  };
  const [done] = await doTask(tools, (await cli("task", "list", id)).json()[0].id, researchScript());
  expect(done.brief).toContain("It said: {}");
  expect((await cli("task", "list", id)).stderr).toContain("The run is complete");
  expect((await cli("watch", id)).stderr).toMatch(/Ready for your agent.*host: 2 tasks, \d tool calls.*not known/s);
});

test("a host that is lazy cannot finish a brief that it has not read", async () => {
  const topic = `${TOPIC} ${"潮汐发电".repeat(2400)}`;
  const { id, work, tasks } = await start({}, { topic });
  const { task } = await work(id, script, { until: "research/planner" });
  const opened = await tasks.open(task.id);
  expect(Buffer.byteLength(JSON.stringify(opened))).toBeLessThan(25_000);
  const refusal = await tasks.call(opened.lease, "finish", planOf([TOPIC]).json);
  expect(refusal).toMatchObject({ failed: true, text: expect.stringContaining("not read the whole brief") });
  await tasks.call(opened.lease, "more", {});
  expect((await tasks.call(opened.lease, "finish", planOf([TOPIC]).json)).text).toContain("Accepted");
});

test.each(["line\n", '"\\', "😀", "\u0001"])("pages of %j lose nothing, and each fits a client", (unit) => {
  const text = unit.repeat(30_000);
  const images = Array.from({ length: 9 }, () => ({ type: "image", mediaType: "image/png", data: "AA==" }));
  const pages = paginate([{ type: "text", text }, ...images]);
  expect(pages.map((page) => page.text.replace(/\n\[Page .*\]$/, "")).join("")).toBe(text);
  expect(Math.max(...pages.map((page) => Buffer.byteLength(JSON.stringify(page.text))))).toBeLessThan(24_100);
  expect(pages.every((page) => page.text.isWellFormed() && page.images.length <= 4)).toBe(true);
  expect(pages.flatMap((page) => page.images)).toHaveLength(9);
});

test("a worker that sends more calls together than it has turns can still finish", async () => {
  const { id, work, tasks } = await start();
  const { task } = await work(id, script, { until: "research/researcher" });
  const { lease } = await tasks.open(task.id, "Ada");
  const search = (_, number) => tasks.call(lease, "search", { words: `rotors ${number}` });
  const replies = await Promise.all(Array.from({ length: 20 }, search));
  expect(replies.filter(({ text }) => text.startsWith("Not run. This is your last turn."))).toHaveLength(5);
  const { text } = await tasks.call(lease, "finish", { keep: [1], finding: "They turn.", missing: [] });
  expect(text).toMatch(/^Accepted/);
});
