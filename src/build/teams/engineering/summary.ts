import { bullets, oneLine, paragraphs } from "../../../text.ts";
import { withoutReferences } from "../../../workspace/github/text.ts";
import { serversOf, suitesOf } from "../../../workspace/recipe/parts.ts";
import type { FeatureSummary } from "../../documents.ts";
import { objectionForUser } from "../../gates/objections.ts";
import { failures } from "../../gates/tests.ts";
import { describeUnshown } from "./briefing.ts";
import { type Handover, writeHandover } from "./handover.ts";
import { runCodeGate } from "./implement.ts";
import { type EngineeringJob, phase, stopEngineering, type WorkSoFar } from "./job.ts";
import { describeComment, describeWeakenedTests, type ReviewComment } from "./review.ts";

const UNTESTED =
  "**Only documentation, comments or housekeeping files changed.** No test can see that, so it passed on the project's checks and a review.";

/** The orchestrator writes the words, unless the reviewer has. Every figure and list of tests comes from Conductor's own runs. */
export function commitFeature(
  job: EngineeringJob,
  work: WorkSoFar,
  minor: ReviewComment[],
  written?: Handover,
): Promise<FeatureSummary> {
  return phase(job, "commit", "Committing", async (job) => {
    const { workspace, recipe, base } = job;
    // The gate is asked once more about the very tree that is committed, whatever led here.
    const { green, proven, objections } = await runCodeGate(job, work);
    if (objections.length > 0)
      throw stopEngineering(job, "The final tree does not pass.", objectionForUser(objections));

    // With `--from`, the earlier summary belongs to another build.
    const earlier = job.documents.feature?.commit === base ? undefined : job.documents.feature;
    const { commitSubject, ...handover } = written ?? (await writeHandover(job, work, earlier));
    const fixes = bullets(job.rework.map(({ title }) => title));
    // Once pushed, a commit's message can notify people and close issues.
    const message = withoutReferences(paragraphs(oneLine(commitSubject), fixes || handover.summary));
    const commit = await job.run.step("git", () => workspace.commit(message, job.documents.feature?.commit ?? base));

    const passing = new Set(green.tests.filter(({ status }) => status === "passed").map(({ id }) => id));
    const added = [...(earlier?.tests.added ?? []), ...proven.map(({ id }) => id)].filter((id) => passing.has(id));
    return {
      ...handover,
      commit,
      base: base ?? undefined,
      decisions: unique([
        ...handover.decisions,
        ...(work.untested ? [UNTESTED] : []),
        ...(await describeWeakenedTests(job, work)),
      ]),
      changedFiles: (await workspace.changedFiles(base, commit)).map(({ path }) => path),
      tests: {
        passed: passing.size,
        failed: failures(green).length,
        skipped: green.tests.filter(({ status }) => status === "skipped").length,
        added: unique(added),
        failingAtStart: failures(job.baseline).map(({ id }) => id),
      },
      openPoints: unique([
        ...(earlier?.openPoints ?? []),
        ...minor.map(describeComment),
        ...(await describeUnshown(job)),
      ]),
      commands: {
        setup: recipe.setup.join(" && ") || undefined,
        test: suitesOf(recipe).at(-1)?.test.command,
        start: serversOf(recipe).at(-1)?.start.command,
      },
    };
  });
}

const unique = (items: string[]) => [...new Set(items)];
