// test/fixtures/stores/0.1.0 is what that release left behind after runs with a scripted model: its store, the
// repository, the saved recipe, the documents, and what `show --json` said of each run. Never make it anew.
import { execFileSync } from "node:child_process";
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import Database from "libsql";
import { expect, test } from "vitest";
import { hashOf } from "../../src/engine/store/hash.ts";
import { packagePath } from "../../src/package.ts";
import { agentOf, scriptAgents } from "../support/agents.ts";
import { runCli } from "../support/cli.ts";
import { tempFolder } from "../support/folders.ts";
import { startModelServer } from "../support/model-server.ts";
import { describeWith } from "../support/programs.ts";
import { researchScript } from "../support/research-model.ts";
import { buildScript } from "../support/scripted-build.ts";
import { startServe } from "../support/serve.ts";
import { copyToPostgres } from "../support/stores.ts";
import { describeInBothModes } from "./modes.ts";

const fixture = (name) => packagePath(`test/fixtures/stores/0.1.0/${name}`);
const isBuildAgent = (request) => /^(conductor|ideation|design|engineering|qa|security)\//.test(agentOf(request) ?? "");

/** Unpacks the fixture, and serves it. `runs` has each run as the release showed it. */
async function serveReleasedStore(given = { CONDUCTOR_HOME: tempFolder() }) {
  const [build, research] = [scriptAgents(buildScript()), researchScript()];
  const model = await startModelServer((request) => (isBuildAgent(request) ? build(request) : research(request)));
  const env = { ...given, ...model.env, CONDUCTOR_MODEL_PRICE: "1,5", CONDUCTOR_BROWSER: "none" };
  const folder = tempFolder();
  const repo = join(folder, "repo");
  const git = (...args) => execFileSync("git", ["-C", repo, ...args], { encoding: "utf8" }).trim();
  cpSync(fixture("docs"), join(folder, "docs"), { recursive: true });
  execFileSync("git", ["init", "--quiet", "--initial-branch=main", repo]);
  git("fetch", "--quiet", "--update-head-ok", fixture("repo.bundle"), "refs/*:refs/*");
  git("reset", "--quiet", "--hard");

  const file = join(env.CONDUCTOR_HOME, "conductor.db");
  writeFileSync(file, gunzipSync(readFileSync(fixture("conductor.db.gz"))));
  const db = new Database(file);
  const moved = "replace(replace(input, '/FIXTURE', ?), 'http://model.invalid/v1', ?)";
  db.prepare(`update runs set input = ${moved}`).run([folder, model.url]);
  db.close();
  if (env.CONDUCTOR_DATABASE_URL) await copyToPostgres(file, env.CONDUCTOR_DATABASE_URL, 3);

  const server = await startServe([], env);
  const get = async (path) => {
    const { status, body } = await server.call("GET", path);
    expect(status, path).toBe(200);
    return body;
  };
  /** Posts to a run, and gives the run once it is at rest again. */
  async function post({ id }, action, body = {}) {
    expect((await server.call("POST", `/runs/${id}/${action}`, body)).status).toBe(200);
    await expect
      .poll(async () => (await get(`/runs/${id}`)).status, { timeout: 110_000, interval: 200 })
      .not.toMatch(/pending|running/);
    return get(`/runs/${id}`);
  }
  return {
    runs: JSON.parse(gunzipSync(readFileSync(fixture("runs.json.gz")))),
    get,
    post,
    git,
    answer: (run, answer) => post(run, "answer", { answer, question_id: run.question.id }),
    asked: (prefix) => model.requests.filter((request) => agentOf(request)?.startsWith(prefix)),
    cli: async (...args) => (await runCli([...args, "--json"], env, { cwd: repo })).json(),
    restoreRecipe: () =>
      cpSync(fixture("recipe.json"), join(env.CONDUCTOR_HOME, "recipes", `repo-${hashOf(repo).slice(0, 12)}.json`)),
    eventsOf: (run) => readEvents(server, run),
  };
}

/** The stream of an unfinished run stays open, so reading stops at the event that says how the run stands. */
async function readEvents({ url }, { id, status, question }) {
  const response = await fetch(`${url}/api/v1/runs/${id}/events`);
  let text = "";
  for await (const chunk of response.body.pipeThrough(new TextDecoderStream())) {
    text += chunk;
    if (text.endsWith("\n\n") && text.includes(question?.id ?? `"run.${status}"`)) break;
  }
  return [...text.matchAll(/^data: (.*)$/gm)].map(([, json]) => JSON.parse(json));
}

function expectCarriedOn(run, before) {
  expect(run.warnings).toContainEqual(expect.stringContaining("An earlier version of Conductor began this run"));
  expect(run.spent.tokens).toBeGreaterThanOrEqual(before.spent.tokens);
  expect(run.usage.model_calls).toBeGreaterThanOrEqual(before.usage.model_calls);
}

