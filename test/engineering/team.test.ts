import { expect, test } from "vitest";
import { describeTests } from "../../src/build/render.ts";
import { describeRework } from "../../src/build/teams/engineering/briefing.ts";
import { describeWith } from "../support/programs.ts";
import { makeRepository } from "../support/repository.ts";
import {
  ADD,
  DOUBLE,
  DOUBLE_TEST,
  finish,
  MANIFEST,
  openApprovedTeam,
  openTeam,
  PROJECT,
  shell,
  testFile,
  write,
} from "./harness.ts";

const blocks = (title, more = {}) => [finish({ findings: [{ title, detail: "Mend it.", blocking: true, ...more }] })];
const approves = [finish({ findings: [] })];
const named = (name) => expect.stringContaining(name);

describeWith(["git", "bwrap"], "the Engineering team", () => {
  test("the full path reviews in parallel, fixes what blocks, and commits", async () => {
    const repo = makeRepository(PROJECT);
    // No reviewer is answered until all four have asked.
    const waiting = [];
    const together = (reply) => () =>
      new Promise((resolve) => {
        if (waiting.push(() => resolve(reply)) === 4) for (const release of waiting) release();
      });
    const team = await openApprovedTeam(
      repo,
      {
        "test-author": [
          [write("test/double.test.js", DOUBLE_TEST), finish()],
          [write("test/text.test.js", testFile({ "refuses text": 'assert.equal(math.double("2"), null)' })), finish()],
        ],
        engineer: [
          [write("math.js", DOUBLE), finish()],
          [write("math.js", `${ADD}export const double = (n) => (n === +n ? n * 2 : null);\n`), finish()],
        ],
        "code-reviewer": [together(blocks("Text is doubled", { needsTest: true })), approves],
        "security-reviewer": [together(approves)],
        "fidelity-reviewer": [together(approves)],
        "performance-reviewer": [together([finish({ findings: [{ title: "Shift", detail: "", blocking: false }] })])],
      },
      { path: "full" },
    );
    const { output } = await team.start();

    expect(output.tests).toMatchObject({
      passed: 3,
      added: [named("doubles"), named("refuses text")],
      failingAtStart: [],
    });
    expect(output.changedFiles).toEqual(["math.js", "test/double.test.js", "test/text.test.js"]);
    expect(output.openPoints).toEqual([named("Shift")]);
    expect(repo.git("log", "--format=%s", "HEAD..feature")).toBe("Add double");
    expect(team.asked("engineer")[1].prompt).toContain("Text is doubled");
    expect(team.asked("security-reviewer")).toHaveLength(1);
    expect(team.asked("code-reviewer")[0].tools).not.toContain("Write");
    expect(team.asked("fresh-eyes")[0].prompt).toContain("+export const double");
    expect(team.asked("fresh-eyes")[0].prompt.match(/test\("doubles"/g)).toHaveLength(1);
    expect(team.asked("fresh-eyes")[0].prompt).not.toContain("Export double from math.js");
  });

  test("an engineer who only claims success gets no commit", async () => {
    const team = await openApprovedTeam(makeRepository(PROJECT), {
      engineer: [[finish({ report: "All tests pass." })]],
    });
    const run = await team.start();

    expect(run.status).toBe("failed");
    expect(run.errorMessage).toMatch(/These tests fail\.\n.*doubles/);
    expect(team.asked("engineer")[1].last).toContain("double is not a function");
    expect(team.hasBranch()).toBe(false);
  });

  test("no tool lets the engineer change the tests, their command or the user's branch", async () => {
    const repo = makeRepository({ ...PROJECT, ".gitignore": "local.js\n" });
    const team = await openTeam(repo, {
      engineer: [
        [
          write("test/double.test.js", ""),
          shell("rm test/add.test.js; ln -s test/double.test.js link.js"),
          write("link.js", ""),
          shell("rm link.js; sed -i 's/node --test/true/' package.json; git commit -am sneak"),
        ],
        [write("local.js", DOUBLE), write("math.js", 'export * from "./local.js";\n'), finish()],
        [write("math.js", DOUBLE), write("package.json", MANIFEST.replace("{", '{"version":"2.0.0",')), finish()],
      ],
    });
    const { output } = await team.start();

    const [, refused, unproven] = team.asked("engineer");
    expect(refused.toolResults.map((text) => /undid your change to (\S+)\. /.exec(text)?.[1])).toEqual([
      "test/double.test.js",
      "test/add.test.js",
      "test/double.test.js",
      "package.json",
    ]);
    expect(unproven.last).toContain("These tests fail");
    expect(output.changedFiles).toEqual(["math.js", "package.json", "test/double.test.js"]);
    expect(repo.git("show", "feature:test/double.test.js")).toBe(DOUBLE_TEST);
    expect(repo.git("rev-parse", "HEAD")).toBe(repo.head);
    expect(repo.git("status", "--porcelain")).toBe("");
  });

  test("the test author cannot write the code, skip an old failure or drop a test without the brief", async () => {
    const old = testFile({ "was broken": "assert.fail()" });
    const retire = (because) => finish({ retired: [{ test: "adds", because }] });
    const team = await openTeam(makeRepository({ ...PROJECT, "test/old.test.js": old }), {
      "test-author": [
        [write("math.js", DOUBLE)],
        [shell("rm test/add.test.js"), write("test/old.test.js", testFile({ "was broken": "t.skip()" })), finish()],
        [write("test/old.test.js", old), write("test/double.test.js", DOUBLE_TEST), retire("It is in the way")],
        [retire("AC1")],
      ],
    });
    const { output } = await team.start();

    const answers = team.asked("test-author").map(({ last }) => last);
    expect(answers[1]).toContain("undid your change to math.js");
    expect(answers[2]).toMatch(/No new test fails.*removed or renamed.*newly skipped/s);
    expect(answers[3]).toContain("not a criterion's id");
    expect(output.tests).toMatchObject({ passed: 1, added: [named("doubles")], failingAtStart: [named("was broken")] });
    expect(output.decisions).toEqual([named('Retired the test "adds"')]);
    // Dropping a test is no small change, whatever path was chosen.
    expect(team.asked("code-reviewer")[0].prompt).toContain('Retired the test "adds"');
  });

  test("reviewers and the summary learn of failing tests, a gutted one and a diff that was cut", async () => {
    const old = testFile({ "was broken": "assert.fail()", "is put off": "t.skip()" });
    const team = await openApprovedTeam(makeRepository({ ...PROJECT, "test/old.test.js": old }), {
      "test-author": [
        [write("test/add.test.js", testFile({ adds: "" })), write("test/double.test.js", DOUBLE_TEST), finish()],
      ],
      engineer: [
        [
          write("math.js", DOUBLE.replace("a + b", "0")),
          write("spec/openapi.yaml", "openapi: 3.1.0"),
          write("src/ab-test.ts", "export {};"),
          shell("seq 30000 > words.txt"),
          finish(),
        ],
      ],
    });
    const { output } = await team.start();

    const { prompt } = team.asked("fresh-eyes")[0];
    expect(prompt).toMatch(/2 passed, 1 failed, 1 skipped.*was broken.*Loosened the test "test\/add.test.js > adds"/s);
    expect(describeTests(output)).toContain("2 passed, of which 1 failed before the change; 1 failed, as before");
    expect(output.decisions).toEqual([named("Loosened the test")]);
    expect(output.openPoints).toEqual([named("may be unreviewed: words.txt.")]);
    expect(output.changedFiles).toEqual(expect.arrayContaining(["spec/openapi.yaml", "src/ab-test.ts"]));
  });

  test("a test that the engineer calls wrong goes to its author, and must still fail on the old code", async () => {
    const doubles = (assertion) => [write("test/double.test.js", testFile({ doubles: assertion })), finish()];
    const team = await openApprovedTeam(makeRepository(PROJECT), {
      "test-author": [
        doubles("assert.equal(math.double(2), 5)"),
        doubles("assert.ok(true)"),
        doubles("assert.equal(math.double(2), 4)"),
      ],
      engineer: [[write("math.js", DOUBLE), finish({ wrongTest: "AC1 says 4, not 5." })], [finish()]],
    });
    const { output } = await team.start();

    expect(team.asked("test-author")[1].prompt).toContain("AC1 says 4, not 5.");
    expect(team.asked("test-author")[2].last).toContain("No new test fails");
    expect(output.tests.added).toEqual([named("doubles")]);
  });

  test("a finding that keeps returning stops the team, with its work in reach", async () => {
    const repo = makeRepository(PROJECT);
    const team = await openApprovedTeam(repo, { "fresh-eyes": [blocks("Overflows")] });
    const { errorMessage: error } = await team.start();

    expect(error).toContain('"Overflows" came back');
    expect(team.asked("engineer")).toHaveLength(3);
    expect(repo.git("diff", .../git diff (\w+) (\w+)/.exec(error).slice(1))).toContain("+export const double");
    expect(team.hasBranch()).toBe(false);
  });

  test("a small change that grows large gets the four reviews after all", async () => {
    const team = await openApprovedTeam(makeRepository(PROJECT), {
      engineer: [
        [write("math.js", DOUBLE), finish()],
        [write("math.js", DOUBLE + "// More.\n".repeat(200)), finish()],
      ],
      "fresh-eyes": [blocks("Needs more"), approves],
    });
    expect((await team.start()).status).toBe("complete");
    expect(team.asked("security-reviewer").map(({ prompt }) => prompt)).toEqual([named("+// More.")]);
  });

  test("rework needs a test that reproduces each finding, and adds a commit", async () => {
    const repo = makeRepository(PROJECT);
    const finding = { id: "f1", check: "functional", title: "No argument gives NaN", severity: "high", steps: [] };
    const regression = testFile({ "defaults to zero": "assert.equal(math.double(), 0)" });
    const team = await openApprovedTeam(
      repo,
      {
        "test-author": [
          [write("test/double.test.js", DOUBLE_TEST), finish()],
          [write("test/zero.test.js", regression), finish({ regressions: [{ finding: "f1", test: "doubles" }] })],
          [finish({ regressions: [{ finding: "f1", test: "defaults to zero" }] })],
        ],
        engineer: [
          [write("math.js", DOUBLE), finish()],
          [write("math.js", DOUBLE.replace("(n)", "(n = 0)")), finish()],
        ],
      },
      { reworks: [[finding]] },
    );
    const { output } = await team.start();

    expect(team.asked("test-author")[2].last).toContain("Finding f1");
    expect(output.tests.added).toEqual([named("doubles"), named("defaults to zero")]);
    expect(repo.git("rev-list", "--count", "HEAD..feature")).toBe("2");
  });

  test("a refactoring keeps the old tests, pins the old behaviour, changes code, and gets every review", async () => {
    const repo = makeRepository(PROJECT);
    const pin = write("test/negative.test.js", testFile({ subtracts: "assert.equal(math.add(1, -2), -1)" }));
    const move = (code) => [write("add.js", code), write("math.js", 'export * from "./add.js";\n'), finish()];
    const team = await openTeam(
      repo,
      {
        "test-author": [
          [write("test/add.test.js", testFile({ adds: "assert.ok(true)" }))],
          [write("test/double.test.js", DOUBLE_TEST), finish()],
          [shell("rm test/double.test.js; echo >> package.json"), pin, finish()],
        ],
        engineer: [[finish()], move(ADD.replace("a + b", "Math.abs(a + b)")), move(ADD)],
      },
      { title: "Refactor: move add" },
    );
    const { output } = await team.start();

    const answers = (name) => team.asked(name).map(({ last }) => last);
    expect(answers("test-author").slice(1)).toEqual([named("undid your change"), named("must pass on the code as it")]);
    expect(answers("engineer").slice(1)).toEqual([named("nothing is refactored"), named("subtracts")]);
    expect(team.asked("fidelity-reviewer")[0].prompt).toContain("Block for any behaviour");
    expect(output.tests).toMatchObject({ passed: 2, added: [], failingAtStart: [] });
    expect(output.changedFiles).toEqual(["add.js", "math.js", "package.json", "test/negative.test.js"]);
  });

  test("a committed credential reaches the model in no briefing, diff or test failure, and stays in its file", async () => {
    const token = `ghp_${"a1B2c3".repeat(6)}`;
    const old = `export const token = "${token}";\n`;
    const repo = makeRepository({ ...PROJECT, "math.js": old + ADD });
    const rewrite = (code) => () => {
      const [line] = /export const token = .*\n/.exec(team.asked("engineer")[0].prompt);
      return [write("math.js", line + code), finish()];
    };
    const team = await openApprovedTeam(repo, {
      engineer: [rewrite(`${ADD}export const double = () => token;`), rewrite(DOUBLE)],
    });
    await team.start();

    expect(team.asked("engineer")[1].last).toMatch(/These tests fail.*\[masked:/s);
    expect(JSON.stringify(team.server.requests)).not.toContain(token);
    expect(repo.git("show", "feature:math.js")).toBe((old + DOUBLE).trim());
  });

  test("a build that breaks off between two edits resumes from the first, and repeats no call", async () => {
    const team = await openApprovedTeam(makeRepository(PROJECT), {
      engineer: [
        [write("double.js", "export const double = (n) => n * 2;\n")],
        { status: 401, error: "The key was revoked" },
        [shell(`echo 'export * from "./double.js";' >> math.js`), finish()],
      ],
    });
    const stopped = await team.start();
    expect(stopped.status).toBe("failed");

    const { output } = await team.engine.resume(stopped.id);
    expect(output.changedFiles).toEqual(["double.js", "math.js", "test/double.test.js"]);
    expect(team.server.completed).toHaveLength(6);
  });
});

test("a credential in a finding's evidence is masked for the engineers", () => {
  const evidence = `The page shows ghp_${"a1B2c3".repeat(6)}`;
  expect(describeRework([{ id: "a", title: "Leak", steps: [], evidence }])).toMatch(/The page shows \[masked:\w+\]\n/);
});

test("findings that share their steps give those and the reply once, and each keeps its id", () => {
  const finding = (id, last) => ({
    id,
    check: "functional",
    title: `Fault ${id}`,
    severity: "high",
    steps: ["Send GET /notes", last],
    evidence: `Detail of ${id}.\n\n    HTTP 200\n    the body`,
  });
  const text = describeRework([finding("a", "Expect 404"), finding("b", "Expect no note"), finding("a", "Expect 404")]);
  expect(text.match(/with id \w|Send GET|the body|Detail of \w|Expect no note/g)).toEqual([
    "with id a",
    "Send GET",
    "Detail of a",
    "the body",
    "with id b",
    "Expect no note",
    "Detail of b",
  ]);
});
