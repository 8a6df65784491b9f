import { paragraphs, plural } from "../../text.ts";
import { recipeRefusal } from "../../workspace/databases.ts";
import { looksLikeTest, suiteFiles } from "../../workspace/tests/files.ts";
import type { TestRun } from "../../workspace/types.ts";
import { endOf } from "../gates/objections.ts";
import { TeamStop } from "../teams/types.ts";
import { cleanCopyAt, startFailure, type TestWorktree, testTree } from "../test-worktree.ts";

/** A repository with only such files has no project to run yet. */
const PAPERWORK = /(^|\/)(\.git\w+|licen[cs]e|readme|[^/]*\.md)$/i;

/** Runs set-up, the tests and the app on the untouched repository. The results are the build's baseline. */
export async function proveRecipe(worktree: TestWorktree): Promise<{ baseline: TestRun } | { failure: string }> {
  const { workspace, recipe } = worktree;
  // Another recipe would only work around a database that the user has to install.
  const refusal = await recipeRefusal(recipe);
  if (refusal) throw new TeamStop(refusal);

  const { tree } = workspace;
  const noTests: TestRun = { outcome: "no-tests", tests: [], tree, exitCode: 0, output: "", timedOut: false };
  const files = await workspace.files.list();
  // The gates prove this one later, when there are tests to run and an app to start.
  if (files.every((path) => PAPERWORK.test(path))) return { baseline: noTests };

  const setup = await (await cleanCopyAt(worktree, tree)).setUp();
  if (!setup.ok) return { failure: paragraphs("Set-up failed.", endOf(setup.output)) };

  const result = await testTree(worktree, tree, "Tests at the start");
  if (result.outcome === "broken" && files.some(looksLikeTest)) {
    return { failure: paragraphs(`The tests did not run: ${result.problem}`, result.output) };
  }
  // When no test loads at all, the cause is a missing dependency or variable, not old failures.
  if (result.tests.length > 0 && result.tests.every((test) => test.unloaded)) {
    return { failure: paragraphs("No test file loads.", result.output) };
  }

  const suites = suiteFiles(recipe.test?.format ?? "junit", files);
  if (result.tests.length === 0 && suites.length > 0) {
    return { failure: paragraphs(`The test command ran no test, though there is ${suites[0]}.`, result.output) };
  }
  const ran = new Set(result.tests.map(({ file }) => file));
  // Not every runner names files, and one that runs in a subfolder names them from there.
  const unrun = ran.has(undefined)
    ? []
    : suites.filter((path) => !ran.has(path) && ![...ran].some((file) => path.endsWith(`/${file}`)));
  if (unrun.length > 0) {
    const count = plural(unrun.length, "test file");
    worktree.journal.warn(`The recipe's test command leaves out ${count}, such as ${unrun[0]}. No gate runs those.`);
  }

  const failure = await startFailure(worktree);
  if (failure) return { failure: paragraphs("The app did not start.", failure) };
  return { baseline: result.outcome === "broken" ? noTests : result };
}
