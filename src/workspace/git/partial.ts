import { messageOf, UsageError } from "../../errors.ts";
import { git, gitLookUp } from "./run.ts";

/** A partial clone gets a file's content when git first needs it. Git in the sandbox is offline, so that happens here. */
export async function fetchMissingFiles(repo: string, tree: string): Promise<void> {
  const promisors = await gitLookUp(repo, ["config", "--get-regexp", "^remote\\..*\\.promisor$", "true"]);
  const remote = /^remote\.(.+)\.promisor /.exec(promisors ?? "")?.[1];
  if (!remote) return;
  const missing = (await git(repo, ["rev-list", "--objects", "--missing=print", tree])).match(/(?<=^\?)\w+/gm);
  if (!missing) return;
  const flags = ["--no-tags", "--no-write-fetch-head", "--recurse-submodules=no", "--filter=blob:none", "--stdin"];
  await git(repo, ["-c", "fetch.negotiationAlgorithm=noop", "fetch", ...flags, "--", remote], missing.join("\n")).catch(
    (error: unknown) => {
      throw new UsageError(`${repo} is a partial clone, and its files could not be fetched. ${messageOf(error)}`);
    },
  );
}
