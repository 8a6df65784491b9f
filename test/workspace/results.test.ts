import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { packagePath } from "../../src/package.ts";
import { Recipe } from "../../src/workspace/recipe/schema.ts";
import { readTapOutput } from "../../src/workspace/tests/printed.ts";
import { instrument, RUNNERS } from "../../src/workspace/tests/runners.ts";
import { describeWith } from "../support/programs.ts";
import { openTestWorkspace } from "../support/repository.ts";

async function runTests(files, command, format, { reports = undefined, ...options } = {}) {
  const { workspace } = await openTestWorkspace(files, { test: { command, format, reports } });
  return workspace.runTests(options);
}
const summary = ({ tests }) =>
  tests.map(({ id, status, unloaded }) => `${unloaded ? "unloaded" : status} ${id}`).sort();

describeWith(["git", "bwrap"], "running tests", () => {
  test("node:test gives each result through an npm script", async () => {
    const files = {
      "package.json": JSON.stringify({ scripts: { test: "node --test" } }),
      "test/a.test.mjs": `import { describe, it } from "node:test";
        describe("sum", () => { it("adds", () => {}); it("adds", () => { throw new Error("wrong sum") }); it.skip("later") });`,
      "test/b.test.mjs": 'import "./missing.js";',
    };
    const run = await runTests(files, "npm test", "node");
    expect(summary(run)).toEqual([
      "failed test/a.test.mjs > sum > adds (2)",
      "passed test/a.test.mjs > sum > adds",
      "skipped test/a.test.mjs > sum > later",
      "unloaded test/b.test.mjs",
    ]);
    expect(run).toMatchObject({ outcome: "failed", output: expect.stringContaining("wrong sum") });
    expect(run.tests.at(-1).message).toContain("missing.js");
  });

  test.each([
    ["a command that prints nothing", {}, "true", "tap", "no-tests"],
    ["a command that only claims success", {}, "echo All 12 tests passed", "junit", "no-tests"],
    ["a test file with no tests", { "test/a.test.js": "" }, "node --test", "node", "no-tests"],
    ["only skipped tests", {}, "printf 'ok 1 # SKIP\\n1..1\\n'", "tap", "no-tests"],
    ["a crash after a passing test", {}, "printf 'ok 1\\n1..1\\n'; exit 2", "tap", "broken"],
    ["fewer tests than planned", {}, "printf '1..2\\nok 1\\n'", "tap", "broken"],
    ["half a report", {}, `echo '<testsuite><testcase name="a"/>' >$CONDUCTOR_REPORT`, "junit", "broken"],
    ["a report that is a link", {}, "ln -s /etc/passwd $CONDUCTOR_REPORT", "junit", "broken"],
    ["a failure with exit code 0", {}, "printf 'not ok 1\\n1..1\\n'", "tap", "failed"],
  ])("%s is no pass", async (_, files, command, format, outcome) => {
    expect((await runTests(files, command, format)).outcome).toBe(outcome);
  });

  test("tests that hang are stopped", async () => {
    const run = await runTests({}, "printf 'ok 1\\n1..1\\n'; sleep 600", "tap", { timeoutSeconds: 0.2 });
    expect(run).toMatchObject({ outcome: "broken", timedOut: true });
  });

  test("only this run's JUnit files count, and what tests write is undone", async () => {
    const xml = (name) => `<testsuite><testcase classname="A" name="${name}"/></testsuite>`;
    const test = { command: `echo '${xml("a &amp; b")}' >out/new.xml`, format: "junit", reports: "out/*.xml" };
    const { workspace } = await openTestWorkspace({ "out/old.xml": xml("old") }, { test });
    expect(await workspace.runTests()).toMatchObject({
      outcome: "passed",
      tests: [{ id: "A > a & b" }],
      tree: workspace.tree,
    });
    expect(await workspace.files.list()).toEqual(["out/old.xml"]);

    workspace.useRecipe(Recipe.parse({ test, setup: ["echo no such package; false"] }));
    expect(await workspace.runTests()).toMatchObject({ outcome: "broken", problem: "Set-up failed." });
  });

  // The fixtures are what the real runners wrote for a small project each.
  test.each([
    [
      "go",
      [
        "failed ex/m > TestBad",
        "passed ex/m > TestOk",
        "passed ex/m > TestOk/sub",
        "skipped ex/m > TestS",
        "unloaded ex/m/b",
      ],
    ],
    [
      "rails",
      ["failed ATest > test_bad", "failed ATest > test_err", "passed ATest > test_is_ok", "skipped ATest > test_s"],
    ],
    ["rspec", ["failed spec/a_spec.rb > a bad", "passed spec/a_spec.rb > a ok", "skipped spec/a_spec.rb > a s"]],
    [
      "cargo",
      [
        "failed src/lib.rs > bad",
        "passed Doc-tests r > src/lib.rs - f",
        "passed src/lib.rs > ok",
        "skipped src/lib.rs > s",
      ],
    ],
    [
      "jest",
      [
        "failed a.test.js > s > bad",
        "passed a.test.js > s > in > deep",
        "passed a.test.js > s > ok",
        "passed a.test.js > s > ok (2)",
        "skipped a.test.js > s > off > x",
        "skipped a.test.js > s > sk",
        "unloaded b.test.js",
      ],
    ],
  ])("reads what %s reports", async (format, expected) => {
    const recorded = readFileSync(packagePath(`test/fixtures/test-reports/${format}.txt`));
    const run = await runTests({ recorded }, "tee $CONDUCTOR_REPORT <recorded; false", format);
    expect(summary(run)).toEqual(expected);
    expect(run.tests.map(({ message }) => message).join()).toContain("boom");
  });
});

describeWith(["git", "bwrap", "pytest"], "pytest", () => {
  test("a module that cannot be imported hides no other test", async () => {
    const files = {
      "test_a.py": "def test_one(): pass\ndef test_two(): assert 1 == 2\n",
      "test_b.py": "import missing",
    };
    expect(summary(await runTests(files, "pytest", "pytest"))).toEqual([
      "failed test_a.py > test_a > test_two",
      "passed test_a.py > test_a > test_one",
      "unloaded test_b.py",
    ]);
  });
});

test("TAP subtests take their parent's name", () => {
  const tap = "# Subtest: outer\r\n    not ok 1 - inner # TODO soon\r\n    1..1\r\nok 1 - outer\r\nok then\r\n1..1\r\n";
  expect(readTapOutput(tap)).toEqual([
    { names: ["outer", "inner"], status: "skipped" },
    { names: ["outer"], status: "passed" },
  ]);
});

test("reporter flags get past npm and Rake", () => {
  expect(instrument("npm test", RUNNERS.jest)).toMatch(/^npm test -- --json/);
  expect(instrument("npm run build && npx vitest run", RUNNERS.vitest)).toMatch(/vitest run --reporter/);
  expect(instrument("bundle exec rake test", RUNNERS.rails)).toMatch(/rake test TESTOPTS=-v$/);
});
