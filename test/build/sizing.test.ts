// A build costs what its job needs, and no size that a model claims gets a diff past a check that it needs.
import { expect, it } from "vitest";
import { agentOf, call, calls, finish } from "../support/agents.ts";
import { describeWith } from "../support/programs.ts";
import { approvedBuild, briefFor, edit, IDEA, WEB_APP, write } from "../support/scripted-build.ts";

const done = (...edits) => finish({ report: "Done." }, ...edits);
const small = (files, more = {}) =>
  finish({
    reason: "It is one function.",
    small: { title: "Count", problem: "No count.", criteria: ["2 notes"], hasInterface: false, files, ...more },
  });
const handover = (more = {}) =>
  finish({
    findings: [],
    handover: { commitSubject: "Count", summary: "Counts.", surface: "library", howToTry: "Call it.", ...more },
  });
const SUM = "export const sum = (a, b) => a - b;\n";
const SUM_TEST = `import assert from "node:assert";\nimport { test } from "node:test";\nimport { sum } from "../sum.js";
test("adds", () => assert.equal(sum(1, 2), 3));\n`;
const trySum = [
  { do: "command", command: `node -e 'import("./sum.js").then(({ sum }) => console.log(sum(20, 22)))'` },
  { do: "expect_reply", has: "42", criterion: "AC1" },
];
const tester = [calls(call("act", { steps: trySum })), finish({ summary: "Tried it.", findings: [] })];

/** A build of a one-line fix to sum.js, in a library with a README. */
async function smallFix(agents = {}, ...flags) {
  const build = await approvedBuild({
    agents: {
      "ideation/orchestrator": small(["sum.js"]),
      "engineering/test-author": done(write("test/sum.test.js", SUM_TEST)),
      "engineering/engineer": done(edit("sum.js", "a - b", "a + b")),
      "engineering/fresh-eyes": handover(),
      "qa/*": tester,
      "security/pentest": tester,
      ...agents,
    },
    files: { "sum.js": `// Teh sum.\n${SUM}`, "README.md": "# Teh notes\n" },
  });
  const { run } = await build.cli("build", "Fix sum", ...(flags.length > 0 ? flags : ["--yes"]));
  return { ...build, run, workers: () => [...new Set(build.model.requests.map(agentOf))] };
}

