import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { parse } from "yaml";
import { packagePath, VERSION } from "../../src/package.ts";
import { setUp, TOPIC } from "../cli/setup.ts";
import { startCli } from "../support/cli.ts";
import { tempFolder } from "../support/folders.ts";
import { connect } from "../support/mcp.ts";
import { describeWith } from "../support/programs.ts";
import { IDEA, scriptedBuild } from "../support/scripted-build.ts";
import { startWiki } from "./wiki.ts";

async function startWorker(env) {
  const { output } = startCli(["worker"], env);
  await expect.poll(() => output.stderr).toContain("ready");
}

const accept = (content) => ({ action: "accept", content });

test("a run outlives its client, and a later client gets the report and verifies one", async () => {
  const { docs, env, cli } = await setUp();
  const first = await connect(env);
  const { run_id, status } = await first.call("research", { topic: TOPIC, docs: [docs] });
  expect(status).toBe("pending");
  await first.client.close();
  expect((await cli("watch", run_id)).code).toBe(0);

  const { call } = await connect(env);
  expect((await call("runs", {})).runs).toMatchObject([{ run_id, status: "complete" }]);
  const { progress, last_event } = await call("status", { run_id });
  expect(progress.join("\n")).toContain("Plan:");
  expect((await call("status", { run_id, after: last_event })).progress).toEqual([]);
  expect(await call("result", { run_id })).toMatch(/currents turn their rotors \[\d\]/);

  const folder = tempFolder({
    "fact.md": "The rotor is 18 metres wide.",
    "report.md": "The rotor is 81 metres wide ([fact](fact.md)).",
  });
  const check = { run_id: (await call("verify", { file: join(folder, "report.md") })).run_id };
  expect((await call("status", check)).status).toBe("complete");
  expect(await call("result", check)).toMatch(/unsupported/i);
});

test("status returns on time, a run can be cancelled, and bad arguments are tool errors", async () => {
  const { docs, env, gate } = await setUp();
  gate.held = true;
  const [{ call }] = await Promise.all([connect(env), startWorker(env)]);
  const { run_id } = await call("research", { topic: TOPIC, docs: [docs], review_plan: true });
  expect((await call("status", { run_id })).status).toBe("waiting");
  expect(await call("answer", { run_id })).toMatchObject({
    status: "waiting",
    next: expect.stringContaining("own terminal"),
  });
  expect((await startCli(["answer", run_id, "approve", "--detach"], env).finished).code).toBe(0);
  await expect.poll(() => gate.reached).toBeGreaterThan(0);
  expect((await call("status", { run_id, wait_seconds: 0.2 })).status).toBe("running");
  expect((await call("cancel", { run_id })).status).toBe("cancelled");

  const research = { topic: TOPIC, docs: [docs] };
  const cases = [
    ["research", { ...research, topic: " " }, "The topic is empty"],
    ["research", { ...research, docs: [join(docs, "absent")] }, "absent"],
    ["research", { ...research, max_cost: 500 }, "Only the person can raise a cap"],
    ["research", { ...research, model: "openai" }, "model"],
    ["build", { idea: IDEA, repo: docs, yes: true }, "yes"],
    ["build", { idea: IDEA, repo: docs, brief: "Approved already" }, "brief"],
    ["status", { run_id, wait_seconds: 600 }, "wait_seconds"],
    ["result", { run_id }, "has no report yet"],
    ["status", { run_id: "nothing" }, "There is no run"],
  ];
  for (const [tool, input, cause] of cases) expect((await call(tool, input)).error).toContain(cause);
});

