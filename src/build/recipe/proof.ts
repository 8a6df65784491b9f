import { maskWithLabels } from "../../credentials/mask.ts";
import { hashOf } from "../../engine/store/hash.ts";
import type { Run } from "../../engine/types.ts";
import { paragraphs } from "../../text.ts";
import { startsApp } from "../../workspace/recipe/parts.ts";
import type { Recipe } from "../../workspace/recipe/schema.ts";
import { uncountedTestFiles } from "../../workspace/tests/files.ts";
import type { CheckRun, TestRun, Workspace } from "../../workspace/types.ts";
import { endOf } from "../gates/objections.ts";
import { tally } from "../gates/tests.ts";
import type { TeamContext } from "../teams/types.ts";
import { appGaps, checkGaps, lockFileGaps, testFailure, testGaps } from "./gaps.ts";
import { visitApp } from "./visit.ts";

/** A repository with only such files has no project to run yet. */
const PAPERWORK = /(^|\/)(\.git\w+|licen[cs]e|readme|[^/]*\.md)$/i;

export interface Proof {
  baseline: TestRun;
  /** Why nothing can be built with the recipe. */
  failures: string[];
  /** What it leaves undone or unexplained. A new recipe may have none. */
  gaps: string[];
  /** Files on other sites that the app's pages load, and that the repository does not name. */
  assets?: string[];
}

export const isClean = ({ failures, gaps }: Proof): boolean => failures.length + gaps.length === 0;

export async function hasProject(workspace: Workspace, tree = workspace.tree): Promise<boolean> {
  return (await workspace.listAt(tree)).some((path) => !PAPERWORK.test(path));
}

/** Sets a recipe up in a new worktree, and sees whether its tests, checks and app do what it says. */
export async function proveRecipe(
  context: TeamContext,
  recipe: Recipe,
  worktree: () => Promise<Workspace>,
  { thorough = true } = {},
): Promise<Proof> {
  const { run, workspace } = context;
  const { tree } = workspace;
  const noTests: TestRun = { outcome: "no-tests", tests: [], tree, exitCode: 0, output: "", timedOut: false };
  // The gates prove this one later, when there are tests to run and an app to start.
  if (!(await hasProject(workspace))) return { baseline: noTests, failures: [], gaps: [] };

  // Each piece is journaled by what it depends on, so that mending the seed does not run the tests again.
  const { setup, env, databases, migrate, files, test, parts, start, seed, sample, checks } = recipe;
  const piece = <T>(name: string, input: unknown, work: (run: Run) => Promise<T>) => {
    const spelled = JSON.stringify([setup, env, databases, migrate, input]);
    const key = hashOf([tree, spelled, spelled.includes("RECIPE_FILES") && files]);
    return run.step(
      `${name}/${key}`,
      (step) => {
        step.checkTime();
        return work(step);
      },
      { kind: "tool" },
    );
  };

  const suites = [test, parts.map(({ name, folder, test }) => [name, folder, test])];
  const tested = await piece("tests", suites, async (step): Promise<TestRun | string> => {
    const copy = await worktree();
    const { ok, output } = await copy.setUp();
    if (!ok) return paragraphs("Set-up failed.", endOf(output));
    const result = await copy.runTests({ signal: step.signal });
    step.emit("tests", `Tests at the start: ${tally(result)}`, { tree, outcome: result.outcome });
    return { ...result, output: endOf(result.output) };
  });
  if (typeof tested === "string") return { baseline: noTests, failures: [tested], gaps: [] };

  const uncounted = await uncountedTestFiles(workspace, tested.tests);
  const failure = testFailure(recipe, tested, uncounted);
  const proof: Proof = {
    baseline: tested.outcome === "broken" ? noTests : tested,
    failures: failure ? [failure] : [],
    gaps: failure ? [] : testGaps(recipe, tested, uncounted),
  };
  if (thorough) {
    const commands = checks.map(({ folder, command }) => [folder, command]);
    const runs =
      checks.length === 0
        ? []
        : await piece("checks", commands, async ({ signal }): Promise<CheckRun[]> => {
            const runs = await (await worktree()).runChecks({ signal });
            return runs.map((check) => ({ ...check, output: maskWithLabels(check.output).slice(-2000) }));
          });
    proof.gaps.push(...checkGaps(recipe, runs), ...lockFileGaps(recipe, await workspace.listAt(tree)));
  }
  if (!startsApp(recipe)) return proof;

  const visit = await piece("app", [start, parts, seed, sample], (step) =>
    visitApp({ ...context, run: step }, recipe, thorough),
  );
  if (visit.failure) proof.failures.push(paragraphs("Starting or seeding the app failed.", visit.failure));
  else if (thorough) proof.gaps.push(...(await appGaps(workspace, recipe, visit)));
  return { ...proof, assets: visit.unnamedAssets };
}

/** The worktree in which recipes are tried. Each proof gets a new one, and the agent's shell works in the latest. */
export function trialWorktrees(workspace: Workspace) {
  let latest: Workspace | undefined;
  const withRecipe = async (recipe: Recipe | undefined) => {
    latest ??= await workspace.fork(workspace.tree);
    if (recipe) latest.useRecipe(recipe);
    return latest;
  };
  const close = async () => {
    await latest?.close();
    latest = undefined;
  };
  const fresh = (recipe: Recipe) => {
    let made: Promise<Workspace> | undefined;
    return () => {
      made ??= close().then(() => withRecipe(recipe));
      return made;
    };
  };
  return { withRecipe, fresh, close };
}
