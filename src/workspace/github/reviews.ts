import { UsageError } from "../../errors.ts";
import type { GitHub } from "./client.ts";

interface ReviewComment {
  commit: string;
  /** Text that only this comment has, by which a second attempt finds the first. */
  marker: string;
  body: string;
  /** On lines of the new side of the diff. */
  comments: { path: string; line: number; body: string }[];
}

const LONGEST_BODY = 60_000;

/** Comments on the open pull request whose last commit this is, and returns the comment's address. Safe to repeat. */
export async function commentOnPullRequest({ api, at }: GitHub, review: ReviewComment): Promise<string> {
  const { commit, marker, comments } = review;
  const open = await api.paginate("GET /repos/{owner}/{repo}/pulls", { ...at, state: "open", per_page: 100 });
  const pull = open.find(({ head }) => head.sha === commit);
  if (!pull) throw new UsageError(`No open pull request of ${at.owner}/${at.repo} ends at ${commit.slice(0, 10)}.`);

  const where = { ...at, pull_number: pull.number };
  const earlier = await api.paginate("GET /repos/{owner}/{repo}/pulls/{pull_number}/reviews", where);
  const posted = earlier.find(({ body }) => body.includes(marker));
  if (posted) return posted.html_url;

  const body = `${marker}\n${review.body.slice(0, LONGEST_BODY)}`;
  const post = (onLines: typeof comments) =>
    api.request("POST /repos/{owner}/{repo}/pulls/{pull_number}/reviews", {
      ...where,
      commit_id: commit,
      event: "COMMENT",
      body,
      comments: onLines.map((comment) => ({ ...comment, side: "RIGHT" })),
    });
  // GitHub refuses a line outside its own diff, which differs from ours when the pull request has another base.
  const { data } = await post(comments).catch((error) =>
    error.status === 422 && comments.length > 0 ? post([]) : Promise.reject(error),
  );
  return data.html_url;
}
