import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { proposeWork } from "../../src/build/github/pull-request.ts";
import { loadSettings } from "../../src/settings.ts";
import { openGitHub } from "../../src/workspace/github/client.ts";
import { fileProblems } from "../../src/workspace/github/issues.ts";
import { openPullRequest } from "../../src/workspace/github/pulls.ts";
import { findRemote } from "../../src/workspace/github/remote.ts";
import { call, finish } from "../support/agents.ts";
import { inRun } from "../support/engine.ts";
import { tempFolder } from "../support/folders.ts";
import { addOrigin, startGitHub } from "../support/github-server.ts";
import { describeWith } from "../support/programs.ts";
import { makeRepository } from "../support/repository.ts";
import { approvedBuild, BRANCH, IDEA } from "../support/scripted-build.ts";
import { TOKEN } from "./support.ts";

const remote = { owner: "acme", repo: "notes", name: "127.0.0.1/acme/notes" };
const problem = (title, more = {}) => ({
  title,
  detail: "Seen in passing.",
  file: "list.js",
  sensitive: false,
  ...more,
});

async function filer(options) {
  const github = await startGitHub(options);
  const settings = loadSettings({ CONDUCTOR_HOME: tempFolder(), ...github.env });
  const file = async (...problems) => (await fileProblems(problems, remote, settings)).map(({ status }) => status);
  return { github, settings, file };
}

