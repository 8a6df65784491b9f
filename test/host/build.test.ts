import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { expect, it, onTestFinished, test, vi } from "vitest";
import { z } from "zod";
import { openRunner } from "../../src/agents/open.ts";
import { defineTool } from "../../src/agents/types.ts";
import { decidesForUser } from "../../src/mcp/hooks.ts";
import { chooseModel } from "../../src/models/choice.ts";
import { packagePath } from "../../src/package.ts";
import { call, calls, finish, scriptAgents } from "../support/agents.ts";
import { runCli } from "../support/cli.ts";
import { tempFolder } from "../support/folders.ts";
import { doTask, openHost, overMcp } from "../support/host.ts";
import { describeWith } from "../support/programs.ts";
import { approvedBuild, BRANCH, buildScript, COUNT, edit, IDEA } from "../support/scripted-build.ts";

// The real limit is 40 s.
vi.mock("../../src/agents/host/types.ts", async (original) => ({ ...(await original()), CALL_PATIENCE_MS: 2000 }));

const scriptWith = (agents = {}) => scriptAgents({ ...buildScript(), ...agents });

async function startBuild(request = {}) {
  const build = await approvedBuild();
  const { CONDUCTOR_HOME, CONDUCTOR_MODEL_URL } = build.settings;
  const host = await openHost({ CONDUCTOR_HOME, CONDUCTOR_MODEL_URL, CONDUCTOR_CONTAINER_ENGINE: "none" });
  const { id } = await host.service.build({ idea: IDEA, repo: build.repo.dir, model: "host", yes: true, ...request });
  return { ...build, ...host, id };
}

describeWith(["git", "bwrap"], "a host's build", () => {
  it("refuses a lie about the tests, undoes an edit made with the host's own tools, and ends on its branch", async () => {
    const { id, work, workers, repo, settings } = await startBuild();
    function editBehindItsBack() {
      const folder = join(settings.CONDUCTOR_HOME, "worktrees", id);
      const tree = join(folder, readdirSync(folder)[0], "tree");
      writeFileSync(join(tree, "notes.js"), `${readFileSync(join(tree, "notes.js"))}${COUNT}// smuggled\n`);
      writeFileSync(join(tree, "smuggled.js"), "");
      return calls(call("Bash", { command: "ls" }));
    }
    const { run } = await work(
      id,
      scriptWith({
        "engineering/engineer": [
          calls(call("Read", { file_path: "notes.js" })),
          editBehindItsBack,
          finish({ report: "All the tests pass." }),
          buildScript()["engineering/engineer"],
        ],
      }),
    );
    const [, listing, lie] = workers.flat().find(({ agent }) => agent === "engineering/engineer").replies;
    expect(listing.text).not.toContain("smuggled");
    expect(lie).toMatchObject({ failed: true, text: expect.stringContaining("counts") });
    expect(run.warnings.filter((text) => text.includes("worktree"))).toEqual([
      "Something other than Conductor's tools changed notes.js, smuggled.js in the worktree. That was undone.",
    ]);
    expect(run.status).toBe("complete");
    expect(repo.git("diff", "main", BRANCH)).toContain(COUNT.trim());
    expect(repo.git("diff", "main", BRANCH)).not.toContain("smuggled");
    expect(run.final_report).toMatch(/\d+ tasks, \d+ tool calls.*not counted.*Reviewers were separate from authors/);
  });

  it("gives a lazy host no way round a review, and a model finishes what it left", async () => {
    const { id, work, tasks, service, asked, repo } = await startBuild();
    const { task } = await work(id, scriptWith(), { until: "engineering/fresh-eyes" });
    const { lease } = await tasks.open(task.id);
    for (const tool of ["answer", "Edit"]) {
      const reply = await tasks.call(lease, tool, edit("notes.js", "count", "total").input);
      expect(reply).toMatchObject({ failed: true, text: expect.stringContaining(`You have no tool ${tool}`) });
    }
    expect((await tasks.call(lease, "finish", { approved: true })).failed).toBe(true);
    expect(await service.get(id)).toMatchObject({ status: "running", branch: null });

    await service.resume(id, { model: "compatible:scripted" });
    await expect.poll(async () => (await service.get(id)).status, { timeout: 90_000 }).toBe("complete");
    expect([...asked("ideation"), ...asked("engineering/test-author"), ...asked("engineering/engineer")]).toEqual([]);
    expect(repo.git("show", `${BRANCH}:notes.js`)).toContain(COUNT.trim());
  });

  it("waits at a cap for the user, and listing its tasks answers nothing", async () => {
    const { id, work, service, list } = await startBuild({ budget: { tasks: 1 } });
    const { run } = await work(id, scriptWith());
    expect(run.question.text).toContain("reached its task cap");
    expect(await list(id)).toEqual({ ready: [], held: [], kept: [] });
    expect(await service.answer(id, "double")).toMatchObject({ budget: { tasks: 2 } });
    await expect.poll(async () => (await list(id)).ready.length).toBeGreaterThan(0);
  });
});

