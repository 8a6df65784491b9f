import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { recipeRefusal } from "../../src/workspace/databases.ts";
import { Recipe } from "../../src/workspace/recipe/schema.ts";
import { AppFailure } from "../../src/workspace/types.ts";
import { inRun } from "../support/engine.ts";
import { describeWith } from "../support/programs.ts";
import { openTestWorkspace } from "../support/repository.ts";

const anyTests = { command: "true", format: "tap" };
const server = (version) => `
  const { execFileSync } = require("node:child_process");
  require("node:http").createServer((request, reply) => {
    const sql = request.method === "POST" ? "insert into notes values (1)" : "select count(*) from notes";
    const answer = process.env.DB ? execFileSync("psql", [process.env.DB, "-Atc", sql]) : "";
    reply.end("${version} " + answer);
  }).listen(process.env.PORT, "localhost", () => console.log("listening"));`;
const get = async (url) => (await (await fetch(url)).text()).trim();

describeWith(["git", "bwrap"], "the app under test", () => {
  test("runs the commit that was named, and stops with its workspace", async () => {
    const recipe = { test: anyTests, start: { command: "node server.js" } };
    const { workspace, repo, settings } = await openTestWorkspace({ "server.js": server("old") }, recipe);
    await inRun((run) => workspace.change(run, "edit", () => workspace.files.write("server.js", server("new"))));
    const commit = await workspace.commit("Change", repo.head);
    const [before, after] = await Promise.all([repo.head, commit].map((hash) => workspace.startApp(hash)));
    expect([await get(before.url), await get(after.url)]).toEqual(["old", "new"]);
    expect(after.logs()).toContain("listening");

    await before.stop();
    await expect(fetch(before.url)).rejects.toThrow();
    expect([before.isRunning(), after.isRunning()]).toEqual([false, true]);
    await workspace.close();
    expect(after.isRunning()).toBe(false);
    expect(readdirSync(join(settings.CONDUCTOR_HOME, "worktrees/test-run"))).toEqual([]);
  });

  test("a crash at the start is reported with the app's output", async () => {
    const { workspace, repo } = await openTestWorkspace(
      {},
      { test: anyTests, start: { command: "echo no config; exit 4" } },
    );
    const failure = await workspace.startApp(repo.head).catch((error) => error);
    expect(failure).toBeInstanceOf(AppFailure);
    expect(failure.message).toMatch(/exit code 4.*no config/s);
  });
});

describeWith(["git", "bwrap", "initdb", "psql", "redis-server", "redis-cli", "curl"], "throwaway databases", () => {
  const recipe = {
    test: anyTests,
    start: { command: "node server.js" },
    env: { DB: "$DATABASE_URL" },
    databases: ["postgres"],
    migrate: "psql -qc 'create table notes (id int)'",
    seed: { command: "curl -sX POST $APP_URL", accounts: [{ username: "first", password: "one" }] },
  };

  test("each instance has its own migrated and seeded data", async () => {
    const { workspace, repo } = await openTestWorkspace({ "server.js": server("notes") }, recipe);
    const [one, other] = await Promise.all([workspace.startApp(repo.head), workspace.startApp(repo.head)]);
    await fetch(one.url, { method: "POST" });
    expect([await get(one.url), await get(other.url)]).toEqual(["notes 2", "notes 1"]);
    expect(one.accounts).toEqual(recipe.seed.accounts);
  });

  test("each command starts with new data, and still runs when the migration is broken", async () => {
    const { workspace } = await openTestWorkspace({}, { ...recipe, databases: ["postgres", "redis"] });
    const count = `psql -qAtc 'insert into notes values (1); select count(*) from notes'; redis-cli -u "$REDIS_URL" --user default incr n 2>/dev/null`;
    expect([(await workspace.exec(count)).output, (await workspace.exec(count)).output]).toEqual(["1\n1\n", "1\n1\n"]);

    workspace.useRecipe(
      Recipe.parse({ ...recipe, databases: ["sqlite"], migrate: 'touch "$SQLITE_PATH" && echo bad column; false' }),
    );
    expect((await workspace.exec("echo ran")).output).toMatch(/bad column.*ran/s);
    expect(await workspace.runTests()).toMatchObject({ outcome: "broken", output: "bad column\n" });
  });

  test("a missing server is named with how to install it", () => {
    expect(recipeRefusal({ databases: ["redis"] }, "/nowhere")).toContain("apt install redis-server");
  });
});
