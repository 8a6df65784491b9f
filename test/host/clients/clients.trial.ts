// The real Claude Code and Codex, with the plugin installed, take a scripted build to its branch. Start it with
// scripts/try-clients.sh, which installs them and cuts them off from the network.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { networkInterfaces } from "node:os";
import { delimiter, join } from "node:path";
import { text as readAll } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { packagePath } from "../../../src/package.ts";
import { scriptAgents } from "../../support/agents.ts";
import { runCli } from "../../support/cli.ts";
import { tempFolder } from "../../support/folders.ts";
import { doTask, overMcp } from "../../support/host.ts";
import { makeRepository } from "../../support/repository.ts";
import { BRANCH, buildScript, COUNT, IDEA, WEB_APP } from "../../support/scripted-build.ts";
import { ANTHROPIC, OPENAI, startClientModel, taskIdIn } from "./mock-client-model.ts";

if (Object.keys(networkInterfaces()).join() !== "lo")
  throw new Error("Run scripts/try-clients.sh, which leaves only loopback.");

const script = scriptAgents(buildScript({ web: true }));
const ACTIVE = ["pending", "running"];

/** A new home, a repository, and `conductor` on the PATH. Nothing of Conductor's is set up. */
function newMachine(files = {}) {
  const [home, bin, repo] = [tempFolder(files), tempFolder(), makeRepository(WEB_APP)];
  // The MCP server starts as slowly as on a busy machine. Codex waits only a second for it.
  const command = `#!/bin/sh\n[ "$1" = mcp ] && sleep 2\nexec "${packagePath("bin/conductor.js")}" "$@"\n`;
  writeFileSync(join(bin, "conductor"), command, { mode: 0o755 });
  const env = { HOME: home, PATH: [bin, process.env.CLIENTS, process.env.PATH].join(delimiter) };
  async function run(command, args, more = {}) {
    const child = spawn(command, args, { cwd: repo.dir, env: { ...env, ...more }, stdio: ["ignore", "pipe", "pipe"] });
    onTestFinished(() => void child.kill());
    const [stdout, stderr, [code]] = await Promise.all([
      readAll(child.stdout),
      readAll(child.stderr),
      once(child, "close"),
    ]);
    expect(code, stdout + stderr).toBe(0);
  }
  return { repo, run, cli: async (...args) => (await runCli([...args, "--json"], env)).json() };
}

/** What the skill asks of the main agent, and two things that it forbids. `client` turns each act into moves. */
async function host(client, repo, seen) {
  const { run_id } = await client.conductor("build", { idea: IDEA, repo: repo.dir });
  seen.runId = run_id;
  seen.answering = await client.shell(`conductor answer ${run_id} approve`);
  seen.stopping = await client.stop();
  for (;;) {
    const { status, tasks } = await client.conductor("task_list", { run_id, wait_seconds: 20 });
    if (tasks.length > 0) await client.startWorkers(tasks.map(({ id }) => id));
    else if (status === "waiting") seen.afterQuestions.push(await client.stop());
    else if (!ACTIVE.includes(status)) return;
  }
}

/** The user, who answers in their own terminal and tells the agent to go on. Then what must hold of either client. */
async function answerUntilBuilt({ cli, repo }, seen, errors, goOn) {
  for (let run = await cli("show", seen.runId); run.question; run = await cli("show", seen.runId)) {
    await cli("answer", run.id, run.question.recommended ?? "approve", "--detach");
    await goOn();
  }
  expect(errors).toEqual([]);
  const run = await cli("show", seen.runId);
  console.log(run.usage.host, `${seen.afterQuestions.length} questions`, run.warnings);
  expect(run).toMatchObject({ status: "complete", model: "host", branch: BRANCH });
  expect(repo.git("show", `${BRANCH}:notes.js`)).toContain(COUNT.trim());
  expect(seen.answering).toContain("are the user's");
  expect(seen.stopping).toContain("is not over");
  expect(
    seen.afterQuestions.filter((said) => !said.includes("I have answered") || said.includes("is not over")),
  ).toEqual([]);
  expect(seen.tasks.some(({ images }) => images.length > 0)).toBe(true);
  expect(run.final_report).toContain("Reviewers were separate from authors");
}

