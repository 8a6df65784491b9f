// Trees and commits in the user's repository. Nothing here touches a checkout, an index or an existing branch.
import { posix } from "node:path";
import { isEnvFile } from "../secrets.ts";
import type { FileChange } from "../types.ts";
import { GitFailure, git, gitAboutObjects, gitBytes, gitLine, gitLookUp, splitOnNul } from "./run.ts";

const STATUSES: Record<string, FileChange["status"]> = { A: "added", D: "deleted" };

export const runRefs = (runId: string): string => `refs/conductor/${runId}`;

/** Refuses anything but a hash, so that no revision can pass for an option. */
function checked(revision: string): string {
  if (/^[0-9a-f]{7,64}$/.test(revision)) return revision;
  throw new Error(`"${revision}" is not the hash of a commit or a tree.`);
}

export async function treeOf(repo: string, revision: string | null): Promise<string> {
  if (!revision) return gitLine(repo, ["mktree"]);
  return (await gitAboutObjects(repo, ["rev-parse", "--verify", `${checked(revision)}^{tree}`])).trimEnd();
}

/** A ref saves an object from `git gc`, and shows it to every worker that has the repository. */
export async function keep(repo: string, runId: string, hash: string): Promise<void> {
  await git(repo, ["-c", "core.filesRefLockTimeout=5000", "update-ref", `${runRefs(runId)}/${hash}`, hash]);
}

export async function dropRefs(repo: string, runId: string): Promise<void> {
  const commands = await git(repo, ["for-each-ref", "--format=delete %(refname)", `${runRefs(runId)}/`]);
  if (commands) await git(repo, ["update-ref", "--stdin"], commands);
}

export async function listAt(repo: string, revision: string): Promise<string[]> {
  const paths = splitOnNul(await gitAboutObjects(repo, ["ls-tree", "-r", "-z", "--name-only", checked(revision)]));
  return paths.filter((path) => !isEnvFile(path));
}

export async function readAt(repo: string, revision: string, path: string): Promise<string | undefined> {
  const normal = posix.normalize(path);
  return (await readAllAt(repo, revision, [normal])).get(normal);
}

export async function readAllAt(repo: string, revision: string, paths: string[]): Promise<Map<string, string>> {
  // A model may name any path, and git fails on one that leaves the repository.
  const wanted = new Set(paths.filter((path) => !/^\/|^\.\.(\/|$)|\0/.test(path) && !isEnvFile(path)));
  const texts = new Map<string, string>();
  if (wanted.size === 0) return texts;
  const only = wanted.size === 1 ? [...wanted] : [];
  const listing = await gitAboutObjects(repo, [
    "--literal-pathspecs",
    "ls-tree",
    "-rz",
    checked(revision),
    "--",
    ...only,
  ]);
  const entries = splitOnNul(listing).map((entry) => /^\d+ blob (\w+)\t(.+)$/s.exec(entry) ?? []);
  const blobs = entries.map(([, hash, path = ""]) => ({ hash, path })).filter(({ path }) => wanted.has(path));

  // Each answer is a line with the size, then the content and a line break.
  const answers = await gitBytes(
    repo,
    ["cat-file", "--batch=%(objectsize)"],
    blobs.map(({ hash }) => `${hash}\n`).join(""),
  );
  let at = 0;
  for (const { path } of blobs) {
    const start = answers.indexOf("\n", at) + 1;
    const size = Number(answers.toString("utf8", at, start));
    if (Number.isNaN(size)) throw new GitFailure(`${repo} lacks the content of ${path}.`);
    texts.set(path, answers.toString("utf8", start, start + size));
    at = start + size + 1;
  }
  return texts;
}

export async function changedFiles(repo: string, from: string | null, to: string): Promise<FileChange[]> {
  const listing = await compare(repo, from, to, ["-z", "--name-status", "--no-renames"]);
  const entries = [...listing.matchAll(/([A-Z])\0([^\0]+)\0/g)];
  return entries.map(([, letter = "", path = ""]) => ({ path, status: STATUSES[letter] ?? "modified" }));
}

/** What gives `paths` their state in `to`, as the input of `update-index -z --index-info`. Mode 0 removes a file. */
export async function indexEntries(repo: string, from: string, to: string, paths: string[]): Promise<string> {
  const wanted = new Set(paths);
  const listing = await compare(repo, from, to, ["-z", "--raw", "--no-renames"]);
  const changes = [...listing.matchAll(/:\d+ (\d+) \w+ (\w+) [A-Z]\0([^\0]+)\0/g)];
  return changes.map(([, mode, hash, path = ""]) => (wanted.has(path) ? `${mode} ${hash}\t${path}\0` : "")).join("");
}

export async function diff(repo: string, from: string | null, to: string, paths: string[] = []): Promise<string> {
  const hidden = (await changedFiles(repo, from, to)).filter(({ path }) => isEnvFile(path));
  const pathspecs = [
    ...paths.map((path) => `:(literal)${path}`),
    ...hidden.map(({ path }) => `:(exclude,literal)${path}`),
  ];
  return compare(repo, from, to, ["--patch", "--find-renames", "--no-ext-diff", "--no-textconv"], pathspecs);
}

async function compare(repo: string, from: string | null, to: string, flags: string[], pathspecs: string[] = []) {
  const start = from ? checked(from) : await treeOf(repo, null);
  return gitAboutObjects(repo, ["diff-tree", "-r", ...flags, start, checked(to), "--", ...pathspecs]);
}

/** Commits under the user's git identity, or as Conductor where there is none. */
export async function commitTree(repo: string, tree: string, parent: string | null, message: string): Promise<string> {
  const [name, email] = await Promise.all(["user.name", "user.email"].map((key) => gitLookUp(repo, ["config", key])));
  const identity = ["-c", `user.name=${name || "Conductor"}`, "-c", `user.email=${email || "conductor@localhost"}`];
  const parents = parent ? ["-p", checked(parent)] : [];
  const text = `${message.replaceAll("\0", "").trim()}\n`;
  return gitLine(repo, [...identity, "commit-tree", "--no-gpg-sign", ...parents, tree], text);
}