describeWith(["git", "bwrap"], "a store of release 0.1.0", () => {
  describeInBothModes("on each database", (freshEnv) => {
    test("every run lists, shows and exports, and gives its events, steps and files", async () => {
      const { runs, get, eventsOf } = await serveReleasedStore(await freshEnv());
      const all = Object.values(runs);
      expect((await get("/runs")).map(({ id }) => id).sort()).toEqual(all.map(({ id }) => id).sort());
      for (const run of all) {
        const path = `/runs/${run.id}`;
        expect(await get(path)).toMatchObject(run);
        const events = await eventsOf(run);
        expect(events.map(({ number }) => number)).toEqual(events.map((_, index) => index + 1));
        expect(events.at(-1).type).toBe(`run.${run.status}`);
        for (const step of (await get(`${path}/steps`)).slice(-3)) await get(`${path}/steps/${step.id}`);
        for (const { name } of await get(`${path}/files`)) await get(`${path}/files/${encodeURIComponent(name)}`);
        if (run.kind !== "verify") await get(`${path}/graph`);
      }
      for (const run of [runs.report, runs.build]) {
        expect(await get(`/runs/${run.id}/report?format=md`)).toBe(run.final_report);
      }
      expect(await get(`/runs/${runs.report.id}/report?format=html`)).toContain("the ebb and the flood");
      expect(await get(`/runs/${runs.report.id}/report?format=docx`)).toMatch(/^PK/);
      expect((await get(`/runs/${runs.build.id}/diff`)).patch).toContain("+export const count");
      expect(await get(`/runs/${runs.build.id}/files/documents%2Fbrief-1.md`)).toContain("Count the notes");
    });

    test("research is followed up, and goes on with the questions that the user chose", async () => {
      const { runs, answer, post, cli } = await serveReleasedStore(await freshEnv());
      const followUp = await cli("research", "When do tidal turbines make power?", "--follow-up", runs.report.id);
      expect(followUp.final_report).toContain("the ebb and the flood");

      const report = await answer(runs.waitingForPlan, "2");
      expect(report).toMatchObject({ status: "complete", research_plan: ["What does a tidal turbine cost?"] });
      expectCarriedOn(report, runs.waitingForPlan);

      const verified = await post(runs.cancelledVerify, "resume");
      expect(verified).toMatchObject({ status: "complete", claims: [{ verdict: "supported" }] });
      expectCarriedOn(verified, runs.cancelledVerify);
    });

    test("a build that has a commit is checked again, and nothing is built twice", async () => {
      const { runs, answer, asked, git, restoreRecipe } = await serveReleasedStore(await freshEnv());
      restoreRecipe();
      const before = runs.waitingWithCommit;
      const commit = git("rev-parse", before.branch);
      const run = await answer(before, "retry");
      expect(run).toMatchObject({ status: "complete", branch: before.branch });
      expect(git("rev-parse", run.branch)).toBe(commit);
      expect(run.turns.slice(0, before.turns.length)).toEqual(before.turns);
      expect([...asked("ideation"), ...asked("engineering"), ...asked("conductor/listener")]).toEqual([]);
      expect(asked("qa")).not.toEqual([]);
      expectCarriedOn(run, before);
    });
  });

  test("an approved brief is built from the commit that the build began with", async () => {
    const { runs, answer, asked, git, restoreRecipe } = await serveReleasedStore();
    restoreRecipe();
    const base = git("rev-parse", "HEAD");
    git("-c", "user.name=Test", "-c", "user.email=test@example.com", "commit", "--allow-empty", "--message=Later");
    const run = await answer(runs.waitingForBrief, "approve");
    expect(run.status).toBe("complete");
    expect(git("rev-parse", `${run.branch}^`)).toBe(base);
    expect(asked("ideation")).toEqual([]);
    expectCarriedOn(run, runs.waitingForBrief);
  });

  test("answers to a recipe, a brief, a design and a verdict each reach what they were about", async () => {
    const { runs, answer, asked, get, restoreRecipe } = await serveReleasedStore();
    const approvedRecipe = await answer(runs.waitingForRecipe, "approve");
    expect(approvedRecipe.question.kind).toBe("interview");

    restoreRecipe();
    const corrected = await answer(runs.waitingForBrief, "Count archived notes apart");
    expect(corrected.status).toBe("waiting");
    expect(asked("ideation").at(-1).prompt).toMatch(/skip the empty ones.*Count archived notes apart/s);

    const alone = await answer(runs.waitingTeam, "yes");
    expect(alone).toMatchObject({ status: "complete", final_report: expect.stringContaining("Count the notes") });

    const stopped = await answer(runs.waitingWithCommit, "stop");
    expect(stopped).toMatchObject({ status: "failed", error_message: expect.stringContaining("You stopped") });
    expect(asked("qa")).toEqual([]);

    await answer(runs.waitingForDesign, "2");
    expect(await get(`/runs/${runs.waitingForDesign.id}/files/documents%2Fdesign-2.json`)).toMatchObject({
      body: { direction: "Footer" },
    });
    expect(asked("design/designer")).toEqual([]);
  });

  test("a build at its cap goes on with a larger one, and a finished build is continued", async () => {
    const { runs, post, cli, asked, restoreRecipe } = await serveReleasedStore();
    restoreRecipe();
    const run = await post(runs.waitingForBudget, "resume", { budget: { cost_usd: 5 } });
    expect(run).toMatchObject({ status: "complete", stopped_by: null });
    expect(asked("ideation")).toEqual([]);
    expectCarriedOn(run, runs.waitingForBudget);

    expect((await cli("build", "Count the words too", "--from", runs.build.id)).status).toBe("waiting");
    expect(asked("ideation")[0].prompt).toContain("People cannot tell how many notes they have.");
  });
});
