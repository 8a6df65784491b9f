import { execFileSync } from "node:child_process";
import { onTestFinished } from "vitest";
import { loadSettings } from "../../src/settings.ts";
import { Recipe } from "../../src/workspace/recipe/schema.ts";
import { openWorkspace } from "../../src/workspace/workspace.ts";
import { tempFolder } from "./folders.ts";

/** A repository on branch `main` with `files` in one commit: {dir, head, git(...args)}. */
export function makeRepository(files = {}) {
  const dir = tempFolder(files);
  const identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "commit.gpgSign=false"];
  const git = (...args: string[]) =>
    execFileSync("git", [...identity, ...args], { cwd: dir, encoding: "utf8" }).trimEnd();
  git("init", "--quiet", "--initial-branch=main");
  git("add", "--all");
  git("commit", "--quiet", "--allow-empty", "--message=Start");
  return { dir, head: git("rev-parse", "HEAD"), git };
}

/** A real workspace on a new repository, closed when the test ends: {workspace, repo, settings}. */
export async function openTestWorkspace(files = {}, recipe = undefined, variables = {}) {
  const repo = makeRepository(files);
  const settings = loadSettings({ ...process.env, CONDUCTOR_HOME: tempFolder(), ...variables });
  const workspace = await openWorkspace({ runId: "test-run", repo: repo.dir, base: repo.head, settings });
  onTestFinished(() => workspace.close());
  if (recipe) workspace.useRecipe(Recipe.parse(recipe));
  return { workspace, repo, settings };
}
