import { z } from "zod";
import { loadPrompts } from "../../agents/prompts.ts";
import { UsageError } from "../../errors.ts";
import { sum } from "../../lists.ts";
import type { Settings } from "../../settings.ts";
import { nameSome } from "../../text.ts";
import { changedFiles, diff } from "../../workspace/git/history.ts";
import { branchRange, type CommitRange, namedRange, withUncommitted } from "../../workspace/git/range.ts";
import { inspectRepository } from "../../workspace/git/repository.ts";
import { remoteForPullRequest } from "../github/pull-request.ts";
import type { ReviewInput } from "../input.ts";
import { buildInputFor, buildRequest } from "../request.ts";
import { readablePatches } from "./change.ts";
import { NEVER_POSTED } from "./post.ts";

const MOST_DIFF_CHARACTERS = 1_000_000;

export const reviewRequest = z.object({
  range: z.string().trim().min(1).max(1000).optional(),
  repo: buildRequest.shape.repo,
  brief: buildRequest.shape.brief,
  yes: z.boolean().optional(),
  post: z.boolean().optional(),
});

/** Fixes the two commits, so that the review is of what was there when it was asked for. */
export async function reviewInputFor(
  { range: named, post, ...request }: z.infer<typeof reviewRequest>,
  settings: Settings,
  flags: { model?: string },
): Promise<ReviewInput> {
  const { dir, head } = await inspectRepository(request.repo);
  if (!head) throw new UsageError(`${dir} has no commit, so there is nothing to compare with.`);
  const range = named ? await namedRange(dir, named) : await defaultRange(dir);
  const idea = `Review ${range.headName}${range.uncommitted ? ", with uncommitted work," : ""} against ${range.baseName}`;
  await requireReadable(dir, range);
  if (post && range.uncommitted) throw new UsageError(NEVER_POSTED);
  if (post) await remoteForPullRequest(dir, settings);
  loadPrompts("review", settings);
  return { ...(await buildInputFor({ ...request, repo: dir, idea }, settings, flags)), search: [], range, post };
}

async function defaultRange(repo: string): Promise<CommitRange> {
  const range = await branchRange(repo);
  if (!range) throw new UsageError("Git cannot tell which branch this one came from. Name the two, as BASE..HEAD.");
  return withUncommitted(repo, range);
}

async function requireReadable(repo: string, { base, commit, baseName, headName, untracked }: CommitRange) {
  if ((await changedFiles(repo, base, commit)).length === 0) {
    const hint =
      untracked.length > 0
        ? `Untracked files count once you \`git add\` them: ${nameSome(untracked)}.`
        : "Name what to compare, as BASE..HEAD.";
    throw new UsageError(`There is nothing to review: ${headName} adds no change to ${baseName}. ${hint}`);
  }
  const size = sum(readablePatches(await diff(repo, base, commit)).map(({ length }) => length));
  if (size > MOST_DIFF_CHARACTERS) {
    const most = MOST_DIFF_CHARACTERS.toLocaleString("en");
    throw new UsageError(`The diff is longer than ${most} characters. Review it in smaller ranges of commits.`);
  }
}
