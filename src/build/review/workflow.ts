// A review of anyone's branch. The branch is not trusted: the recipe and the notes for agents come from its base.
import { posix } from "node:path";
import pLimit from "p-limit";
import { trimMiddle } from "../../agents/guard.ts";
import { loadPrompts, type Prompts } from "../../agents/prompts.ts";
import { maskWithLabels } from "../../credentials/mask.ts";
import type { Run, Workflow } from "../../engine/types.ts";
import { commandHint } from "../../package.ts";
import type { Settings } from "../../settings.ts";
import { bullets, nameSome, paragraphs } from "../../text.ts";
import { keep } from "../../workspace/git/history.ts";
import { repositoryRefusal } from "../../workspace/git/repository.ts";
import { dependencyMatcher } from "../../workspace/recipe/dependencies.ts";
import { formatsOf } from "../../workspace/recipe/parts.ts";
import { isEnvFile } from "../../workspace/secrets.ts";
import { testFileMatcher } from "../../workspace/tests/files.ts";
import { askOrAssume } from "../approval.ts";
import { attachJson } from "../attachments.ts";
import { verbatim } from "../checks/wording.ts";
import { type BuildContext, buildRefusal, cleanUp, withBuildContext } from "../context.ts";
import { describeSpending } from "../estimate.ts";
import type { ReviewInput } from "../input.ts";
import { readLedger } from "../ledger.ts";
import { approvedRecipe } from "../recipe/recipe.ts";
import { section } from "../render.ts";
import type { BuildStart } from "../start.ts";
import { showSummary } from "../summary.ts";
import { readRoster } from "../teams/load.ts";
import { isGenerated } from "../tools/overview.ts";
import { diffInParts, isAgentNote } from "./change.ts";
import { editReview } from "./editor.ts";
import { contextForReviewers, type ReviewJob } from "./job.ts";
import { REVIEW_ATTACHMENT } from "./mend.ts";
import { postOrWarn } from "./post.ts";
import { type Review, renderReview } from "./result.ts";
import { askReviewers } from "./reviewers.ts";
import { intentOf } from "./scope.ts";
import { reviewSuite } from "./suite.ts";
import { askTeams } from "./teams.ts";

/** Files that tell a package manager where to fetch from, or what to run. */
const INSTALLER_FILE = /(^|\/)(\.npmrc|\.yarnrc(\.yml)?|\.pnpmfile\.cjs|pip\.conf|uv\.toml|\.(yarn|cargo|bundle)\/.+)$/;

interface ReviewStart extends BuildStart {
  reviewers: Prompts;
  intent: string;
}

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

async function openReview(run: Run, input: ReviewInput, settings: Settings): Promise<ReviewStart> {
  const { repo, range } = input;
  await keep(repo, run.id, range.commit);
  if (range.untracked.length > 0) run.warn(`These untracked files are left out: ${nameSome(range.untracked)}.`);
  return {
    roster: readRoster(settings),
    reviewers: loadPrompts("review", settings),
    base: range.base,
    documents: [],
    intent: await intentOf(input, range),
  };
}

/** Settles the recipe on the base, and only then moves to the branch. */
async function prepareJob(run: Run, input: ReviewInput, start: ReviewStart, build: BuildContext): Promise<ReviewJob> {
  const { workspace } = build;
  const { base, commit } = input.range;
  const context = contextForReviewers(run, build, start.reviewers);
  const { recipe, baseline } = await approvedRecipe(context);
  const changes = await workspace.changedFiles(base, commit);
  const job = {
    ...context,
    journal: run,
    recipe,
    baseline,
    base,
    commit,
    changes,
    diff: await workspace.diff(base, commit),
    intent: start.intent,
    isTest: testFileMatcher(formatsOf(recipe), baseline.tests),
    inTurn: pLimit(1),
    mayRun: true,
  };
  job.mayRun = await mayInstall(job);
  await workspace.moveTo(commit);
  return job;
}

/** Set-up is the one step that reaches the network, so the user decides whether the branch may change what it does. */
async function mayInstall(job: ReviewJob): Promise<boolean> {
  const { recipe, changes, workspace, base, commit } = job;
  const isManifest = dependencyMatcher(recipe);
  const named = new Set(
    recipe.setup.flatMap((command) => command.split(/[\s;&|"'=]+/)).map((word) => posix.normalize(word)),
  );
  const paths = changes
    .map(({ path }) => path)
    .filter((path) => isManifest(path) || INSTALLER_FILE.test(path) || named.has(path));
  if (recipe.setup.length === 0 || paths.length === 0) return true;

  const readable = paths.filter((path) => !isGenerated(path));
  const diff = readable.length > 0 ? maskWithLabels(await workspace.diff(base, commit, readable)) : "";
  const question = {
    kind: "dependencies",
    text: paragraphs(
      "The branch changes what set-up installs or runs:",
      bullets(paths.map((path) => `\`${path}\``)),
      verbatim(trimMiddle(diff, 6000)),
      "Set-up runs in the sandbox, and can reach the package registries. Without it no code of the branch is run, " +
        "and the review is inconclusive.",
    ),
    options: [
      { value: "install", label: "Install them" },
      { value: "skip", label: "Only read the diff" },
    ],
    recommended: "install",
    data: { files: paths },
  };
  const rules = { yes: "install", no: "skip", needsConfirming: (choice: string) => choice === "install" };
  const assumption = `The branch's dependencies may be installed (${nameSome(paths)})`;
  return (await askOrAssume(job, "dependencies", question, rules, assumption)).choice === "install";
}

async function limitsOf({ run, changes }: ReviewJob, { range }: ReviewInput): Promise<string[]> {
  const unread = changes.map(({ path }) => path).filter((path) => isGenerated(path) || isEnvFile(path));
  return [
    range.uncommitted && "Uncommitted changes to tracked files are included.",
    range.untracked.length > 0 && `Untracked, so left out: ${nameSome(range.untracked)}.`,
    unread.length > 0 && `Generated or private, so not read by the reviewers: ${nameSome(unread)}.`,
    ...(await readLedger(run, "assumptions")).map((assumption) => `Assumed: ${assumption}.`),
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