describeWith(["git", "bwrap"], "a small change", () => {
  it("takes five workers and six calls, with its brief approved and the reason for its size", async () => {
    const { run: asking, cli, model, workers, asked } = await smallFix({}, "--max-cost", "5", "--search", "none");
    expect(asking.question.text).toMatch(/AC1.*This is a small change\. It is one function\./s);
    const { run } = await cli("answer", asking.id, "approve");

    expect(run.status).toBe("complete");
    expect(workers()).toEqual([
      "ideation/orchestrator",
      "engineering/test-author",
      "engineering/engineer",
      "engineering/fresh-eyes",
      "qa/functional",
    ]);
    expect(model.requests).toHaveLength(6);
    expect(run.turns[1].reason).toContain("It is one function.");
    expect(run.final_report).toMatch(/1 failed before the change.*copy: not applicable.*pentest: not applicable/s);
    expect(asked("engineering/engineer")[0].prompt).toMatch(/a - b.*\+test\("adds"/s);
    expect(JSON.stringify(model.requests)).not.toContain("notes.map");
  });

  it("gets the checks that its diff needs, whatever the models say of it", async () => {
    const risky = 'import "node:child_process";\nexport const HELP = "Adds two numbers";\n';
    const { run, workers, asked } = await smallFix({
      "engineering/engineer": done(write("sum.js", risky + SUM.replace("-", "+"))),
    });
    expect(run.status).toBe("complete");
    expect(workers().slice(4).sort()).toEqual(["qa/functional", "security/pentest"]);
    expect(asked("qa/functional")[0].prompt).toMatch(/wording and looks are yours too.*Changed files.*sum\.js/s);
    expect(asked("security/pentest")[0].prompt).toMatch(/Adds two numbers.*Not shown.*test\/sum\.test\.js/s);
  });

  it("gets every review and check once it has grown large", async () => {
    const { workers } = await smallFix({
      "engineering/engineer": done(write("sum.js", SUM.replace("-", "+") + "void 0;\n".repeat(200))),
    });
    expect(workers()).toEqual(
      expect.arrayContaining(["engineering/security-reviewer", "qa/copy", "security/pentest", "security/dependencies"]),
    );
  });

  it("can be made larger by the user", async () => {
    const { run: asking, cli } = await smallFix({}, "--max-cost", "5");
    const { run } = await cli("answer", asking.id, "Count the notes too, and design it first");
    expect(run.question.data.brief).toEqual(briefFor(false));
  });
});

describeWith(["git", "bwrap"], "a change that no test can see", () => {
  const typo = edit("README.md", "Teh", "The");

  it("passes on the project's checks and a review, once a file has changed", async () => {
    const { run, workers, repo, asked } = await smallFix({
      "ideation/orchestrator": small(["README.md"]),
      "engineering/engineer": [done(), done(typo)],
    });
    expect(run.status).toBe("complete");
    expect(asked("engineering/engineer")[1].last).toContain("No file has changed");
    expect(workers()).toEqual(["ideation/orchestrator", "engineering/engineer", "engineering/fresh-eyes"]);
    expect(repo.git("show", `${run.branch}:README.md`)).toBe("# The notes");
    expect(run.final_report).toContain("No test can see that");
  });

  it("may be to a comment", async () => {
    const { run } = await smallFix({
      "engineering/test-author": finish({ report: "", nothingToTest: true }),
      "engineering/engineer": done(edit("sum.js", "Teh", "The")),
    });
    expect(run.status).toBe("complete");
    expect(run.final_report).toContain("functional: not applicable");
  });

  it("is still searched for secrets", async () => {
    const token = `ghp_${"k3Jd9sLq0PzX7vBn2MwT5yRc8HaE1uGf6iOo"}`;
    const { run } = await smallFix({
      "ideation/orchestrator": small(["README.md"]),
      "engineering/engineer": done(write("README.md", `Use ${token}\n`)),
    });
    expect(run.status).toBe("failed");
    expect(run.turns.map(({ reason }) => reason).join()).toContain("1 blocking finding from security");
  });

  it("needs a test that fails first as soon as it touches code", async () => {
    const sneaks = { "ideation/orchestrator": small(["README.md"]) };
    const lazy = await smallFix({ ...sneaks, "engineering/test-author": finish({ report: "", nothingToTest: true }) });
    expect(lazy.run).toMatchObject({ status: "failed", branch: null });
    expect(lazy.run.final_report).toContain("No new test fails");

    const { run, workers } = await smallFix(sneaks);
    expect(run.final_report).toMatch(/1 failed before the change.*functional: pass/s);
    expect(workers().slice(1, 3)).toEqual(["engineering/engineer", "engineering/test-author"]);
  });
});

describeWith(["git", "bwrap"], "a request that needs no change", () => {
  const answer = (quote) => finish({ answer: { text: "It subtracts.", evidence: [{ file: "sum.js", quote }] } });

  it("gets an answer whose quotations code has found, and no branch", async () => {
    const { run, asked, repo } = await smallFix({
      "ideation/orchestrator": [answer("(a, b) => a * b"), answer("(a, b) => a - b")],
      "ideation/answer-checker": finish({ holds: true, why: "It does." }),
    });
    expect(asked("ideation/orchestrator")[1].last).toContain("quotation is not in sum.js");
    expect(run).toMatchObject({ status: "complete", branch: null });
    expect(run.final_report).toMatch(/^# Nothing was built\s+It subtracts\..*`sum\.js:2`/s);
    expect(repo.git("branch", "--format=%(refname:short)")).toBe("main");
  });

  it("is built after all when a second reader finds work to do, with a pentest when its reviewer asks for one", async () => {
    const { run, asked, workers } = await smallFix({
      "ideation/orchestrator": [answer("(a, b) => a - b"), small(["sum.js"])],
      "ideation/answer-checker": finish({ holds: false, why: "1 and 2 give -1." }),
      "engineering/fresh-eyes": handover({ exposure: "A huge number." }),
    });
    expect(asked("ideation/orchestrator")[1].last).toContain("1 and 2 give -1.");
    expect(run).toMatchObject({ status: "complete", branch: "conductor/count" });
    expect(workers()).toContain("security/pentest");
  });
});

describeWith(["git", "bwrap", "chromium"], "a small change to a web app", () => {
  it("gets no design, and the page checks that its markup can affect", async () => {
    const { cli, model, asked } = await approvedBuild({
      web: true,
      files: { "server.js": WEB_APP["server.js"].replace(/.*nosniff.*\n/, "") },
      agents: {
        "ideation/orchestrator": small(["notes.js", "server.js"]),
        "engineering/fresh-eyes": handover({ routes: ["/"], surface: "web" }),
      },
    });
    const { run } = await cli("build", IDEA, "--yes");
    expect(run.final_report).toContain("It was the same before the change.");
    expect(run.final_report).not.toContain("Left open");
    // The changed line also sends the headers, and the one that the base lacks too needs words.
    const workers = new Set(model.requests.map(agentOf).filter((agent) => !/^(ideation|engineering)/.test(agent)));
    expect([...workers].sort()).toEqual([
      "qa/functional",
      "security/configuration",
      "security/orchestrator",
      "security/pentest",
    ]);
    expect(asked("qa/functional")[0].images).toHaveLength(1);
  });
});
