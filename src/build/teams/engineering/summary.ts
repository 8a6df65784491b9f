import { bullets, oneLine, paragraphs } from "../../../text.ts";
import { withoutReferences } from "../../../workspace/github/text.ts";
import type { FeatureSummary } from "../../documents.ts";
import { objectionForUser } from "../../gates/objections.ts";
import { failures } from "../../gates/tests.ts";
import { section } from "../../render.ts";
import { requireSpecialist } from "../../specialists.ts";
import { readTools } from "../../tools/index.ts";
import { changes, request, seededData, suite } from "./briefing.ts";
import { judgeCode } from "./implement.ts";
import { type Job, phase, stop, type Work } from "./job.ts";
import { describeFinding, describeRetirements } from "./review.ts";
import { Handover, type ReviewFinding } from "./schemas.ts";

/** The orchestrator writes the words. Every figure and list of tests comes from Conductor's own runs. */
export function commitFeature(job: Job, work: Work, minor: ReviewFinding[]): Promise<FeatureSummary> {
  return phase(job, "commit", "Committing", async (job) => {
    const { workspace, recipe, base } = job;
    // The gate is asked once more about the very tree that is committed, whatever led here.
    const { green, proven, objections } = await judgeCode(job, work);
    if (objections.length > 0) throw stop(job, "The final tree does not pass.", objectionForUser(objections));

    // With `--from`, the earlier summary belongs to another build.
    const earlier = job.documents.feature?.commit === base ? undefined : job.documents.feature;
    const { commitSubject, ...handover } = await writeHandover(job, work, earlier);
    const fixes = bullets(job.rework.map(({ title }) => title));
    // Once pushed, a commit's message can notify people and close issues.
    const message = withoutReferences(paragraphs(oneLine(commitSubject), fixes || handover.summary));
    const commit = await job.run.step("git", () => workspace.commit(message, job.documents.feature?.commit ?? base));

    const passing = new Set(green.tests.filter(({ status }) => status === "passed").map(({ id }) => id));
    const added = [...(earlier?.tests.added ?? []), ...proven.map(({ id }) => id)].filter((id) => passing.has(id));
    return {
      ...handover,
      commit,
      decisions: unique([...handover.decisions, ...describeRetirements(work)]),
      changedFiles: (await workspace.changedFiles(base, commit)).map(({ path }) => path),
      tests: {
        passed: passing.size,
        added: unique(added),
        failingAtStart: failures(job.baseline).map(({ id }) => id),
      },
      openPoints: unique([...(earlier?.openPoints ?? []), ...minor.map(describeFinding)]),
      commands: {
        setup: recipe.setup.join(" && ") || undefined,
        test: recipe.test.command,
        start: recipe.start?.command,
      },
    };
  });
}

async function writeHandover(job: Job, work: Work, earlier: FeatureSummary | undefined) {
  return requireSpecialist(job, {
    specialist: "orchestrator",
    task: paragraphs(
      "The work has passed its gates and reviews. Write the feature summary, for the whole feature. " +
        "The commit subject is for this job alone.",
      request(job),
      section("Decisions so far: keep those that still hold", [...(earlier?.decisions ?? []), ...work.plan.decisions]),
      section("From the engineer", work.engineerReport),
      suite(job),
      job.recipe.seed && (await seededData(job)),
      await changes(job, job.base),
    ),
    tools: readTools(job.workspace),
    result: Handover,
  });
}

const unique = (items: string[]) => [...new Set(items)];
