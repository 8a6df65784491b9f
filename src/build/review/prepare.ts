// What a review needs before any of the branch's code runs: the base's recipe, and the user's leave to install.
import { posix } from "node:path";
import pLimit from "p-limit";
import { trimMiddle } from "../../agents/guard.ts";
import { loadPrompts, type Prompts } from "../../agents/prompts.ts";
import { maskWithLabels } from "../../credentials/mask.ts";
import type { Run } from "../../engine/types.ts";
import type { Settings } from "../../settings.ts";
import { bullets, nameSome, paragraphs } from "../../text.ts";
import { keep } from "../../workspace/git/history.ts";
import { dependencyMatcher } from "../../workspace/recipe/dependencies.ts";
import { formatsOf } from "../../workspace/recipe/parts.ts";
import { testFileMatcher } from "../../workspace/tests/files.ts";
import { askOrAssume } from "../approval.ts";
import { verbatim } from "../checks/wording.ts";
import type { BuildContext } from "../context.ts";
import type { ReviewInput } from "../input.ts";
import { approvedRecipe } from "../recipe/recipe.ts";
import type { BuildStart } from "../start.ts";
import { readRoster } from "../teams/load.ts";
import { isGenerated } from "../tools/overview.ts";
import { contextForReviewers, type ReviewJob } from "./job.ts";
import { intentOf } from "./scope.ts";

/** Files that tell a package manager where to fetch from, or what to run. */
const INSTALLER_FILE = /(^|\/)(\.npmrc|\.yarnrc(\.yml)?|\.pnpmfile\.cjs|pip\.conf|uv\.toml|\.(yarn|cargo|bundle)\/.+)$/;

export interface ReviewStart extends BuildStart {
  reviewers: Prompts;
  intent: string;
}

export async function openReview(run: Run, input: ReviewInput, settings: Settings): Promise<ReviewStart> {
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
export async function prepareJob(
  run: Run,
  input: ReviewInput,
  start: ReviewStart,
  build: BuildContext,
): Promise<ReviewJob> {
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
  const assumption = `The branch's dependencies may be installed (${nameSome(paths)}).`;
  return (await askOrAssume(job, "dependencies", question, rules, assumption)).choice === "install";
}
