import { addedCredentials } from "../../credentials/diff.ts";
import { git, gitLookUp } from "../git/run.ts";
import type { GitHub } from "./client.ts";

interface PullRequest {
  branch: string;
  /** The commit that was judged. It is pushed, wherever the local branch has moved since. */
  commit: string;
  /** The local branch that the work started from. */
  from: string | null;
  title: string;
  body: string;
  /** Publishes images once the branch is pushed, and returns Markdown to end the body with. */
  illustrate?(): Promise<string>;
}

const LONGEST_BODY = 60_000;

/** Pushes with the user's own git credentials, never by force, and returns the pull request's address. Safe to repeat. */
export async function openPullRequest(
  { api, at, defaultBranch }: GitHub,
  dir: string,
  request: PullRequest,
): Promise<string> {
  const { branch, commit, from, title, body, illustrate } = request;
  await refuseSecrets(dir, commit);
  await git(dir, ["push", "--quiet", "--no-follow-tags", "origin", `${commit}:refs/heads/${branch}`]);

  const { data: open } = await api.request("GET /repos/{owner}/{repo}/pulls", { ...at, head: `${at.owner}:${branch}` });
  if (open[0]) return open[0].html_url;
  const isShared = from && (await gitLookUp(dir, ["rev-parse", "--quiet", "--verify", `refs/remotes/origin/${from}`]));
  const base = isShared && from !== branch ? from : defaultBranch;
  const text = `${body.slice(0, LONGEST_BODY)}\n\n${(await illustrate?.()) ?? ""}`.trimEnd();
  const fields = { ...at, head: branch, base, title: title.slice(0, 256), body: text };
  return (await api.request("POST /repos/{owner}/{repo}/pulls", fields)).data.html_url;
}

/** A secret that a later commit removed is still in the history, and a push publishes that too. */
async function refuseSecrets(dir: string, commit: string): Promise<void> {
  const format = [
    "--patch",
    "--format=",
    "--no-ext-diff",
    "--no-textconv",
    "--no-color",
    "--src-prefix=a/",
    "--dst-prefix=b/",
  ];
  const patches = await git(dir, ["log", ...format, commit, "--not", "--remotes=origin", "--"]);
  const secret = addedCredentials(patches).find(({ isLikelyReal }) => isLikelyReal);
  if (!secret) return;
  throw new Error(
    `The branch's history holds a secret (${secret.kind}) in ${secret.file}. Squash it out before you push.`,
  );
}
