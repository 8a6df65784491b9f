import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { agentOf, call, calls, finish } from "../support/agents.ts";
import { startCli } from "../support/cli.ts";
import { expireLease } from "../support/lease.ts";
import { describeWith } from "../support/programs.ts";
import { agentOf as researcherOf, researchScript } from "../support/research-model.ts";
import {
  approvedBuild,
  BRANCH,
  briefFor,
  buildScript,
  choose,
  discovery,
  edit,
  IDEA,
  scriptedBuild,
  write,
  writeTest,
} from "../support/scripted-build.ts";
import { startWebServer } from "../support/web-server.ts";

const teamsOf = (run) => run.turns.map(({ team }) => team).filter((team) => team !== "security");
const usual = buildScript();

describeWith(["git", "bwrap"], "a build", () => {
  it("talks a change with no interface through to a branch, and skips Design", async () => {
    const note = call("note", { title: "Notes are not escaped", detail: "render joins raw text.", kind: "debt" });
    const { repo, cli, model, asked } = await scriptedBuild({
      agents: { "engineering/fresh-eyes": finish({ findings: [] }, note) },
    });
    mkdirSync(join(repo.dir, "my docs"));
    for (const name of [".env", "my docs/guide.md"]) writeFileSync(join(repo.dir, name), `NAME=in-${name}\n`);
    writeFileSync(join(repo.dir, ".gitattributes"), "*.md filter=lfs\n");
    repo.git("add", "--force", "--all");
    mkdirSync(join(repo.dir, "vendor"));
    repo.git("update-index", "--add", "--cacheinfo", `160000,${repo.git("rev-parse", "HEAD")},vendor`);
    repo.git("commit", "--quiet", "--message=Configure");
    const head = repo.git("rev-parse", "HEAD");
    writeFileSync(join(repo.dir, "draft.txt"), "mine");

    const { code, run: first } = await cli("build", IDEA, "--repo", "my docs");
    expect([code, first.question.kind, model.requests.length]).toEqual([3, "recipe", 0]);
    expect(first.warnings.join()).toMatch(/my docs is part of.*left out: draft\.txt.*never used or read: \.env/);
    expect(first.warnings.join()).toContain("tests that need these fail: vendor, my docs/guide.md.");
    const answer = async (text) => (await cli("answer", first.id, text)).run;
    expect((await answer("approve")).question.text).toMatch(/Count empty notes\?/);
    expect((await answer("No, skip the empty ones")).question.text).toMatch(/AC1.*rough estimate.*\$10\.00/s);
    expect((await answer("Leave archived notes out")).question.kind).toBe("brief");
    expect(asked("ideation/brief-writer").at(-1).prompt).toMatch(/skip the empty ones.*Leave archived notes out/s);
    expect(asked("engineering")).toEqual([]);

    const run = await answer("yes");
    expect(run).toMatchObject({ status: "complete", branch: BRANCH });
    expect(teamsOf(run)).toEqual(["ideation", "engineering", "qa"]);
    expect(run.turns[1].reason).toMatch(/Design is skipped/);
    for (const part of ["counts", "Empty notes count.", "Notes are not escaped", "## Spent", `git merge ${BRANCH}`]) {
      expect(run.final_report).toContain(part);
    }
    expect(run.final_report).not.toContain("## Assumed");
    expect(repo.git("diff", "--name-only", "main", BRANCH)).toBe("notes.js\ntest/counts.test.js");
    expect([repo.git("rev-parse", "HEAD"), repo.git("status", "--short")]).toEqual([head, "?? draft.txt"]);
    expect(asked("engineering/engineer")[0].prompt).toContain("from the folder `my docs`");
    expect(JSON.stringify(model.requests)).not.toContain("in-.env");
  });

  it("is never complete for a model that only claims success", async () => {
    const { repo, cli } = await approvedBuild({
      agents: {
        "conductor/orchestrator": choose("finish"),
        "engineering/engineer": finish({ report: "All tests pass!" }),
      },
    });
    const { code, run } = await cli("build", IDEA, "--yes");
    expect([code, run.status, run.branch]).toEqual([1, "failed", null]);
    expect(run.final_report).toMatch(/not complete/);
    expect(repo.git("branch", "--format=%(refname:short)")).toBe("main");
  });

  it("builds a refactoring unattended only when the user asked for one", async () => {
    const titled = (title) => finish({ ...briefFor(false), title });
    const { cli, asked } = await approvedBuild({
      agents: {
        "ideation/orchestrator": discovery(),
        "ideation/brief-writer": [titled("Refactor: count the notes"), titled("Count the notes")],
        "engineering/test-author": finish({ report: "The tests cover it." }),
      },
    });
    const { run: feature } = await cli("build", IDEA, "--yes");
    expect(asked("ideation/brief-writer")[1].last).toContain("did not ask for a refactoring");
    expect([feature.status, feature.branch]).toEqual(["failed", null]);
    expect(feature.final_report).toMatch(/No new test fails.*start the request with "Refactor:"/s);

    const { run } = await cli("build", "Refactor the counting of notes", "--yes");
    expect([run.status, run.branch]).toEqual(["complete", "conductor/refactor-count-the-notes"]);
    expect(run.final_report).toContain("1 passed, as they did before the change");
  });

  it("sends a failure back to Engineering by itself, and checks the new commit", async () => {
    const command = `node -e 'import("./notes.js").then(({ count }) => console.log(count([1]) + "!"))'`;
    const steps = [
      { do: "command", command },
      { do: "expect_reply", has: "1 note!" },
    ];
    const finding = { title: "One note is counted as 1 notes", severity: "high", detail: "Plural.", steps };
    const inRework = (agent, reply) => (request) =>
      request.prompt.includes(finding.title) ? reply(request) : usual[agent];
    const regression = ({ prompt }) =>
      finish(
        { report: "Done.", regressions: [{ finding: /\b[0-9a-f]{8,}\b/.exec(prompt)?.[0], test: "singular" }] },
        writeTest("singular", 'assert.equal(notes.count([1]), "1 note")'),
      );
    const fix = () =>
      finish({ report: "Done." }, edit("notes.js", '" notes"', '(notes.length === 1 ? " note" : " notes")'));
    const { repo, cli } = await approvedBuild({
      agents: {
        "qa/copy": [
          usual["qa/*"][0],
          ({ prompt }) => finish({ summary: "Read it.", findings: prompt.includes("is fixed") ? [] : [finding] }),
        ],
        "engineering/test-author": inRework("engineering/test-author", regression),
        "engineering/engineer": inRework("engineering/engineer", fix),
      },
    });
    const { run } = await cli("build", IDEA, "--yes");
    expect([run.status, run.error_message]).toEqual(["complete", null]);
    expect(teamsOf(run)).toEqual(["ideation", "engineering", "qa", "engineering", "qa"]);
    expect(run.final_report).toContain(`**qa**: pass on ${repo.git("rev-parse", BRANCH).slice(0, 10)}`);
    expect(run.final_report).toMatch(/## Assumed.*Count empty notes\? Yes\./s);
  });

  it("revises the brief for a message, and even with --yes asks about an inconclusive check until it is waived by name", async () => {
    let sent = false;
    const { cli, asked } = await approvedBuild({
      agents: { "qa/copy": finish({ summary: "", findings: [], blockedBy: "The program would not start." }) },
      async intercept(request) {
        if (agentOf(request) !== "ideation/sceptic" || sent) return;
        sent = true;
        const { run: runs } = await cli("runs");
        await cli("answer", runs[0].id, "Drop the word count");
      },
    });
    const { code, run } = await cli("build", IDEA, "--yes");
    expect(teamsOf(run)).toEqual(["ideation", "ideation", "engineering", "qa", "qa"]);
    // The message is heard before the brief's writer starts, so no brief is written for the old request.
    expect(asked("ideation/brief-writer").map(({ prompt }) => prompt)).toEqual([
      expect.stringContaining("Drop the word count"),
    ]);

    expect([code, run.question.kind]).toEqual([3, "inconclusive"]);
    expect((await cli("answer", run.id, "waive all but copy")).run.status).toBe("waiting");
    const { run: waived } = await cli("answer", run.id, "waive copy");
    expect(waived.status).toBe("complete");
    expect(waived.final_report).toMatch(/copy: inconclusive, \*\*waived by you/);
  });

  it("takes a supplied brief, waits within its cap, and can be continued with --from", async () => {
    const words = { ...briefFor(false), title: "Count the words" };
    const steps = [
      { do: "command", command: `node -e 'import("./notes.js").then(({ words }) => console.log(words(["a b"])))'` },
      { do: "expect_reply", status: [0], has: "2", criterion: "AC1" },
    ];
    const next = (agent, reply) => (request) => (request.prompt.includes(words.title) ? reply : usual[agent]);
    const { repo, cli, model, asked } = await approvedBuild({
      agents: {
        "ideation/brief-writer": finish(words),
        "qa/functional": [
          (request) => (request.prompt.includes(words.title) ? calls(call("act", { steps })) : usual["qa/*"][0]),
          usual["qa/*"][1],
        ],
        "engineering/test-author": next(
          "engineering/test-author",
          finish({ report: "" }, writeTest("words", "assert.equal(notes.words(['a b']), 2)")),
        ),
        "engineering/engineer": next(
          "engineering/engineer",
          finish(
            { report: "" },
            edit(
              "notes.js",
              "export const count",
              "export const words = (all) => all.join(' ').split(' ').length;\nexport const count",
            ),
          ),
        ),
      },
    });
    const brief = join(repo.dir, ".git/brief.md");
    writeFileSync(
      brief,
      '\uFEFF# Count the notes\r\n\r\n## Acceptance criteria\r\n\r\n- Two notes give "2 notes".\r\n',
    );

    const { code, run: capped } = await cli("build", IDEA, "--brief", brief, "--yes", "--max-tokens", "12000");
    expect([code, capped.question.kind]).toEqual([3, "budget"]);
    expect(model.tokensServed()).toBeLessThanOrEqual(12_000);
    const { run } = await cli("resume", capped.id, "--max-tokens", "1m");
    expect([run.status, ...teamsOf(run)]).toEqual(["complete", "engineering", "qa"]);
    expect([...asked("conductor"), ...asked("ideation")]).toEqual([]);

    const { run: second } = await cli("build", "Also count words", "--from", run.id, "--yes");
    expect([second.status, second.branch]).toEqual(["complete", "conductor/count-the-words"]);
    expect(repo.git("rev-parse", `${second.branch}^`)).toBe(repo.git("rev-parse", BRANCH));
    expect(asked("ideation/brief-writer")[0].prompt).toMatch(/earlier build.*Two notes give/s);
  });

  it("puts only approved questions to the web, survives kill -9 while it researches, and revises the brief with the report", async () => {
    const web = await startWebServer({
      "/plural": { title: "Plurals", text: "English plurals of counted nouns end in s." },
    });
    const research = researchScript();
    const open = { ...briefFor(false), openQuestions: ["How does the secret project count?"] };
    let victim;
    const { cli, asked, model, settings } = await approvedBuild({
      env: web.settings,
      agents: {
        "conductor/orchestrator": choose("research"),
        "ideation/orchestrator": discovery(),
        "ideation/brief-writer": finish(open),
      },
      intercept(request) {
        if (agentOf(request) && !agentOf(request).startsWith("research/")) return undefined;
        const isKilled = researcherOf(request) === "writer" && victim.child.kill("SIGKILL");
        return isKilled ? { hang: true } : research(request);
      },
    });
    const { run } = await cli("build", IDEA);
    expect((await cli("answer", run.id, "approve")).run.question.kind).toBe("research");
    expect(web.queries).toEqual([]);

    victim = startCli(["answer", run.id, "How do English plurals end?"], settings);
    expect((await victim.finished).code).toBeNull();
    const searches = web.queries.length;
    const { run: revised } = await cli("resume", await expireLease(settings));
    const researchers = model.requests.filter((request) => researcherOf(request) === "researcher");
    expect([web.queries.length, researchers.length]).toEqual([searches, 1]);
    expect([revised.question?.kind, ...teamsOf(revised)]).toEqual(["brief", "ideation", "research", "ideation"]);
    expect(JSON.stringify(web.queries)).toMatch(/plurals/);
    expect(JSON.stringify(web.queries)).not.toMatch(/secret|notes/);
    expect(asked("ideation/brief-writer")[1].prompt).toContain("counted nouns end in s");
  });

  it("runs teams that the user added, with no code", async () => {
    const prompt = "---\nname: x\ndescription: Knows the rules.\n---\nApply the rules.";
    const unproved = {
      title: "Logs names",
      severity: "high",
      problem: "It logs.",
      file: "notes.js",
      quote: "console.log",
    };
    const { cli, asked, repo } = await approvedBuild({
      home: {
        "teams/legal/team.yaml": "description: Gives advice.\ntakes: [brief]\ngives: advice\ninforms: [engineering]",
        "teams/legal/orchestrator.md": prompt,
        "teams/legal/lawyer.md": prompt,
        "teams/privacy/team.yaml": "description: Checks logs.\ntakes: [feature]\ngives: privacy\ngates: [verdict]",
        "teams/privacy/orchestrator.md": prompt,
      },
      agents: {
        "conductor/orchestrator": ({ prompt }) => choose(prompt.includes("- legal: Gives") ? "legal" : "engineering"),
        "legal/orchestrator": ({ prompt }) =>
          finish(
            prompt.includes("From lawyer")
              ? { text: "Keep no names." }
              : { briefs: [{ specialist: "lawyer", task: "Go." }] },
          ),
        "legal/lawyer": [calls(write("notes.js", "")), finish({ text: "No names." })],
        "privacy/orchestrator": finish({ summary: "Read it.", findings: [unproved] }),
      },
    });
    const { run } = await cli("build", IDEA, "--yes");
    expect([run.status, ...teamsOf(run)]).toEqual(["complete", "ideation", "legal", "engineering", "qa", "privacy"]);
    expect(asked("legal/lawyer")[1].last).toMatch(/no tool Write/);
    expect(asked("engineering/orchestrator")[0].prompt).toContain("Keep no names.");
    expect(run.final_report).toMatch(/Left open.*Logs names.*From legal/s);

    Object.assign(unproved, { quote: "notes.length" });
    const alone = await cli("team", "privacy", "--from", run.id);
    const ending = 'The privacy team finished its checks, and its verdict is "fail".';
    expect([alone.code, alone.run.status, alone.run.error_message]).toEqual([1, "failed", ending]);
    expect(alone.stderr).toContain(`\n${ending}`);
    expect(alone.stderr).not.toMatch(/Error|is failed/);
    expect(alone.run.final_report).toContain(repo.git("rev-parse", BRANCH).slice(0, 10));
  });

  it("refuses bad requests before anything is spent", async () => {
    const { cli, model, repo } = await approvedBuild();
    mkdirSync(join(repo.dir, "other/src"), { recursive: true });
    const broken = await approvedBuild({ home: { "teams/qa/copy.md": "No header." } });
    const refusals = await Promise.all([
      cli("build", IDEA, "--model", "none"),
      cli("team", "marketing", IDEA),
      cli("team", "qa", "--target", model.url),
      broken.cli("build", IDEA),
      cli("build", IDEA, "--repo", "other"),
    ]);
    expect(refusals.map(({ code, stderr }) => [code, stderr])).toEqual(
      [/without a model/, /no team "marketing"/, /not authorised/, /copy\.md:1:/, /tracks nothing in it/].map((it) => [
        2,
        expect.stringMatching(it),
      ]),
    );
    expect(model.requests).toEqual([]);
  });
});
