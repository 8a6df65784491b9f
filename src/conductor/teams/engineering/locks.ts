import type { Recipe } from "../../../workspace/recipe/schema.ts";
import { changedTestConfiguration, isProjectFile, isTestFile } from "../../../workspace/tests/configuration.ts";
import type { Workspace } from "../../../workspace/types.ts";
import type { Lock } from "../../tools/write.ts";

/** Tests, and what it takes to run them. Never the code that they judge. */
export function authorMayWrite(path: string, recipe: Recipe): boolean {
  return isTestFile(path) || isProjectFile(path, recipe) || path === ".gitignore";
}

export function codeLock(workspace: Workspace, recipe: Recipe): Lock {
  return {
    advice:
      "You write tests and their configuration only. Put helpers in the test folder; the engineer writes the rest.",
    async broken(from, to) {
      const changes = await workspace.changedFiles(from, to);
      return changes.map(({ path }) => path).filter((path) => !authorMayWrite(path, recipe));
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
