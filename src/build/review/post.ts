// A review as a comment on its pull request. It neither approves nor requests changes: that is for people.
import parseDiff from "parse-diff";
import { maskCredentials } from "../../credentials/mask.ts";
import type { Run } from "../../engine/types.ts";
import { UsageError } from "../../errors.ts";
import { redactKeys, type Settings } from "../../settings.ts";
import { paragraphs, plural } from "../../text.ts";
import { diff } from "../../workspace/git/history.ts";
import { inert, soundsSensitive } from "../../workspace/github/text.ts";
import { remoteForPullRequest, safeMessage } from "../github/pull-request.ts";
import { type Escaping, headlineOf, type Review, type ReviewFinding, renderReview } from "./result.ts";

export const NEVER_POSTED = "A review of uncommitted work is never posted. Commit it, or name a range of commits.";

/** Posts once however often it is called, and returns the comment's address. */
export async function postReview(
  { id, signal }: { id: string; signal?: AbortSignal },
  review: Review,
  repo: string,
  settings: Settings,
): Promise<string> {
  if (review.uncommitted) throw new UsageError(NEVER_POSTED);
  const { openGitHub } = await import("../../workspace/github/client.ts");
  const { commentOnPullRequest } = await import("../../workspace/github/reviews.ts");
  const github = await openGitHub(await remoteForPullRequest(repo, settings), settings, signal);
  const shown = github.isPublic ? forPublic(review) : review;
  const withheld = review.findings.length - shown.findings.length;
  const escaping: Escaping = {
    // A fence that prose leaves open would turn the proof after it into live text.
    prose: (text) => inert(text, settings).replace(/(?<=`)(?=``)|(?<=~)(?=~~)/g, "\u200B"),
    code: (text) => maskCredentials(redactKeys(text, settings)),
  };
  const patches = parseDiff(await diff(repo, review.base, review.commit));
  const isInDiff = ({ file, line = 0 }: ReviewFinding) =>
    patches
      .find(({ to }) => to === file)
      ?.chunks.some(({ newStart, newLines }) => line >= newStart && line < newStart + newLines);
  return commentOnPullRequest(github, {
    commit: review.commit,
    marker: `<!-- conductor review ${id} -->`,
    body: paragraphs(
      renderReview(shown, escaping, headlineOf(review)),
      withheld > 0 && `Not shown in public: ${plural(withheld, "finding")} that may describe a weakness.`,
      "_Reviewed by models, with Conductor._",
    ),
    comments: shown.findings.filter(isInDiff).map(({ file = "", line = 0, number, title, blocking }) => ({
      path: file,
      line,
      body: escaping.prose(`**${blocking ? "Blocking finding" : "Remark"} ${number}:** ${title}`),
    })),
  });
}

/** A failure leaves the review as it is, with a warning. Returns a line for the summary. */
export async function postOrWarn(run: Run, review: Review, repo: string, settings: Settings): Promise<string> {
  try {
    const url = await postReview(run, review, repo, settings);
    run.show({ pull_request: url });
    return `Posted: ${url}`;
  } catch (error) {
    run.signal.throwIfAborted();
    const warning = `The review was not posted. ${safeMessage(error, settings)}`;
    run.warn(warning);
    return `**${warning}**`;
  }
}

function forPublic(review: Review): Review {
  const isOpen = ({ confidential, title, evidence }: ReviewFinding) =>
    !confidential && !soundsSensitive(`${title} ${evidence}`);
  return {
    ...review,
    noticed: [],
    findings: review.findings.filter(isOpen),
    checks: review.checks.map((check) =>
      check.confidential || soundsSensitive(check.detail) ? { ...check, detail: "" } : check,
    ),
  };
}
