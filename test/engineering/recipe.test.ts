import { expect, test } from "vitest";
import { loadRecipe } from "../../src/workspace/recipe/saved.ts";
import { call } from "../support/agents.ts";
import { tempFolder } from "../support/folders.ts";
import { describeWith } from "../support/programs.ts";
import { makeRepository } from "../support/repository.ts";
import { ADD, DOUBLE, DOUBLE_TEST, finish, MANIFEST, openTeam, PROJECT, shell, write } from "./harness.ts";

const SERVER = 'import http from "node:http";\nhttp.createServer((_, out) => out.end()).listen(process.env.PORT);';
const proposes = (command, more = {}) => [call("finish", { recipe: { test: { command, format: "node" }, ...more } })];
const STOPS_AFTER_SET_UP = { "test-author": [{ status: 401 }] };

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

  test("nothing runs before the user agrees, and nothing is saved before they approve", async () => {
    const repo = makeRepository({ ...PROJECT, "package.json": MANIFEST.replace('"test"', '"lint":"true","test"') });
    const team = await openTeam(repo, { "set-up": [proposes("npm test"), proposes("node --test")] });
    const refused = await team.engine.answer((await team.start({ yes: false })).id, "no");
    expect(refused.errorMessage).toContain("did not agree");
    expect(team.server.requests).toEqual([]);

    const { id } = await team.start({ yes: false });
    expect((await team.engine.answer(id, "yes")).question.text).toMatch(/Tests: 1 passed.*npm test/s);
    expect((await team.engine.answer(id, "Do not use npm")).question.text).toContain("node --test");
    expect(team.asked("set-up")[1].prompt).toContain("Do not use npm");
    expect(await loadRecipe(repo.dir, team.engine.settings)).toBeUndefined();
    expect((await team.engine.answer(id, "approve")).output.commands.test).toBe("node --test");
  });

  test("every test file is run or left out, and every failure is mended or explained", async () => {
    const cjs = (body) => `require("node:test")("works", () => { ${body} });`;
    const repo = makeRepository({
      "test/built.test.js": cjs('require("../built.js")'),
      "test/broken.test.js": cjs('throw new Error("an old bug")'),
      "e2e/browser.test.js": cjs(""),
    });
    const whole = {
      setup: ["touch built.js"],
      leftOut: [{ files: "e2e/", reason: "It needs a browser." }],
      knownFailures: [{ test: "broken.test.js", cause: "An old bug." }],
    };
    const command = "node --test test/*.js";
    const team = await openTeam(repo, {
      "set-up": [
        proposes("true"),
        proposes(command),
        proposes(command, { setup: whole.setup }),
        [shell("ls built.js")],
        proposes(command, whole),
      ],
      ...STOPS_AFTER_SET_UP,
    });
    await team.start();

    const [, none, bare, built, listing] = team.asked("set-up").map(({ last }) => last);
    expect(none).toContain("ran no test, though there is");
    expect(bare).toMatch(/e2e\/browser.test.js.*2 tests failed.*Cannot find module/s);
    expect(built).toMatch(/1 test failed.*an old bug/s);
    expect(listing).toContain("Exit code 0");
    expect(await loadRecipe(repo.dir, team.engine.settings)).toMatchObject(whole);
  });

  test("a set-up that keeps failing stops the build with its output, before any code is written", async () => {
    const repo = makeRepository({ "main.c": "" });
    const team = await openTeam(repo, { "set-up": [proposes("node --test", { setup: ["echo no compiler; exit 1"] })] });
    const { status, errorMessage } = await team.start();

    expect([status, team.asked("test-author").length]).toEqual(["failed", 0]);
    expect(errorMessage).toMatch(/no recipe that runs.*Set-up failed.*no compiler/s);
    expect(await loadRecipe(repo.dir, team.engine.settings)).toBeUndefined();
  });

  test("the project's checks are a gate that does not blame old failures", async () => {
    const repo = makeRepository({ ...PROJECT, "package.json": '{"type":"module"}', "math.js": `${ADD}// TODO: old\n` });
    const check = { name: "lint", command: "! grep -Hn TODO *.js" };
    const team = await openTeam(repo, {
      "set-up": [
        proposes("node --test", {
          checks: [check, { name: "types", command: "no-such-checker", failsBecause: "Old." }],
        }),
        proposes("node --test", { checks: [{ ...check, failsBecause: "An old TODO." }] }),
      ],
      engineer: [
        [write("math.js", `${DOUBLE}// TODO: old\n// TODO: new\n`), finish()],
        [write("math.js", `${DOUBLE}// TODO: old\n`), finish()],
      ],
    });
    expect((await team.start()).status).toBe("complete");
    expect(team.asked("set-up")[1].last).toMatch(/check lint fails.*check types did not run/s);
    const objection = team.asked("engineer")[1].last;
    expect(objection).toMatch(/own checks fail: lint.*TODO: new/s);
    expect(objection).not.toContain("TODO: old");
  });

  test("the first build adds the test runner where there is none", async () => {
    const repo = makeRepository({ "package.json": '{"type":"module"}', "math.js": ADD });
    const tests = { command: "npm test", format: "node", toAdd: "A test script." };
    const team = await openTeam(repo, {
      "set-up": [proposes("npm test"), proposes("", { test: tests })],
      "test-author": [[write("package.json", MANIFEST), write("test/double.test.js", DOUBLE_TEST), finish()]],
    });
    expect((await team.start()).output.tests.passed).toBe(1);
    expect(team.asked("set-up")[1].last).toContain("`toAdd` must say");
    expect(team.asked("test-author")[0].prompt).toContain("A test script.");
  });

  test("an empty folder gets the agent's recipe, and ends with tests and an app that starts", async () => {
    const tests =
      'import { test } from "node:test";\nimport { double } from "../math.js";\ntest("doubles", () => double(2));';
    const team = await openTeam(
      { dir: tempFolder(), head: null },
      {
        "set-up": [proposes("node --test", { start: { command: "node server.js" } })],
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
