// Prepares a build task's repository, and scores a branch with the task's hidden tests. See README.md.
import { execFileSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { cpSync, existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { packagePath } from "../../src/package.ts";
import { loadSettings } from "../../src/settings.ts";
import { detectRecipe } from "../../src/workspace/recipe/detect.ts";
import { openWorkspace } from "../../src/workspace/workspace.ts";

/** Where each task's hidden tests go in its repository. */
const HIDDEN_TESTS: Record<string, string> = {
  shelf: "test/acceptance.test.js",
  splitbill: "tests/test_acceptance.py",
  timespan: "test/acceptance.test.js",
};

const identity = ["-c", "user.name=Example", "-c", "user.email=example@example.com"];
const git = (dir: string, ...args: string[]) =>
  execFileSync("git", ["-C", dir, ...identity, ...args], { encoding: "utf8" }).trim();

function commitAll(dir: string, message: string): string {
  git(dir, "add", "--all");
  git(dir, "commit", "--quiet", "--message", message);
  return git(dir, "rev-parse", "HEAD");
}

function prepare(task: string, dir: string): void {
  if (existsSync(dir)) throw new Error(`${dir} already exists.`);
  cpSync(packagePath(`examples/${task}`), dir, { recursive: true });
  git(dir, "init", "--quiet", "--initial-branch=main");
  commitAll(dir, `Start ${task}`);
}

/** Works on a clone, in Conductor's sandbox, with the example's original test helpers. */
async function check(task: string, hidden: string, dir: string, branch: string): Promise<boolean> {
  const scratch = mkdtempSync(join(tmpdir(), "build-task-"));
  const repo = join(scratch, "repo");
  git(dir, "clone", "--quiet", "--branch", branch, ".", repo);
  const helpers = packagePath(`examples/${task}/test/support`);
  if (existsSync(helpers)) cpSync(helpers, join(repo, "test/support"), { recursive: true });
  cpSync(packagePath(`bench/build-tasks/${task}/${basename(hidden)}`), join(repo, hidden));

  const settings = loadSettings({ ...process.env, CONDUCTOR_HOME: join(scratch, "home") });
  const workspace = await openWorkspace({ runId: randomUUID(), repo, base: commitAll(repo, "Hidden tests"), settings });
  try {
    const recipe = await detectRecipe(workspace.files);
    if (!recipe) throw new Error("The branch no longer has a known stack.");
    workspace.useRecipe(recipe);
    const result = await workspace.runTests();
    const tests = result.tests.filter(({ file }) => file === hidden);
    const passed = tests.filter(({ status }) => status === "passed").length;
    for (const { status, id } of tests) console.log(`${status}  ${id}`);
    console.log(
      result.problem ? `${result.problem}\n${result.output}` : `${passed} of ${tests.length} hidden tests pass`,
    );
    return passed > 0 && passed === tests.length;
  } finally {
    await workspace.close();
    rmSync(scratch, { recursive: true, force: true });
  }
}

const [command, task = "", dir, branch] = process.argv.slice(2);
const hidden = HIDDEN_TESTS[task];
if (command === "prepare" && hidden && dir) {
  prepare(task, dir);
} else if (command === "check" && hidden && dir && branch) {
  process.exitCode = (await check(task, hidden, dir, branch)) ? 0 : 1;
} else {
  console.error(
    `Usage: task.ts prepare TASK DIR | check TASK DIR BRANCH\nTasks: ${Object.keys(HIDDEN_TESTS).join(", ")}`,
  );
  process.exitCode = 2;
}
