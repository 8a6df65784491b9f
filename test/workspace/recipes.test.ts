import { writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { describeRecipe } from "../../src/workspace/recipe/describe.ts";
import { detectRecipe } from "../../src/workspace/recipe/detect.ts";
import { loadRecipe, saveRecipe } from "../../src/workspace/recipe/saved.ts";
import { Recipe } from "../../src/workspace/recipe/schema.ts";
import { changedTestConfiguration, isProjectFile } from "../../src/workspace/tests/configuration.ts";
import { testFileMatcher } from "../../src/workspace/tests/files.ts";
import { tempFolder } from "../support/folders.ts";

const detect = (files) =>
  detectRecipe({ list: async () => Object.keys(files), read: async (path) => files[path] ?? "" });
const json = JSON.stringify;
const recipeFor = (command, format = "node") => Recipe.parse({ test: { command, format } });

test("a Node web app gets its scripts, a database and test values", async () => {
  const scripts = { test: "vitest", start: "node server.js", migrate: "node migrate.js", seed: "node seed.js" };
  const recipe = await detect({
    "package.json": `\uFEFF${json({ scripts, dependencies: { pg: "8" } })}`,
    "package-lock.json": "{}",
    ".env": "THEME=private",
    ".env.example": "PORT=3000\r\nSESSION_SECRET=\r\nDB=postgres://localhost/real\r\nTHEME=dark\r\n",
  });
  expect(recipe).toMatchObject({
    setup: ["npm install"],
    test: { command: "npm test", format: "vitest" },
    start: { command: "npm run start" },
    databases: ["postgres"],
    migrate: "npm run migrate",
    seed: { command: "npm run seed" },
  });
  expect(recipe.env).toEqual({
    SESSION_SECRET: expect.stringContaining("test-value"),
    DB: "$DATABASE_URL",
    THEME: "dark",
  });
});

test.each([
  ["Node with no tests yet", { "package.json": "{}" }, "node --test", "node"],
  [
    "pnpm and Jest",
    { "package.json": json({ scripts: { test: "pnpm unit", unit: "jest" } }), "pnpm-lock.yaml": "" },
    "pnpm test",
    "jest",
  ],
  [
    "Python with a package.json for assets",
    { "requirements.txt": "", "package.json": "{}" },
    "python -m pytest",
    "pytest",
  ],
  ["Go", { "go.mod": "" }, "go test ./...", "go"],
  ["Rails", { Gemfile: "", "bin/rails": "" }, "bin/rails test", "rails"],
  ["RSpec", { Gemfile: "", ".rspec": "" }, "bundle exec rspec", "rspec"],
  ["Rust", { "Cargo.toml": "" }, "cargo test --offline --no-fail-fast", "cargo"],
  ["a Makefile", { Makefile: "all:\ncheck: all\n" }, "make check", "tap"],
])("recognises %s", async (_, files, command, format) => {
  expect((await detect(files)).test).toEqual({ command, format });
});

test("proposes nothing for an empty folder or an unknown runner", async () => {
  expect(await detect({})).toBeUndefined();
  expect(await detect({ "package.json": json({ scripts: { test: "./own-runner" } }) })).toBeUndefined();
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
