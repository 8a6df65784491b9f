import { writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { describeRecipe } from "../../src/workspace/recipe/describe.ts";
import { guessRecipe } from "../../src/workspace/recipe/guess.ts";
import { loadRecipe, saveRecipe } from "../../src/workspace/recipe/saved.ts";
import { Recipe } from "../../src/workspace/recipe/schema.ts";
import { changedTestConfiguration, isProjectFile } from "../../src/workspace/tests/configuration.ts";
import { testFileMatcher, uncountedTestFiles } from "../../src/workspace/tests/files.ts";
import { tempFolder } from "../support/folders.ts";

const json = JSON.stringify;
const recipeFor = (command, format = "node") => Recipe.parse({ test: { command, format } });

test.each([
  ["a plain library", `\uFEFF${json({ scripts: { test: "node --test" } })}`, true],
  ["a dependency", json({ scripts: { test: "node --test" }, devDependencies: { a: "1" } }), false],
  ["another script", json({ scripts: { test: "node --test", lint: "eslint" } }), false],
  ["two runners", json({ scripts: { test: "node --test && jest" } }), false],
  ["no manifest", undefined, false],
])("code guesses only the simplest recipe: %s", async (_, manifest, isGuessed) => {
  const guess = await guessRecipe({ tree: "", readAt: async () => manifest });
  expect(guess?.test.command).toBe(isGuessed ? "npm test" : undefined);
});

test.each([
  [{}, /test/],
  [{ parts: [{ name: "api", folder: "../other", test: { command: "x", format: "tap" } }] }, /inside the repository/],
  [{ test: { command: "x", format: "tap" }, files: { "../seed.js": "" } }, /files/],
  [{ test: { command: "x", format: "tap" }, parts: [{ name: "api" }, { name: "api" }] }, /name of its own/],
])("refuses the recipe %j", (recipe, cause) => {
  expect(() => Recipe.parse(recipe)).toThrow(cause);
});

test("where the runner names no file, a test file counts by the tests that it holds", async () => {
  const files = {
    "a_test.go": "func TestAdds(t *testing.T) {}",
    "b_test.go": "func TestBehindATag(t *testing.T) {}",
    "helpers_test.go": "func TestMain(m *testing.M) {}\nfunc ExampleSum() {}",
    "src/test/java/OrderTest.java": "public class OrderTest {}",
    "src/test/java/SlowIT.java": "public class SlowIT {}",
    "test/cookie.js": "it('sets a cookie', () => {})",
    "tests/api.rs": "fn parses() {}",
    "shop/tests.py": "class Shop: pass",
    "tests/test_heir.py": "class TestHeir(TestBase): pass",
    "test/fixtures/old.test.js": "x",
    "config/webpack/test.js": "x",
  };
  const ids = [
    "example.org/a > TestAdds/empty",
    "org.shop.OrderTest > totals",
    "Cookie > sets a cookie",
    "tests/api.rs > parses",
    "tests/test_base.py > tests.test_heir.TestHeir > test_loads",
  ];
  const workspace = { listAt: async () => Object.keys(files), readAllAt: async () => new Map(Object.entries(files)) };
  expect(
    await uncountedTestFiles(
      workspace,
      ids.map((id) => ({ id })),
    ),
  ).toEqual(["b_test.go", "src/test/java/SlowIT.java", "shop/tests.py"]);
});

test("a recipe is saved in the data folder, and a broken one names its file and field", async () => {
  const settings = { CONDUCTOR_HOME: tempFolder() };
  const recipe = recipeFor("npm test");
  const file = await saveRecipe("/projects/shop", recipe, settings);
  expect(await loadRecipe("/elsewhere/shop", settings)).toBeUndefined();
  writeFileSync(file, `\uFEFF${json(recipe)}`, "utf16le");
  expect(await loadRecipe("/projects/shop", settings)).toEqual(recipe);
  writeFileSync(file, json({ test: { command: "x", format: "unknown" } }));
  await expect(loadRecipe("/projects/shop", settings)).rejects.toThrow(/shop-\w+\.json.*test\.format/s);
});

test("nothing in a command can hide from the user who approves it", () => {
  expect(describeRecipe(recipeFor("a `b`\n\u001b[2Kc"))).toBe("- Tests (node): `` a `b`\\u{a}\\u{1b}[2Kc ``");
});

const scripts = { test: "npm run unit", unit: "node --test" };
test.each([
  ["a new dependency", "package.json", json({ scripts }), json({ scripts, dependencies: { a: "1" } }), false],
  ["an unrelated script", "package.json", json({ scripts }), json({ scripts: { ...scripts, lint: "x" } }), false],
  [
    "a script that the test script calls",
    "package.json",
    json({ scripts }),
    json({ scripts: { ...scripts, unit: "true" } }),
    true,
  ],
  ["a new hook", "package.json", json({ scripts }), json({ scripts: { ...scripts, preunit: "rm test/*" } }), true],
  ["a Python dependency", "pyproject.toml", "[project]", "[project]\ndependencies=['a']", false],
  ["pytest's options", "pyproject.toml", "[project]", "[tool.pytest.ini_options]\naddopts='-k easy'", true],
  ["a new conftest.py", "src/conftest.py", undefined, "", true],
  ["the Makefile", "Makefile", "a", "b", true],
  ["source code", "src/app.js", "a", "b", false],
])("%s: the test configuration is pinned or free", async (_, path, before, after, pinned) => {
  const workspace = { changedFiles: async () => [{ path }], readAt: async (revision) => ({ before, after })[revision] };
  expect(await changedTestConfiguration(workspace, recipeFor("make test"), "before", "after")).toEqual(
    pinned ? [path] : [],
  );
});

test("tells tests and project files from source", () => {
  const paths = [
    "tests/helpers.py",
    "src/a.test.ts",
    "a_test.go",
    "src/contest.js",
    "package.json",
    "vitest.config.ts",
  ];
  expect(paths.filter(testFileMatcher(["node"]))).toEqual(paths.slice(0, 3));
  expect(paths.filter((path) => isProjectFile(path, recipeFor("npm test")))).toEqual(paths.slice(4));
});

test.each([
  ["vitest", "spec/openapi.yaml", false],
  ["rspec", "spec/openapi.yaml", false],
  ["rspec", "spec/models/user.rb", true],
  ["rspec", "spec/fixtures/users.yml", true],
  ["vitest", "src/ab-test.ts", false],
  ["jest", "src/ab-test.js", false],
  ["node", "src/ab-test.js", true],
  ["vitest", "docker-compose.test.yml", false],
  ["vitest", "tools/ab_test.py", false],
  ["pytest", "tools/ab_test.py", true],
  ["junit", "app/OrderTest.java", true],
])("to %s, %s is a test: %s", (format, path, isTest) => {
  expect(testFileMatcher([format])(path)).toBe(isTest);
});

test("a file that the runner ran as a test is one, but not a source file that holds tests", () => {
  const reported = [{ file: "src/login-test.ts" }, { file: "src/money.ts" }];
  expect(reported.map(({ file }) => testFileMatcher(["vitest"], reported)(file))).toEqual([true, false]);
});
