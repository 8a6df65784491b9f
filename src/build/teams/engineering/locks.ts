import type { Recipe } from "../../../workspace/recipe/schema.ts";
import { changedTestConfiguration, isProjectFile, isTestFile } from "../../../workspace/tests/configuration.ts";
import type { Workspace } from "../../../workspace/types.ts";
import type { Lock } from "../../tools/write.ts";

/** Tests, and what it takes to run them. Never the code that they judge. */
function authorMayWrite(path: string, recipe: Recipe): boolean {
  return isTestFile(path) || isProjectFile(path, recipe) || path === ".gitignore";
}

/** The paths that differ between two trees, other than the test author's. */
export async function changedCode(workspace: Workspace, recipe: Recipe, from: string, to: string): Promise<string[]> {
  const changes = await workspace.changedFiles(from, to);
  return changes.map(({ path }) => path).filter((path) => !authorMayWrite(path, recipe));
}

export function codeLock(workspace: Workspace, recipe: Recipe): Lock {
  return {
    advice:
      "You write tests and their configuration only. Put helpers in the test folder; the engineer writes the rest.",
    broken: (from, to) => changedCode(workspace, recipe, from, to),
  };
}

/** In a refactoring, the tests that were there at the start are what defines the behaviour to keep. */
export function codeAndOldTestsLock(workspace: Workspace, recipe: Recipe, startTree: string): Lock {
  const code = codeLock(workspace, recipe);
  return {
    advice: `${code.advice} In a refactoring the existing test files stay as they are, so write new ones.`,
    async broken(from, to) {
      const touched = (await workspace.changedFiles(startTree, to)).filter(({ status }) => status !== "added");
      return [...(await code.broken(from, to)), ...touched.map(({ path }) => path).filter(isTestFile)];
    },
  };
}

export function testLock(workspace: Workspace, recipe: Recipe): Lock {
  return {
    advice: "Tests, the test command and its configuration belong to the test author.",
    async broken(from, to) {
      const paths = (await workspace.changedFiles(from, to)).map(({ path }) => path);
      const configuration = await changedTestConfiguration(workspace, recipe, from, to);
      return [...new Set([...paths.filter(isTestFile), ...configuration])];
    },
  };
}
