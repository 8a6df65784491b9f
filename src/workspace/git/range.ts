// Which two commits a review compares. Nothing here touches the checkout, its index or a branch.
import { copyFile, mkdtemp, rm, stat, utimes } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { UsageError } from "../../errors.ts";
import { commitTree, treeOf } from "./history.ts";
import { withoutFilters } from "./repository.ts";
import { git, gitLine, gitLookUp, splitOnNul } from "./run.ts";

/** Plain JSON. */
export interface CommitRange {
  /** Where the two sides parted, so that the base's later commits are not taken for the branch's deletions. */
  base: string;
  commit: string;
  /** The two sides as the user knows them. */
  baseName: string;
  headName: string;
  /** `commit` is on no branch: it holds the checkout's changes to tracked files. */
  uncommitted: boolean;
  /** Files that git does not track, which are left out. */
  untracked: string[];
}

const USUAL_TRUNKS = ["main", "master", "trunk", "develop"];

/** `BASE..HEAD`, `BASE...HEAD`, or `BASE` alone. A side that is left out is HEAD. */
export async function namedRange(repo: string, range: string): Promise<CommitRange> {
  const sides = range.split(/\.{2,3}/);
  if (sides.length > 2) throw new UsageError(`${JSON.stringify(range)} is not a range. Write it as BASE..HEAD.`);
  const [baseName, headName] = [sides[0] || "HEAD", sides[1] || "HEAD"];
  const [from, commit] = [await requireCommit(repo, baseName), await requireCommit(repo, headName)];
  const base = await gitLookUp(repo, ["merge-base", from, commit]);
  if (!base) {
    throw new UsageError(`${baseName} and ${headName} share no history here. A shallow clone needs more of it.`);
  }
  return { base, commit, baseName, headName, uncommitted: false, untracked: [] };
}

/** The current branch against the one that it came from. Undefined when git cannot tell which that is. */
export async function branchRange(repo: string): Promise<CommitRange | undefined> {
  const commit = await requireCommit(repo, "HEAD");
  const branch = await gitLookUp(repo, ["symbolic-ref", "--quiet", "--short", "HEAD"]);
  const fork = await forkPoint(repo, branch, commit);
  return fork && { ...fork, commit, headName: branch ?? "HEAD", uncommitted: false, untracked: [] };
}

/** The same range, ending at the tracked files as they are on disk. */
export async function withUncommitted(repo: string, range: CommitRange): Promise<CommitRange> {
  const others = ["ls-files", "-z", "--others", "--exclude-standard", "--directory", "--no-empty-directory"];
  const untracked = splitOnNul(await git(repo, others));
  const tree = await treeOnDisk(repo);
  if (tree === (await treeOf(repo, range.commit))) return { ...range, untracked };
  const commit = await commitTree(repo, tree, range.commit, "Work that was not yet committed");
  return { ...range, commit, uncommitted: true, untracked };
}

/** The messages of the range's commits, oldest first. */
export async function commitMessages(repo: string, { base, commit, uncommitted }: CommitRange): Promise<string[]> {
  const log = ["log", "-z", "--reverse", "--no-merges", "--no-show-signature", "--format=%B"];
  const messages = await git(repo, [...log, `${base}..${commit}${uncommitted ? "^" : ""}`, "--"]);
  return splitOnNul(messages).map((message) => message.trim());
}

async function treeOnDisk(repo: string): Promise<string> {
  const folder = await mkdtemp(join(tmpdir(), "conductor-index-"));
  const env = { GIT_INDEX_FILE: join(folder, "index") };
  try {
    const index = resolve(repo, await gitLine(repo, ["rev-parse", "--git-path", "index"]));
    await copyFile(index, env.GIT_INDEX_FILE);
    // By the index's own time git knows to look again at a file that was edited just after it was staged.
    const { atime, mtime } = await stat(index);
    await utimes(env.GIT_INDEX_FILE, atime, mtime);
    await git(repo, [...(await withoutFilters(repo)), "-c", "core.splitIndex=false", "add", "--update"], "", env);
    return await gitLine(repo, ["write-tree"], "", env);
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

/** The nearest point at which the branch left its parent or the trunk, here or on a remote. */
async function forkPoint(repo: string, branch: string | null, commit: string) {
  const listing = await git(repo, ["for-each-ref", "--format=%(refname:short)", "refs/heads", "refs/remotes"]);
  const refs = listing.split("\n");
  const copiesOf = (name: string) => refs.filter((ref) => [name, `origin/${name}`, `upstream/${name}`].includes(ref));
  const remoteHead = await gitLookUp(repo, ["symbolic-ref", "--quiet", "--short", "refs/remotes/origin/HEAD"]);
  const trunk = [remoteHead?.replace(/^origin\//, ""), ...USUAL_TRUNKS].find((name) => name && copiesOf(name).length);

  const parents = branch === trunk ? [] : [trunk, branch && (await parentOf(repo, branch))];
  // On the trunk itself, the change is whatever has not been pushed.
  const names = branch === trunk ? copiesOf(branch ?? "") : parents.flatMap((name) => (name ? copiesOf(name) : []));
  const candidates = names.filter((name) => name !== branch);
  if (candidates.length === 0) {
    const isAlone = branch === trunk || refs.filter(Boolean).every((ref) => ref === branch);
    return isAlone ? { base: commit, baseName: "HEAD" } : undefined;
  }

  const forks = [];
  for (const baseName of candidates) {
    const base = await gitLookUp(repo, ["merge-base", "--end-of-options", baseName, commit]);
    if (!base) continue;
    forks.push({ base, baseName, ahead: Number(await git(repo, ["rev-list", "--count", `${base}..${commit}`])) });
  }
  const [nearest] = forks.sort((one, other) => one.ahead - other.ahead);
  return nearest && { base: nearest.base, baseName: nearest.baseName };
}

/** The branch that this one was made from, by the reflog. A copy of it on a remote is no parent. */
async function parentOf(repo: string, branch: string): Promise<string | undefined> {
  const entriesOf = async (ref: string) =>
    (await git(repo, ["log", "--walk-reflogs", "--no-show-signature", "--format=%gs", ref, "--"])).trim().split("\n");
  let parent = /^branch: Created from (.+)$/.exec((await entriesOf(`refs/heads/${branch}`)).at(-1) ?? "")?.[1];
  if (parent === "HEAD") {
    const firstVisit = (await entriesOf("HEAD")).findLast((entry) => entry.endsWith(` to ${branch}`));
    parent = /^checkout: moving from (\S+) to /.exec(firstVisit ?? "")?.[1];
  }
  parent = parent?.replace(/^refs\/(heads|remotes)\//, "").replace(/^(origin|upstream)\//, "");
  return parent === branch ? undefined : parent;
}

async function requireCommit(repo: string, name: string): Promise<string> {
  const lookUp = ["rev-parse", "--quiet", "--verify", "--end-of-options", `${name}^{commit}`];
  const commit = await gitLookUp(repo, lookUp).catch(() => null);
  if (commit && /^[0-9a-f]+$/.test(commit)) return commit;
  throw new UsageError(`${repo} has no branch or commit named ${JSON.stringify(name)}.`);
}
