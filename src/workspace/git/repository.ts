import { existsSync } from "node:fs";
import { readdir, realpath } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import { messageOf, UsageError } from "../../errors.ts";
import type { Repository } from "../types.ts";
import { GitFailure, git, gitLine, gitLookUp, splitOnNul } from "./run.ts";

/** Looks at a folder without changing it. A folder inside a repository stands for the whole repository. */
export async function inspectRepository(folder: string): Promise<Repository> {
  const names = await readdir(folder).catch(() => {
    throw new UsageError(`${resolve(folder)} is not a folder that can be read.`);
  });
  const real = await realpath(folder);
  if (names.every((name) => name === ".DS_Store")) return { dir: real, head: null, branch: null, uncommitted: [] };

  const dir = await gitLine(real, ["rev-parse", "--show-toplevel"]).catch((error: unknown) => {
    if (!(error instanceof GitFailure)) throw error;
    if (!error.message.includes("not a git repository")) throw new UsageError(error.message);
    throw new UsageError(
      `${real} is not a git repository. Run \`git init\` there and commit, or name an empty folder.`,
    );
  });
  const [head, branch, uncommitted] = await Promise.all([
    gitLookUp(dir, ["rev-parse", "--quiet", "--verify", "HEAD^{commit}"]),
    gitLookUp(dir, ["symbolic-ref", "--quiet", "--short", "HEAD"]),
    uncommittedFiles(dir),
  ]);
  return { dir, head, branch, uncommitted };
}

/** The commit that a branch points to, if the branch exists. */
export async function branchTip(dir: string, branch: string): Promise<string | undefined> {
  return (await gitLookUp(dir, ["rev-parse", "--quiet", "--verify", `refs/heads/${branch}^{commit}`])) ?? undefined;
}

/** Why this worker cannot continue a build of `dir` from `commit`. */
export async function repositoryRefusal(dir: string, commit: string | null): Promise<string | undefined> {
  if (!existsSync(dir)) return `The repository ${dir} is not on this machine.`;
  if (!commit) return undefined;
  try {
    const found = await gitLookUp(dir, ["rev-parse", "--quiet", "--verify", "--end-of-options", `${commit}^{commit}`]);
    return found ? undefined : `The repository ${dir} lacks commit ${commit}.`;
  } catch (error) {
    return messageOf(error);
  }
}

/** Where the repository keeps its objects, and how it names them. An empty folder becomes a repository here. */
export async function openObjects(dir: string): Promise<{ folders: string[]; format: string }> {
  if (!existsSync(join(dir, ".git"))) await git(dir, ["init", "--quiet"]);
  const answer = await gitLine(dir, ["rev-parse", "--show-object-format", "--git-path", "objects"]);
  const [format = "", path = ""] = answer.split("\n");
  const own = await realpath(resolve(dir, path));
  if (!existsSync(join(own, "info/alternates"))) return { folders: [own], format };
  const borrowed = (await git(dir, ["count-objects", "-v"])).matchAll(/^alternate: (.+)$/gm);
  return { folders: [own, ...[...borrowed].map(([, folder = ""]) => resolve(dirname(own), folder))], format };
}

/** Options that keep a command such as `status` or `add` from running the repository's filters on changed files. */
export async function withoutFilters(dir: string): Promise<string[]> {
  const filters = await gitLookUp(dir, ["config", "-z", "--name-only", "--get-regexp", "^filter\\."]);
  return splitOnNul(filters ?? "").flatMap((name) => ["-c", `${name}=`]);
}

async function uncommittedFiles(dir: string): Promise<string[]> {
  const status = [
    "status",
    "--porcelain",
    "-z",
    "--no-renames",
    "--untracked-files=normal",
    "--ignore-submodules=dirty",
  ];
  return splitOnNul(await git(dir, [...(await withoutFilters(dir)), ...status])).map((entry) => entry.slice(3));
}
