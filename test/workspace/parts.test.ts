import { execFileSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { blamed } from "../../src/build/gates/project-checks.ts";
import { lockFileGaps } from "../../src/build/recipe/gaps.ts";
import { loadSettings } from "../../src/settings.ts";
import { Recipe } from "../../src/workspace/recipe/schema.ts";
import { openWorkspace } from "../../src/workspace/workspace.ts";
import { tempFolder } from "../support/folders.ts";
import { describeWith } from "../support/programs.ts";
import { makeRepository, openTestWorkspace } from "../support/repository.ts";

const testFile = (body) => `require("node:test")("works", () => { ${body} });`;
const server = (answer) =>
  `require("node:http").createServer(async (_, out) => out.end(${answer})).listen(process.env.PORT);`;
const nodeTests = { command: "node --test", format: "node" };

async function openOn(repo, base) {
  const settings = loadSettings({ ...process.env, CONDUCTOR_HOME: tempFolder() });
  const workspace = await openWorkspace({ runId: "test-run", repo, base, settings });
  onTestFinished(() => workspace.close());
  return workspace;
}

describeWith(["git", "bwrap"], "real projects", () => {
  test("each part has its own folder, tests and server, behind one origin", async () => {
    const files = {
      "api/a.test.js": testFile("throw 1"),
      "api/server.js": server('"from the API"'),
      "web/a.test.js": testFile(""),
      "web/server.js": server('"page " + await (await fetch(process.env.BACKEND)).text()'),
    };
    const parts = [
      { name: "api", folder: "api", test: nodeTests, start: { command: "node server.js", paths: ["/api"] } },
      { name: "web", folder: "web", test: nodeTests, start: { command: "node server.js" } },
    ];
    const { workspace, repo } = await openTestWorkspace(files, { parts, env: { BACKEND: "$API_URL" } });
    expect(await workspace.runTests()).toMatchObject({
      outcome: "failed",
      tests: [
        { file: "api/a.test.js", status: "failed" },
        { file: "web/a.test.js", status: "passed" },
      ],
    });
    const { url } = await workspace.startApp(repo.head);
    const get = async (path) => (await fetch(url + path)).text();
    expect(await get("/api/items?all")).toBe("from the API");
    expect(await get("/apiary")).toBe("page from the API");
  });

  test("a submodule that the user has is there, and stays out of the change", async () => {
    const [data, repo] = [makeRepository({ "cases.txt": "one" }), makeRepository({ "a.txt": "" })];
    repo.git("-c", "protocol.file.allow=always", "submodule", "add", "--quiet", data.dir, "test/data");
    repo.git("commit", "--quiet", "--message=Add the data");
    const workspace = await openOn(repo.dir, repo.git("rev-parse", "HEAD"));
    expect((await workspace.exec("cat test/data/cases.txt; echo two > test/data/cases.txt")).output).toBe("one");
    expect((await workspace.exec("cat test/data/cases.txt")).output).toBe("one");
    expect(await workspace.snapshot()).toBe(repo.git("rev-parse", "HEAD^{tree}"));
  });

  test("a sparse, partial clone has all its files", async () => {
    const origin = makeRepository({ "a.txt": "", "deep/b.txt": "fetched" });
    origin.git("config", "uploadpack.allowFilter", "true");
    const clone = tempFolder();
    execFileSync("git", ["clone", "--quiet", "--sparse", "--filter=blob:none", `file://${origin.dir}`, clone]);
    expect(await (await openOn(clone, origin.head)).files.read("deep/b.txt")).toBe("fetched");
  });

  test("set-up gets Corepack's settings, but not its token, and a place for programs", async () => {
    const setup = [
      'mkdir -p $TOOLS/bin; (echo cat "<<END"; env | grep COREPACK; echo END) > $TOOLS/bin/seen; chmod +x $TOOLS/bin/seen',
    ];
    const variables = { COREPACK_INTEGRITY_KEYS: "0", COREPACK_NPM_TOKEN: "private" };
    const { workspace } = await openTestWorkspace({}, { setup, test: nodeTests }, variables);
    const { output } = await workspace.exec("seen");
    expect(output).toContain("COREPACK_INTEGRITY_KEYS=0");
    expect(output).not.toContain("private");
  });

  test("Node's headers and the user's Gradles and Pythons are in reach, but not the rest of Gradle's folder", async () => {
    const home = tempFolder();
    mkdirSync(join(home, "wrapper/dists/gradle-9"), { recursive: true });
    mkdirSync(join(home, "uv/python/cpython-3"), { recursive: true });
    writeFileSync(join(home, "gradle.properties"), "password=private");
    const recipe = { test: { command: "gradle test && uv sync && npm test", format: "junit" } };
    const { workspace } = await openTestWorkspace({}, recipe, { GRADLE_USER_HOME: home, XDG_DATA_HOME: home });
    const { output } = await workspace.exec(
      "ls $GRADLE_VERSIONS $UV_PYTHON_INSTALL_DIR $npm_config_nodedir/include/node/node.h; cat $GRADLE_VERSIONS/../../gradle.properties",
    );
    expect(output).toMatch(/^\S+node\.h$.*^cpython-3$.*^gradle-9$/ms);
    expect(output).not.toContain("private");
  });
});

test("of a check that already failed, only new lines under a changed file are blamed", () => {
  const run = (output) => ({ folder: "web", exitCode: 1, output });
  const before = run("src/a.js\n  3:1  error  no-var\n\nsrc/b.js\n  1:1  error  eqeqeq\n\n2 problems");
  const moved = run("src/a.js\n  14:1  error  no-var\n\nsrc/b.js\n  1:1  error  eqeqeq\n\n2 problems");
  const worse = run("src/a.js\n  14:1  error  no-var\n  20:1  error  no-var\n\n2 problems");
  expect(blamed(moved, before, ["web/src/a.js"])).toEqual([]);
  expect(blamed(worse, before, ["web/src/a.js"])[0].output).toBe("src/a.js: 20:1  error  no-var");
});

test("set-up must use a lock file's own manager, and leave room for a new dependency", () => {
  const gapsOf = (setup) => lockFileGaps(Recipe.parse({ setup: [setup], test: nodeTests }), ["uv.lock"]).join();
  expect(gapsOf("pip install uvicorn")).toContain("does not install from uv.lock");
  expect(gapsOf("uv sync --frozen")).toContain("no build could add a dependency");
  expect(gapsOf("$TOOLS/bin/uv sync")).toBe("");
});
