import { changedTestConfiguration, isProjectFile } from "../../../workspace/tests/configuration.ts";
import { seenChanges } from "../../gates/unseen.ts";
import type { Lock } from "../../tools/write.ts";
import type { EngineeringJob } from "./job.ts";

/** The paths that differ between two trees, other than tests and what it takes to run them. */
export async function changedCode({ workspace, recipe, isTest }: EngineeringJob, from: string, to: string) {
  const paths = (await workspace.changedFiles(from, to)).map(({ path }) => path);
  return paths.filter((path) => !isTest(path) && !isProjectFile(path, recipe) && path !== ".gitignore");
}

/** Whether the job has so far changed only what no test can see. */
export async function isUnseen(job: EngineeringJob): Promise<boolean> {
  return (await seenChanges(job, job.startTree, job.workspace.tree)).length === 0;
}

/** The test files that were there when the job began, and that `tree` has changed or lacks. */
export async function changedOldTests({ workspace, startTree, isTest }: EngineeringJob, tree: string) {
  const changes = await workspace.changedFiles(startTree, tree);
  return changes.filter(({ path, status }) => status !== "added" && isTest(path));
}

/** Keeps the test author from the code. In a refactoring, also from the old tests, which define what must be kept. */
export function testAuthorLock(job: EngineeringJob): Lock {
  const advice =
    "You write tests and their configuration only. Put helpers in the test folder; the engineer writes the rest.";
  if (!job.refactoring) return { advice, broken: (from, to) => changedCode(job, from, to) };
  return {
    advice: `${advice} In a refactoring the existing test files stay as they are, so write new ones.`,
    async broken(from, to) {
      const oldTests = await changedOldTests(job, to);
      return [...(await changedCode(job, from, to)), ...oldTests.map(({ path }) => path)];
    },
  };
}

export function engineerLock({ workspace, recipe, isTest }: EngineeringJob): Lock {
  return {
    advice: "Tests, the test command and its configuration belong to the test author.",
    async broken(from, to) {
      const paths = (await workspace.changedFiles(from, to)).map(({ path }) => path);
      const configuration = await changedTestConfiguration(workspace, recipe, from, to);
      return [...new Set([...paths.filter(isTest), ...configuration])];
    },
  };
}