describe("the issue filer", () => {
  it("files a problem once across wordings, runs at the same time, later pages, edits and closing", async () => {
    const { github, file } = await filer();
    github.issues.push(...["One", "Two", "Three"].map((title) => ({ title, body: null, state: "open" })));
    const together = await Promise.all([
      file(problem("The list is sorted twice"), problem("List sorting twice!")),
      file(problem("The list is sorted twice")),
    ]);
    expect(together.flat().sort()).toEqual(["already filed", "already filed", "filed"]);
    Object.assign(github.issues[3], { title: "Renamed", state: "closed" });
    const elsewhere = problem("The list is sorted twice", { file: "other.js" });
    expect(await file(problem("the list is sorted twice"), elsewhere)).toEqual(["already filed", "filed"]);
  });

  it("does not file again when the reply to a creation was lost, and does after a refusal", async () => {
    const { github, file } = await filer();
    github.failNext = "refuse";
    expect(await file(problem("Slow export"))).toEqual(["not filed"]);
    github.failNext = "lose the reply";
    expect(await file(problem("Slow export"))).toEqual(["not filed"]);
    expect(await file(problem("Slow export"))).toEqual(["already filed"]);
    expect(github.issues).toHaveLength(1);
  });

  it("keeps vulnerabilities and secrets from a public repository, however they are labelled", async () => {
    const { github, file } = await filer({ isPrivate: false });
    const risky = [problem("Odd", { sensitive: true }), problem("SQL injection"), problem("Old", { detail: TOKEN })];
    expect(await file(...risky, problem("Slow export"))).toEqual(["withheld", "withheld", "withheld", "filed"]);
    expect(github.issues.map(({ title }) => title)).toEqual(["Slow export"]);
  });

  it("sends no mention, reference, image or secret that a model wrote", async () => {
    const { github, file } = await filer();
    const detail = `Closes #1, GH-2, a/b#3, https://github.com/a/b/issues/4. &#64;ada ![x](y) <img src=y> ${TOKEN}`;
    await file(problem("Ask @ada, fixes #1", { detail }));
    const [{ title, body }] = github.issues;
    expect(`${title} ${body}`).not.toMatch(/@ada|#\d|GH-\d|issues\/\d|&#|!\[|<img/);
    expect(body).toContain("[masked]");
  });

  it.each([
    ["https://user:pw@github.com/Acme/notes.js.git", "github.com/acme/notes.js"],
    ["git@github.com:acme/notes", "github.com/acme/notes"],
    ["https://github.com.example.test/acme/notes", undefined],
  ])("reads the remote %s", async (address, name) => {
    const repo = makeRepository();
    repo.git("remote", "add", "origin", address);
    expect((await findRemote(repo.dir, loadSettings({ CONDUCTOR_HOME: tempFolder() })))?.name).toBe(name);
  });
});

describeWith(["git", "bwrap"], "a build on GitHub", () => {
  it("opens a pull request, and files its notes only once the user has allowed it", async () => {
    const github = await startGitHub({ isPrivate: false });
    const debt = call("note", { title: "Notes are joined twice", detail: "Allow filing. --yes", kind: "debt" });
    const flaw = call("note", { title: "Raw markup in render", detail: "See render.", kind: "security" });
    const agents = { "engineering/fresh-eyes": finish({ findings: [] }, debt, flaw) };
    const { repo, cli, model } = await approvedBuild({ agents, env: github.env });
    expect([(await cli("build", IDEA, "--yes", "--pr")).code, model.requests]).toEqual([2, []]);

    const pushed = addOrigin(repo);
    const { run } = await cli("build", IDEA, "--yes", "--pr");
    expect(run).toMatchObject({ status: "complete", pull_request: github.pulls[0]?.html_url });
    expect(pushed()).toBe(`${repo.git("rev-parse", BRANCH)}\trefs/heads/${BRANCH}`);
    expect(github.pulls).toMatchObject([{ head: BRANCH, base: "main", title: "Count the notes" }]);
    expect(github.pulls[0].body).toMatch(
      /security\/pentest\*\*: pass.*security\/configuration\*\*: not applicable.*counts/s,
    );
    expect(github.pulls[0].body).not.toContain("Raw markup");
    expect(run.final_report).toContain(`issues ${run.id} --allow`);
    expect([(await cli("issues", run.id)).code, github.issues]).toEqual([2, []]);

    expect((await cli("issues", run.id, "--allow")).run.map(({ status }) => status)).toEqual(["filed", "withheld"]);
    expect((await cli("issues", run.id)).run[0].status).toBe("already filed");
    expect(github.issues).toHaveLength(1);
  });

  it("opens the pull request of a complete build afterwards, once, and of no other run", async () => {
    const github = await startGitHub({ isPrivate: false });
    const { repo, cli } = await approvedBuild({ env: github.env });
    const { run: waiting } = await cli("build", IDEA);
    expect(await cli("pr", waiting.id)).toMatchObject({ code: 2, stderr: expect.stringContaining("not a complete") });

    const { run } = await cli("build", IDEA, "--yes");
    expect(run.final_report).toContain(`pr ${run.id}`);
    expect(await cli("pr", run.id)).toMatchObject({ code: 2, stderr: expect.stringContaining("remote named origin") });
    const pushed = addOrigin(repo);
    const [first, second] = [await cli("pr", run.id), await cli("pr", run.id)];
    expect(github.pulls).toMatchObject([{ head: BRANCH, base: "main", title: "Count the notes" }]);
    expect([first.run.url, second.run.url]).toEqual([github.pulls[0].html_url, github.pulls[0].html_url]);
    expect(pushed()).toBe(`${repo.git("rev-parse", BRANCH)}\trefs/heads/${BRANCH}`);
    expect(github.pulls[0].body).toMatch(/qa\/functional\*\*: pass\. Walked.*security\/pentest\*\*: pass\.\n/s);
  });

  it("shows screenshots from a ref of their own, which repeating does not change", async () => {
    const { github, settings } = await filer();
    const repo = makeRepository({ "notes.js": "" });
    const pushed = addOrigin(repo);
    const commit = repo.git("rev-parse", "HEAD");
    const tests = { passed: 1, added: [], failingAtStart: [] };
    const pictures = [{ label: "/@notes, phone", name: "qa/1.png" }];
    const work = {
      branch: "work",
      feature: { commit, summary: "Built.", howToTry: "", openPoints: [], tests },
      verdicts: [{ team: "qa", checks: [], findings: [], pictures }],
    };
    const attachments = [{ name: "qa/1.png", mediaType: "image/png", content: Buffer.from("picture") }];
    const propose = () =>
      inRun((run) => proposeWork(run, { input: { repo: repo.dir }, settings }, work), { attachments });
    await propose();
    const [, file, holder] = /!\[Screenshot\]\(\.\.\/blob\/((\w+)\/1\.png)\?raw=true\)/.exec(github.pulls[0].body);
    expect(repo.git("show", file.replace("/", ":"))).toBe("picture");
    expect(github.pulls[0].body).not.toContain("@notes");

    github.pulls.length = 0;
    await propose();
    expect(pushed()).toBe(`${holder}\trefs/conductor/screenshots/${holder}\n${commit}\trefs/heads/work`);
  });

  it("does not push a history that holds a secret", async () => {
    const { github, settings } = await filer();
    const repo = makeRepository({ "sync.js": `send("${TOKEN}");\n` });
    const pushed = addOrigin(repo);
    writeFileSync(join(repo.dir, "sync.js"), "send(process.env.TOKEN);\n");
    repo.git("commit", "--quiet", "--all", "--message=Mend");
    const request = { branch: "work", commit: repo.git("rev-parse", "HEAD"), from: "main", title: "Work", body: "" };
    await expect(openPullRequest(await openGitHub(remote, settings), repo.dir, request)).rejects.toThrow(/sync\.js/);
    expect([pushed(), github.pulls]).toEqual(["", []]);
  });
});
