// A reviewer's proof is a new test file. Code runs it with the project's suite on the branch, and then on the base.
import { posix } from "node:path";
import { z } from "zod";
import { hashOf } from "../../engine/store/hash.ts";
import { paragraphs } from "../../text.ts";
import { isProjectFile } from "../../workspace/tests/configuration.ts";
import { FileRefusal, type TestRun } from "../../workspace/types.ts";
import { failures } from "../gates/tests.ts";
import { cleanCopyAt, type TestWorktree, testTree } from "../test-worktree.ts";
import type { ReviewJob } from "./job.ts";
import { describeFailures } from "./suite.ts";

export const TestFile = z.object({
  path: z.string().min(1).max(300).describe("A new file, named and placed so that the project's test command runs it."),
  content: z.string().min(1).max(20_000).describe("The whole file. It expects what correct code does."),
});
export type TestFile = z.infer<typeof TestFile>;

export interface ProofTrial {
  /** `regression`: it fails on the branch and passes on the base. `fails`: it passes on neither. */
  outcome: "regression" | "fails" | "unproven";
  /** What the runner said, or why the file proves nothing. */
  detail: string;
}

const unproven = (...why: string[]): ProofTrial => ({ outcome: "unproven", detail: paragraphs(...why) });

/** `onBranch` is the suite on the branch without the file. */
export async function tryTest(
  job: ReviewJob,
  onBranch: TestRun,
  { path: given, content }: TestFile,
): Promise<ProofTrial> {
  const path = posix.normalize(given);
  const file = { path, content };
  if (!job.isTest(path) || isProjectFile(path, job.recipe)) return unproven(`${path} is not named as a test file.`);
  for (const revision of [job.base, job.commit]) {
    if ((await job.workspace.readAt(revision, path)) !== undefined) return unproven(`${path} exists. Use a new name.`);
  }

  const runOn = (tree: string, label: string) => job.inTurn(() => testWithFile(job, tree, file, label));
  const after = await runOn(onBranch.tree, "A reviewer's test on the branch");
  if (typeof after === "string") return unproven(after);
  if (after.outcome === "broken") return unproven(`The tests did not run. ${after.problem}`, after.output);
  const known = new Set(onBranch.tests.map(({ id }) => id));
  const own = after.tests.filter(({ id }) => !known.has(id));
  const failing = failures({ ...after, tests: own });
  if (own.length === 0) return unproven("The project's test command ran no test of this file.", after.output);
  if (failing.length === 0) return unproven("It passes on the branch.");
  const detail = describeFailures(failing.slice(0, 1), after);
  if (failing.some(({ unloaded }) => unloaded)) return unproven("It does not load or compile.", detail);

  const before = await runOn(job.baseline.tree, "A reviewer's test on the base");
  const passed = typeof before === "string" ? [] : before.tests.filter(({ status }) => status === "passed");
  const lost = failing.filter(({ id }) => passed.some((test) => test.id === id));
  return lost.length > 0
    ? { outcome: "regression", detail: describeFailures(lost.slice(0, 1), after) }
    : { outcome: "fails", detail };
}

/** The suite on a tree with the file written, or why the file cannot go there. */
export async function testWithFile(
  worktree: TestWorktree,
  tree: string,
  file: TestFile,
  label: string,
): Promise<TestRun | string> {
  const added = await worktree.journal.step(`proof/${tree}/${hashOf(file)}`, async (run) => {
    const copy = await cleanCopyAt(worktree, tree);
    try {
      await copy.change(run, "write", () => copy.files.write(file.path, file.content));
    } catch (error) {
      if (error instanceof FileRefusal) return { refusal: error.message };
      throw error;
    }
    // A link could have led the write to a file of the project.
    const changes = await copy.changedFiles(tree, copy.tree);
    const isKept = changes.every(({ path }) => path === file.path) && (await copy.readAt(copy.tree, file.path));
    return isKept ? { tree: copy.tree } : { refusal: `Git would not keep ${file.path}.` };
  });
  return added.tree === undefined ? added.refusal : testTree(worktree, added.tree, label);
}
