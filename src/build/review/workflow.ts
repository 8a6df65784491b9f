// A review of anyone's branch. The branch is not trusted: the recipe and the notes for agents come from its base.
import { posix } from "node:path";
import type { Run, Workflow } from "../../engine/types.ts";
import { commandHint } from "../../package.ts";
import type { Settings } from "../../settings.ts";
import { nameSome, paragraphs } from "../../text.ts";
import { repositoryRefusal } from "../../workspace/git/repository.ts";
import { isEnvFile } from "../../workspace/secrets.ts";
import { attachJson } from "../attachments.ts";
import { buildRefusal, cleanUp, withBuildContext } from "../context.ts";
import { describeSpending } from "../estimate.ts";
import type { ReviewInput } from "../input.ts";
import { readLedger } from "../ledger.ts";
import { section } from "../render.ts";
import { showSummary } from "../summary.ts";
import { isGenerated } from "../tools/overview.ts";
import { diffInParts, isAgentNote } from "./change.ts";
import { editReview } from "./editor.ts";
import type { ReviewJob } from "./job.ts";
import { REVIEW_ATTACHMENT } from "./mend.ts";
import { postOrWarn } from "./post.ts";
import { openReview, prepareJob } from "./prepare.ts";
import { type Review, renderReview } from "./result.ts";
import { askReviewers } from "./reviewers.ts";
import { reviewSuite } from "./suite.ts";
import { askTeams } from "./teams.ts";

export const reviewWorkflow: Workflow<ReviewInput, Review> = {
  kind: "review",
  version: 1,
  refusal: async (input, settings) =>
    (await buildRefusal(input, settings)) ?? repositoryRefusal(input.repo, input.range.commit),
  cleanUp,
  async run(run, input, settings) {
    const start = await run.step("start", (step) => openReview(step, input, settings));
    const review = await withBuildContext(run, input, settings, start, async (build) => {
      const job = await prepareJob(run, input, start, build);
      const node = <T>(key: string, label: string, work: (job: ReviewJob) => Promise<T>) =>
        run.step(key, (step) => work({ ...job, run: step }), { kind: "node", label });

      const suite = await node("suite", "Running the tests on both sides", reviewSuite);
      const notes = job.changes.map(({ path }) => path).filter(isAgentNote);
      await job.workspace.change(run, "notes", () => job.workspace.restorePaths(job.base, notes));
      const diffParts = await run.step("parts", () => diffInParts(job));
      const read = await node("reviewers", "Reading the diff", (job) => askReviewers(job, diffParts, suite));
      // After the reviewers, whose test runs would disturb the timing of the app.
      const tried = await askTeams(job, build);
      const edited = await node("edit", "Weighing the findings", (job) =>
        editReview(job, diffParts, [suite, ...read, ...tried]),
      );
      const { base, commit, uncommitted } = input.range;
      return { ...edited, base, commit, uncommitted, limits: await limitsOf(job, input) };
    });
    await run.step("sum_up", (step) => sumUp(step, review, input, settings));
    return review;
  },
};

async function limitsOf({ run, changes }: ReviewJob, { range }: ReviewInput): Promise<string[]> {
  const unread = changes.map(({ path }) => path).filter((path) => isGenerated(path) || isEnvFile(path));
  return [
    range.uncommitted && "Uncommitted changes to tracked files are included.",
    range.untracked.length > 0 && `Untracked, so left out: ${nameSome(range.untracked)}.`,
    unread.length > 0 && `Generated or private, so not read by the reviewers: ${nameSome(unread)}.`,
    ...(await readLedger(run, "assumptions")).map((assumption) => `Assumed: ${assumption}`),
  ].filter((limit) => limit !== false);
}

async function sumUp(run: Run, review: Review, input: ReviewInput, settings: Settings): Promise<void> {
  for (const { number, test } of review.findings) {
    if (!test) continue;
    const name = `proofs/${number}/${posix.basename(test.path)}`;
    run.attach({ name, mediaType: "text/plain", content: Buffer.from(test.content) });
  }
  attachJson(run, REVIEW_ATTACHMENT, review);
  run.show({ review });
  const { caps, left, usage } = run.budget();
  const summary = paragraphs(
    `# ${input.idea}`,
    renderReview(review),
    input.post && (await postOrWarn(run, review, input.repo, settings)),
    review.findings.length > 0 && `Have findings mended with \`${commandHint(`build --from ${run.id}`)}\`.`,
    section("Spent", describeSpending(usage, caps.seconds - left.seconds)),
  );
  showSummary(run, summary);
}
