import { expect, test } from "vitest";
import { isIdleWorkflow } from "../../src/build/recipe/briefing.ts";
import { testGaps } from "../../src/build/recipe/gaps.ts";
import { Recipe } from "../../src/workspace/recipe/schema.ts";
import { instrument, RUNNERS } from "../../src/workspace/tests/runners.ts";

const recipeWith = (more = {}) => Recipe.parse({ test: { command: "jest", format: "jest" }, ...more });

test("a failure in two parts is told once, and one known failure covers both", () => {
  const tests = ["node", "edge"].map((part) => ({
    id: `${part} > a.test.js > rounds`,
    status: "failed",
    message: `Expected 2\n    at ${part}.js:1`,
  }));
  const run = { outcome: "failed", tests, output: "Expected 2" };
  const [gap] = testGaps(recipeWith(), run, []);
  expect(gap.match(/Expected 2/g)).toHaveLength(1);
  expect(gap).toContain("edge > a.test.js > rounds");
  expect(testGaps(recipeWith({ knownFailures: [{ test: "rounds", cause: "A bug." }] }), run, [])).toEqual([]);
});

test("Minitest keeps its own output in a project that has other reporters", () => {
  expect(instrument("bin/rails test", RUNNERS.rails)).toMatch(/^export .* VIM=1\n/);
});

test.each([
  ["go.yml", "on: [push]\nrun: go test ./...", false],
  ["label.yml", "on: pull_request\nname: Check labels\nruns-on: ubuntu-latest", true],
  ["bump.yml", "on: schedule\nrun: pre-commit autoupdate && git push", true],
  ["release.yml", "on: push\nrun: npm test && npm publish", true],
])("the workflow %s is kept from the agent's first message or not", (name, text, isIdle) => {
  expect(isIdleWorkflow(`.github/workflows/${name}`, text)).toBe(isIdle);
});
