import { expect, test } from "vitest";
import { loadRecipe } from "../../src/workspace/recipe/saved.ts";
import { call } from "../support/agents.ts";
import { tempFolder } from "../support/folders.ts";
import { describeWith } from "../support/programs.ts";
import { makeRepository } from "../support/repository.ts";
import { DOUBLE, finish, MANIFEST, openTeam, PROJECT, shell, write } from "./harness.ts";

const SERVER = 'import http from "node:http";\nhttp.createServer((_, out) => out.end()).listen(process.env.PORT);';
const proposes = (command, more = {}) => [call("finish", { test: { command, format: "node" }, ...more })];

describeWith(["git", "bwrap"], "the recipe", () => {
  test("a known stack is approved before any paid call, and only once", async () => {
    const repo = makeRepository(PROJECT);
    const team = await openTeam(repo);
    const waiting = await team.start({ yes: false });
    expect(waiting.question).toMatchObject({ kind: "recipe", text: expect.stringContaining("npm test") });
    expect(team.server.requests).toEqual([]);

    expect((await team.engine.answer(waiting.id, "yes")).status).toBe("complete");
    expect(team.server.requests).toHaveLength(5);
    expect(repo.git("status", "--porcelain")).toBe("");

    const again = await team.start({ yes: false }, { budget: { tokens: 1 } });
    expect(again.question.kind).toBe("budget");
  });

  test("the architect takes the user's changes, and mends a recipe that does not run", async () => {
    const repo = makeRepository(PROJECT);
    const team = await openTeam(repo, { architect: [proposes("no-such-runner"), proposes("node --test")] });
    const { id } = await team.start({ yes: false });

    await team.engine.answer(id, "Do not use npm");
    expect(team.asked("architect")[0].prompt).toContain("Do not use npm");

    const second = await team.engine.answer(id, "approve");
    expect(second.question.text).toMatch(/The last recipe did not work.*not found/s);
    expect(team.asked("architect")[1].prompt).toContain("not found");
    expect(await loadRecipe(repo.dir, team.engine.settings)).toBeUndefined();

    expect((await team.engine.answer(id, "approve")).output.commands.test).toBe("node --test");
  });

  test("the architect adds the accounts of an app with a sign-in, which code cannot detect", async () => {
    const repo = makeRepository({
      ...PROJECT,
      "package.json": MANIFEST.replace('"test"', '"start":"node server.js","test"'),
      "server.js": SERVER,
      "login.html": '<input type="password">',
      "scripts/seed.js": "// Ada has three notes.",
    });
    const seed = { command: "true", accounts: [{ username: "ada", password: "seeded" }], signIn: { path: "/" } };
    const team = await openTeam(repo, { architect: [proposes("npm test", { start: { command: "npm start" }, seed })] });

    expect((await team.start()).status).toBe("complete");
    expect(team.asked("architect")[0].prompt).toContain("lacks `seed.accounts`");
    expect((await loadRecipe(repo.dir, team.engine.settings)).seed).toMatchObject(seed);
    expect(team.asked("orchestrator").at(-1).prompt).toContain("Ada has three notes");
  });

  test("a test command that runs none of the tests is refused, and one that runs only some is warned of", async () => {
    const { "package.json": _, ...files } = PROJECT;
    const test = 'require("node:test")("loads", () => {});';
    const repo = makeRepository({ ...files, "test/add.test.js": test, "test/more.test.js": test });
    const team = await openTeam(repo, {
      architect: [proposes("true"), proposes("node --test test/add.test.js")],
      "test-author": [{ status: 401 }],
    });
    const { warnings } = await team.start();

    expect(team.asked("architect")[1].prompt).toContain("ran no test, though there is test/add.test.js");
    expect(JSON.stringify(warnings)).toContain("leaves out 1 test file, such as test/more.test.js");
  });

  test("a set-up that keeps failing stops the build with its output, before any code is written", async () => {
    const repo = makeRepository({ "main.c": "" });
    const team = await openTeam(repo, {
      architect: [proposes("node --test", { setup: ["echo no compiler; exit 1"] })],
    });
    const { status, errorMessage } = await team.start();

    expect([status, team.asked("test-author").length]).toEqual(["failed", 0]);
    expect(errorMessage).toMatch(/no recipe that runs.*Set-up failed.*no compiler/s);
    expect(await loadRecipe(repo.dir, team.engine.settings)).toBeUndefined();
  });

  test("an empty folder gets the architect's recipe, and ends with tests and an app that starts", async () => {
    const tests =
      'import { test } from "node:test";\nimport { double } from "../math.js";\ntest("doubles", () => double(2));';
    const team = await openTeam(
      { dir: tempFolder(), head: null },
      {
        architect: [proposes("node --test", { start: { command: "node server.js" } })],
        "test-author": [
          [write("package.json", MANIFEST), finish()],
          [write("test/double.test.js", tests), finish()],
        ],
        engineer: [
          [write("math.js", DOUBLE), finish()],
          [shell(`echo '${SERVER}' > server.js`), finish()],
        ],
      },
    );
    const { output } = await team.start();

    expect(team.asked("test-author")[1].last).toContain("No new test fails");
    expect(team.asked("engineer")[1].last).toContain("the app does not start");
    expect(output.tests.added).toEqual([expect.stringContaining("doubles")]);
  });
});
