import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { packagePath } from "../../src/package.ts";
import { openService } from "../../src/service.ts";
import { loadRecipe, saveRecipe } from "../../src/workspace/recipe/saved.ts";
import { Recipe } from "../../src/workspace/recipe/schema.ts";
import { call, calls, finish } from "../support/agents.ts";
import { describeWith } from "../support/programs.ts";
import { makeRepository } from "../support/repository.ts";
import { approvedBuild, BRANCH, IDEA, scriptedBuild } from "../support/scripted-build.ts";

const APP = packagePath("test/fixtures/faulty-app/base");
const nodeTests = { command: "node --test", format: "node" };

describeWith(["git", "bwrap", "chromium"], "conductor recipe", () => {
  test("accepts an app only when it shows data and both accounts sign in, and `try` then serves it", async () => {
    const paths = readdirSync(APP, { recursive: true }).filter((path) => path.includes("."));
    const { "seed.js": script, ...files } = Object.fromEntries(
      paths.map((path) => [path, readFileSync(join(APP, path), "utf8")]),
    );
    // An address that only the running app spells out.
    const tag = `<script src="https://\${"cdn"}.example.test/a.js"></script>`;
    const repo = makeRepository({ ...files, "lib/pages.js": files["lib/pages.js"].replace("</head>", tag) });
    const app = { test: nodeTests, start: { command: "node server.js", readyPath: "/login" } };
    const seeded = (names, text) => ({
      ...app,
      files: { "seed.js": script },
      seed: {
        command: "cp $RECIPE_FILES/seed.js . && node seed.js",
        accounts: names.map((name) => ({ username: `${name}@example.test`, password: "sample-password" })),
        signIn: { path: "/login" },
      },
      sample: { path: "/notes", text },
    });
    const proposals = [app, seeded(["ada", "nobody"], "Garden plan"), seeded(["ada", "ben"], "Garden plan")];
    const { cli, asked, settings } = await scriptedBuild({
      agents: { "engineering/set-up": proposals.map((recipe) => finish({ recipe })) },
    });
    const { run, stderr } = await cli("recipe", "--repo", repo.dir, "--yes");

    expect(run.baseline, stderr).toEqual({ passed: 1, failed: 0, skipped: 0 });
    expect(run.recipe).toEqual(await loadRecipe(repo.dir, settings));
    expect(run.recipe.assets).toEqual(["https://cdn.example.test/a.js"]);
    expect(run.final_report).toContain("Conductor keeps the file `seed.js`");
    const [, bare, stranger] = asked("engineering/set-up").map(({ last }) => last);
    expect(bare).toMatch(/needs two `seed.accounts`.*needs a `sample`/s);
    expect(stranger).toContain("Signing in as nobody@example.test");

    const env = { PATH: process.env.PATH, ...settings };
    const trying = spawn(process.execPath, [packagePath("bin/conductor.js"), "try", "main", "--repo", repo.dir], {
      env,
    });
    onTestFinished(() => trying.kill());
    const [url, account] = String(await once(trying.stdout, "data")).split("\n");
    expect(account).toBe("Sign in as ada@example.test with sample-password");
    expect((await fetch(`${url}/login`)).status).toBe(200);
    trying.kill("SIGINT");
    await once(trying, "exit");
    expect(repo.git("status", "--porcelain", "--ignored")).toBe("");
  });
});

describeWith(["git", "bwrap"], "a recipe that is refused", () => {
  test("has each error printed once, though the time in it differs", async () => {
    const failing = (cause, second) => ({
      test: nodeTests,
      setup: [`printf 'no %s\\nat 12:0${second}\\n' ${cause}; false`],
    });
    const [saved, ...proposals] = ["compiler", "compiler", "linker", "compiler", "linker"].map(failing);
    const { cli, asked, repo, settings } = await scriptedBuild({
      agents: { "engineering/set-up": [...proposals, { test: nodeTests }].map((recipe) => finish({ recipe })) },
    });
    await saveRecipe(repo.dir, Recipe.parse(saved), settings);
    const { run, stderr } = await cli("recipe", "--yes");

    expect(run.status, stderr).toBe("complete");
    expect(stderr.match(/no (compiler|linker)/g)).toEqual(["no compiler", "no linker"]);
    expect(stderr.match(/not accepted yet. Set-up failed/g)).toHaveLength(4);
    expect(asked("engineering/set-up").at(-1).toolResults.at(-1)).toContain("no linker");
  });
});

describeWith(["git", "bwrap"], "a recipe that is mended in mid-build", () => {
  const showsSetting = [
    {
      do: "command",
      command:
        'node -e "import(\'./notes.js\').then(({ count }) => console.log(count([1, 2])))"; echo "setting: $SETTING."',
    },
    { do: "expect_reply", has: "2 notes", criterion: "AC1" },
  ];
  const act = calls(call("act", { steps: showsSetting }));
  const testerThat = (excuse) => [
    act,
    ({ text }) => finish({ summary: "Tried it.", findings: [], ...(!text.includes("setting: on.") && excuse) }),
  ];
  const mended = { "engineering/set-up": finish({ recipe: { test: nodeTests, env: { SETTING: "on" } } }) };
  const blocked = { "qa/functional": testerThat({ blockedBy: "The setting is off." }) };

  test("because QA lacks something", async () => {
    const { cli, asked } = await approvedBuild({
      agents: { ...mended, "qa/functional": testerThat({ lacks: "SETTING=on" }) },
    });
    const { run, stderr } = await cli("build", IDEA, "--yes");
    expect(run.status, stderr).toBe("complete");
    expect(asked("engineering/set-up")[0].prompt).toContain("The functional check lacks this: SETTING=on");
    expect(run.final_report).toContain(`conductor try ${BRANCH} --repo `);
  });

  test("by an edit, though not by one that does not work", async () => {
    const { cli, repo, settings } = await approvedBuild({ agents: blocked });
    const { run: waiting } = await cli("build", IDEA, "--yes");
    const recipe = await loadRecipe(repo.dir, settings);
    await saveRecipe(repo.dir, { ...recipe, setup: ["false"] }, settings);
    expect((await cli("answer", waiting.id, "retry")).run.warnings.join()).toContain("Your edit does not work");
    await saveRecipe(repo.dir, { ...recipe, env: { SETTING: "on" } }, settings);
    expect((await cli("answer", waiting.id, "retry")).run.status).toBe("complete");
  });

  test("by a message", async () => {
    const listener = { json: { changesRequest: false, changesRecipe: true, reply: "I will mend the recipe." } };
    const { cli, asked, settings } = await approvedBuild({
      agents: { ...mended, ...blocked, "conductor/listener": listener },
    });
    const { run: waiting } = await cli("build", IDEA, "--yes");
    const service = await openService({ settings: () => settings });
    await service.tell(waiting.id, "Run it with SETTING=on").finally(() => service.close());
    expect((await cli("answer", waiting.id, "retry")).run.status).toBe("complete");
    expect(asked("engineering/set-up")[0].prompt).toContain("Run it with SETTING=on");
  });
});
