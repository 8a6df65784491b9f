import { posix } from "node:path";
import type { CheckRun } from "../../workspace/types.ts";
import { hasProject } from "../recipe/proof.ts";
import { checkTree, type TestWorktree } from "../test-worktree.ts";

const OUTPUT_CHARACTERS = 3600;

/** The project's own lint, type and format checks that `tree` fails and `oldTree` is not to blame for. */
export async function newlyFailingChecks(worktree: TestWorktree, oldTree: string, tree: string): Promise<CheckRun[]> {
  if (worktree.recipe.checks.length === 0) return [];
  const now = await checkTree(worktree, tree);
  if (now.every(({ exitCode }) => exitCode === 0)) return [];
  const changed = (await worktree.workspace.changedFiles(oldTree, tree)).map(({ path }) => path);
  // A project that starts from nothing has no old failures.
  const isNew = !(await hasProject(worktree.workspace, oldTree));
  const before = isNew ? [] : await checkTree(worktree, oldTree);
  return now.flatMap((check, index) => blamed(check, before[index], changed));
}

/** A check that failed before as well is blamed only for new lines about the files that changed. */
export function blamed(check: CheckRun, before: CheckRun | undefined, changed: string[]): CheckRun[] {
  if (check.exitCode === 0) return [];
  if (!before || before.exitCode === 0) return [check];
  const names = changed.map((path) => posix.relative(check.folder, path));
  const old = linesAbout(names, before.output).map(withoutNumbers);
  const added = linesAbout(names, check.output).filter((line) => {
    const index = old.indexOf(withoutNumbers(line));
    if (index !== -1) old.splice(index, 1);
    return index === -1;
  });
  return added.length > 0 ? [{ ...check, output: added.join("\n") }] : [];
}

/** Some tools name the file in each line, and others once, above its indented lines. */
function linesAbout(files: string[], output: string): string[] {
  let heading: string | undefined;
  return output.split("\n").flatMap((line) => {
    const file = files.find((name) => line.includes(name));
    if (!/^\s+\S/.test(line)) heading = file && line.trim().endsWith(file) ? file : undefined;
    if (file) return line;
    return heading ? `${heading}: ${line.trim()}` : [];
  });
}

/** An edit moves the lines below it. */
const withoutNumbers = (line: string): string => line.replace(/[\d\s]+/g, " ");

export const describeFailedChecks = (checks: CheckRun[]): string =>
  checks.map(({ command, output }) => `$ ${command}\n${output.slice(-OUTPUT_CHARACTERS / checks.length)}`).join("\n");