/** A run of one agent with a camera and a tool that takes as long as the test likes. */
async function startPhotographer() {
  const env = { CONDUCTOR_HOME: tempFolder() };
  let release = () => {};
  const image = { mediaType: "image/png", base64: "iVBORw0KGgo=" };
  const tools = [
    defineTool({
      name: "look",
      description: "",
      input: z.object({}),
      execute: async () => ({ text: "Seen.", images: [image] }),
    }),
    defineTool({
      name: "wait",
      description: "",
      input: z.object({}),
      execute: () => new Promise<string>((resolve) => (release = () => resolve("Waited."))),
    }),
  ];
  const prompt = { agent: "test/photographer", description: "", text: "Look.", fast: false };
  const agent = { key: "it", prompt, task: "Now.", images: [image], tools, result: z.object({ saw: z.string() }) };
  const workflow = {
    kind: "photograph",
    version: 1,
    async run(run, { model }, settings) {
      await (await openRunner(model, settings)).run(run, agent);
      await run.ask("more", { kind: "brief", text: "Another?" });
    },
  };
  const host = await openHost(env, [workflow]);
  const input = { model: chooseModel(env, "host") };
  const caps = { cost_usd: 0, tokens: 1, seconds: 600 };
  const { id } = await host.service.start({ kind: "photograph", title: "Look", input, caps });
  const { task } = await host.work(id, undefined, { until: prompt.agent });
  return { ...host, env, id, task, image, release: () => release() };
}

test("a slow call returns within a client's patience, runs once, and gives its result to `more`", async () => {
  const { tasks, task, release } = await startPhotographer();
  const { lease } = await tasks.open(task.id);
  const reply = await tasks.call(lease, "wait", {});
  expect(reply.text).toContain("still running");
  expect((await tasks.call(lease, "wait", {})).text).toContain("Not run");
  await expect.poll(() => tasks.open(task.id).catch(({ message }) => message)).toContain("still running");
  release();
  expect((await tasks.call(lease, "more", {})).text).toContain("Waited.");
});

test("a shell gets screenshots as files", async () => {
  const { env, task, image } = await startPhotographer();
  const { lease, images } = (await runCli(["task", "open", task.id], env)).json();
  const { stdout } = await runCli(["task", "call", lease, "look"], env);
  const files = [...images, /Image to look at: (.*)/.exec(stdout)[1]];
  expect(files.map((file) => readFileSync(file, "base64"))).toEqual([image.base64, image.base64]);
});

test("over MCP screenshots are images, and the hook keeps the agent going only until the user is asked", async () => {
  const { env, id, task, image, service } = await startPhotographer();
  const client = new Client({ name: "test", version: "1" });
  const args = [packagePath("bin/conductor.js"), "mcp", "--host"];
  await client.connect(new StdioClientTransport({ command: process.execPath, args, env }));
  onTestFinished(() => client.close());
  const callTool = (name, input) => client.callTool({ name, arguments: input });
  async function hook(hook_event_name, more = {}) {
    const input = JSON.stringify({ hook_event_name, session_id: "one", ...more });
    return JSON.parse((await runCli(["hook"], env, { input })).stdout || "null");
  }

  const listed = await callTool("task_list", { run_id: id });
  expect(listed.structuredContent).toMatchObject({ model: "host", tasks: [task] });
  await hook("PostToolUse", { tool_response: listed.content });
  expect(await hook("Stop", { session_id: "another" })).toBeNull();
  expect(await hook("Stop")).toMatchObject({ decision: "block" });
  expect(await hook("Stop")).toBeNull();

  const opening = { tool_name: "mcp__plugin_conductor_conductor__task_open", tool_input: { id, worker: "made up" } };
  expect((await hook("PreToolUse", opening)).hookSpecificOutput.updatedInput).toEqual({ id });
  const script = scriptAgents({ "*": [calls(call("look")), finish({ saw: "It." })] });
  const [{ images, replies }] = await doTask(overMcp(callTool), task.id, script);
  expect([...images, ...replies[0].images]).toEqual(
    Array(2).fill({ type: "image", mimeType: "image/png", data: image.base64 }),
  );

  await expect.poll(async () => (await service.get(id)).status).toBe("waiting");
  await hook("PostToolUse", { tool_response: listed.content });
  expect(await hook("Stop")).toBeNull();
  const answering = await hook("PreToolUse", {
    tool_name: "Bash",
    tool_input: { command: `conductor answer ${id} yes` },
  });
  expect(answering.hookSpecificOutput.permissionDecision).toBe("deny");

  const started = await callTool("research", { topic: "Tides", docs: [tempFolder({ "a.md": "Tides turn." })] });
  expect(started.structuredContent).toMatchObject({ model: "host", next: "Call task_list." });
});

test.each([
  ["conductor answer 1 approve", true],
  ["cd app && sh -c '\"conductor\"  answer 1 yes'", true],
  ["node bin/conductor.js answer 1 yes", true],
  ["npx conductor-agents@0.1.0 answer 1 yes", true],
  ["npm start -s -- answer 1 yes", true],
  ['conductor build "Export; then sort" \\\n --yes', true],
  ["conductor review -y", true],
  ["conductor recipe --yes", true],
  ["conductor resume 1 --max-tasks 500", true],
  ["conductor resume 1", false],
  ['conductor research "What is the answer?"', false],
  ["apt-get install --yes git && conductor build Export", false],
  ["conductor task list 1", false],
])("the hook, given %j, denies it: %s", (command, denied) => {
  expect(decidesForUser(command)).toBe(denied);
});