describe.each(["legacy", { pin: "2026-07-28" }])("with protocol %j", (mode) => {
  test("consent and approval come from the person's forms, never from the caller", async () => {
    const [{ docs, env: named }, notAModel] = await Promise.all([setUp(), startWiki()]);
    // A key and no model name: the model is only guessed.
    const env = {
      CONDUCTOR_HOME: named.CONDUCTOR_HOME,
      CONDUCTOR_MODEL_URL: notAModel.url,
      OPENAI_API_KEY: "a-test-key",
    };
    const replies = [accept({}), accept({ allow: true })];
    const [guessed] = await Promise.all([connect(env, { mode, person: () => replies.shift() }), startWorker(env)]);
    const request = { topic: TOPIC, docs: [docs] };
    expect((await guessed.call("research", request)).error).toContain("did not allow it");
    expect((await guessed.call("runs", {})).runs).toEqual([]);
    expect((await guessed.call("research", request)).kind).toBe("research");
    expect(replies).toEqual([]);

    const forms = [];
    replies.push({ action: "decline" }, accept({}), accept({ choice: "approve" }));
    const person = (form) => forms.push(form) && replies.shift();
    const { call } = await connect(named, { mode, person });
    const { run_id } = await call("research", { ...request, review_plan: true });
    expect((await call("status", { run_id })).question.kind).toBe("plan");
    expect((await call("answer", { run_id, text: "approve" })).error).toContain("Only the person");
    expect((await call("answer", { run_id })).status).toBe("waiting");
    expect((await call("answer", { run_id })).status).toBe("waiting");
    await call("answer", { run_id });
    expect(forms.map(({ message }) => message.includes(TOPIC))).toEqual([true, true, true]);
    expect((await call("status", { run_id })).status).toBe("complete");
  });
});

describeWith(["git", "bwrap"], "a build", () => {
  test("takes an interview's answers from the caller, and an approval from a form that outlasts the call", async () => {
    const { repo, settings, asked } = await scriptedBuild();
    const forms = [];
    const person = () => new Promise((reply) => forms.push(reply));
    const [{ call }] = await Promise.all([connect(settings, { person }), startWorker(settings)]);
    const { run_id } = await call("build", { idea: IDEA, repo: repo.dir });
    const question = async () => (await call("status", { run_id })).question?.kind;

    await expect.poll(question).toBe("recipe");
    await expect(call("answer", { run_id }, { timeout: 300 })).rejects.toThrow(/timed out/i);
    await expect.poll(() => forms.length).toBe(1);
    forms[0](accept({ choice: "approve" }));
    await expect.poll(question).toBe("interview");
    await call("answer", { run_id, text: "Skip the empty ones." });
    await expect.poll(question).toBe("brief");
    expect(asked("ideation/brief-writer")[0].prompt).toContain("Skip the empty ones.");
    expect((await call("answer", { run_id, text: "approve" })).error).toContain("Only the person");
    await call("message", { run_id, text: "approve" });
    expect(await question()).toBe("brief");
  });
});

test("the Claude Code plugin starts this server, and names only tools that it has", async () => {
  const read = (path) => readFileSync(packagePath(path), "utf8");
  const [listed] = JSON.parse(read(".claude-plugin/marketplace.json")).plugins;
  const manifest = JSON.parse(read(`${listed.source}/.claude-plugin/plugin.json`));
  expect(manifest).toMatchObject({ name: listed.name, version: VERSION });
  expect(JSON.parse(read("plugin/.mcp.json")).mcpServers.conductor).toEqual({
    command: "conductor",
    args: ["mcp", "--host"],
  });

  const { client } = await connect({ CONDUCTOR_HOME: tempFolder() });
  const tools = (await client.listTools()).tools.map(({ name }) => `mcp__plugin_conductor_conductor__${name}`);
  for (const name of readdirSync(packagePath("plugin/skills"))) {
    const frontMatter = parse(read(`plugin/skills/${name}/SKILL.md`).split("---\n")[1]);
    expect(frontMatter.name).toBe(name);
    expect([...tools, "Skill(conductor:conductor)"]).toEqual(expect.arrayContaining(frontMatter["allowed-tools"]));
  }
  const worker = parse(read("plugin/agents/worker.md").split("---\n")[1]);
  expect(worker.tools.split(", ")).toEqual(tools.filter((name) => /task_(open|call|finish)$/.test(name)));
});