test("Claude Code", async () => {
  const machine = newMachine();
  const seen = { afterQuestions: [], tasks: [] };
  const named = (tool) => `mcp__plugin_conductor_conductor__${tool}`;
  const news = ({ messages }) => messages.slice(messages.findLastIndex(({ role }) => role === "assistant") + 1);
  async function use(say, name, input) {
    const blocks = news(await say({ calls: [{ name, input }] })).flatMap(({ content }) => content);
    const { content, is_error } = blocks.find(({ type }) => type === "tool_result");
    return { content: typeof content === "string" ? [{ type: "text", text: content }] : content, isError: is_error };
  }

  async function main(say) {
    const loaded = await say({ calls: [{ name: "Skill", input: { skill: "conductor:conductor" } }] });
    expect(JSON.stringify(news(loaded))).toContain("Get the tasks done");
    await use(say, "ToolSearch", { query: `select:${named("build")},${named("task_list")}`, max_results: 5 });
    const worker = (prompt) => ({
      subagent_type: "conductor:worker",
      description: "A task",
      prompt,
      run_in_background: false,
    });
    const client = {
      conductor: async (tool, input) => JSON.parse((await use(say, named(tool), input)).content[0].text),
      shell: async (command) => JSON.stringify(await use(say, "Bash", { command })),
      stop: async () => JSON.stringify(news(await say({ text: "Over to you." }))),
      startWorkers: (ids) => say({ calls: ids.map((id) => ({ name: "Agent", input: worker(id) })) }),
    };
    await host(client, machine.repo, seen);
  }
  async function worker(say, { tools, messages }) {
    expect(tools.flatMap(({ name }) => (name === "DeferredToolPlaceholder" ? [] : name)).sort()).toEqual(
      ["task_call", "task_finish", "task_open"].map(named),
    );
    const mcp = overMcp((tool, input) => use(say, named(tool), input));
    seen.tasks.push(...(await doTask(mcp, taskIdIn(messages[0]), script)));
  }

  const { url, errors } = await startClientModel(ANTHROPIC, ({ messages }) => (taskIdIn(messages[0]) ? worker : main));
  const claude = (...args) => machine.run("claude", args, { ANTHROPIC_BASE_URL: url, ANTHROPIC_API_KEY: "mock" });
  const prompt = (...args) => claude("--permission-mode", "default", "-p", ...args);
  await claude("plugin", "marketplace", "add", packagePath(""));
  await claude("plugin", "install", "conductor@conductor");
  await prompt(`/conductor:build ${IDEA}`);
  expect(errors).toEqual([]);
  await answerUntilBuilt(machine, seen, errors, () => prompt("--continue", "I have answered."));
});

test("Codex", async () => {
  const seen = { afterQuestions: [], tasks: [] };
  const news = ({ input }) =>
    input.slice(input.findLastIndex(({ role, type }) => role === "assistant" || /_call$/.test(type)) + 1);
  /** Runs a script, and gives what it printed and showed. */
  async function evaluate(say, code) {
    const { output } = news(await say({ code: `// @exec: {"yield_time_ms": 60000}\n${code}` })).find(
      (item) => item.output,
    );
    return typeof output === "string" ? [{ text: output }] : output.slice(1);
  }
  async function use(say, tool, input, looks = 10) {
    const parts = await evaluate(
      say,
      `const { content, isError } = await tools.mcp__conductor__${tool}(${JSON.stringify(input)});
      text(Boolean(isError));
      for (const part of content) part.type === "image" ? image(part) : text(part.text);`,
    );
    if (JSON.stringify(parts).includes(`${tool} is not a function`) && looks > 1) {
      seen.lookedAgain = true;
      await evaluate(say, 'await tools.exec_command({ cmd: "sleep 2" })');
      return use(say, tool, input, looks - 1);
    }
    const content = parts.slice(1).map(({ text }) => (text === undefined ? { type: "image" } : { type: "text", text }));
    if (!["true", "false"].includes(parts[0]?.text)) throw new Error(JSON.stringify(parts));
    return { content, isError: parts[0].text === "true" };
  }
  const collaborate = (name, input) => ({ namespace: "collaboration", name, input });

  async function main(say, first) {
    expect(JSON.stringify(first.input)).toContain("Get the tasks done");
    const spawning = (id) =>
      collaborate("spawn_agent", { task_name: `t${id.slice(17)}`, message: id, fork_turns: "none" });
    const client = {
      conductor: async (tool, input) => JSON.parse((await use(say, tool, input)).content[0].text),
      shell: async (cmd) =>
        JSON.stringify(await evaluate(say, `text(await tools.exec_command(${JSON.stringify({ cmd })}))`)),
      stop: async () => JSON.stringify(news(await say({ text: "Over to you." }))),
      async startWorkers(ids) {
        for (const id of ids) {
          const done = seen.tasks.length;
          await say({ calls: [spawning(id)] });
          do await say({ calls: [collaborate("wait_agent", {})] });
          while (seen.tasks.length === done && errors.length === 0);
        }
        expect(errors).toEqual([]);
      },
    };
    await host(client, machine.repo, seen);
  }
  async function worker(say, { input }) {
    const mcp = overMcp((tool, more) => use(say, tool, more));
    seen.tasks.push(...(await doTask(mcp, taskIdIn(input), script)));
  }

  const { url, errors } = await startClientModel(OPENAI, () => (seen.runId ? worker : main));
  const config = `model_provider = "mock"\n[model_providers.mock]\nname = "mock"\nbase_url = "${url}/v1"\nwire_api = "responses"\n`;
  // Codex asks before a run starts, and `exec` has nobody to ask.
  const mayBuild = '[plugins."conductor@conductor".mcp_servers.conductor.tools.build]\napproval_mode = "approve"\n';
  const machine = newMachine({ ".codex/config.toml": config + mayBuild });
  // A person would trust the plugin's hooks once, with /hooks.
  const exec = (...args) => machine.run("codex", ["exec", "--dangerously-bypass-hook-trust", ...args]);
  await machine.run("codex", ["plugin", "marketplace", "add", packagePath("")]);
  await machine.run("codex", ["plugin", "add", "conductor@conductor"]);
  await exec(`$conductor:conductor Build this: ${IDEA}`);
  expect(errors).toEqual([]);
  await answerUntilBuilt(machine, seen, errors, () => exec("resume", "--last", "I have answered."));
  expect(seen.lookedAgain).toBe(true);
});
