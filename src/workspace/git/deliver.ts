import { runRefs } from "./history.ts";
import { git } from "./run.ts";

/**
 * Points the run's branch at `commit` and returns its name. A marker ref, written in the same transaction, records
 * which branch is the run's own and where it was left. That makes a repeat harmless, and keeps every other branch safe.
 */
export async function deliverBranch(repo: string, runId: string, commit: string, wanted: string): Promise<string> {
  const markerPrefix = `${runRefs(runId)}/delivered/`;
  const [branches, markers, worktrees] = await Promise.all([
    refsUnder(repo, "refs/heads/"),
    refsUnder(repo, markerPrefix),
    git(repo, ["worktree", "list", "--porcelain"]),
  ]);
  const checkedOut = [...worktrees.matchAll(/^branch refs\/heads\/(.+)$/gm)].map(([, name = ""]) => name);
  const delivered = [...markers.keys()].find((name) => branches.get(name) === commit);
  if (delivered) return delivered;

  const own = [...markers].find(([name, hash]) => branches.get(name) === hash && !checkedOut.includes(name));
  const name = own?.[0] ?? freeName(wanted, [...branches.keys(), ...checkedOut]);
  const change = own ? ["update", `refs/heads/${name}`, commit, own[1]] : ["create", `refs/heads/${name}`, commit];
  const commands = [change, ["update", markerPrefix + name, commit, ""]];
  const input = commands.map(([verb, ...fields]) => `${verb} ${fields.join("\0")}\0`).join("");
  await git(repo, ["update-ref", "-m", "conductor: deliver", "-z", "--stdin"], input);
  return name;
}

async function refsUnder(repo: string, prefix: string): Promise<Map<string, string>> {
  const listing = await git(repo, ["for-each-ref", "--format=%(objectname) %(refname)", prefix]);
  const refs = [...listing.matchAll(/^(\w+) (.+)$/gm)];
  return new Map(refs.map(([, hash = "", ref = ""]) => [ref.slice(prefix.length), hash]));
}

/** Refs are files: `a` and `a/b` cannot both exist, and on macOS neither can `a` and `A`. */
function freeName(wanted: string, existing: string[]): string {
  const taken = existing.map((name) => name.toLowerCase());
  const isUnderBranch = taken.some((name) => wanted.toLowerCase().startsWith(`${name}/`));
  const stem = isUnderBranch ? wanted.replaceAll("/", "-") : wanted;
  for (let number = 1; ; number++) {
    const name = number === 1 ? stem : `${stem}-${number}`;
    if (!taken.some((other) => `${other}/`.startsWith(`${name.toLowerCase()}/`))) return name;
  }
}
