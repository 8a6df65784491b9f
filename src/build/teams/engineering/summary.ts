import { z } from "zod";
import { bullets, oneLine, paragraphs } from "../../../text.ts";
import { withoutReferences } from "../../../workspace/github/text.ts";
import { serversOf, suitesOf } from "../../../workspace/recipe/parts.ts";
import type { FeatureSummary } from "../../documents.ts";
import { objectionForUser } from "../../gates/objections.ts";
import { failures } from "../../gates/tests.ts";
import { section } from "../../render.ts";
import { requireSpecialist } from "../../specialists.ts";
import { readTools } from "../../tools/index.ts";
import { changes, describeRequest, describeSuite, describeUnshown, seededData } from "./briefing.ts";
import { runCodeGate } from "./implement.ts";
import { type EngineeringJob, phase, stopEngineering, type WorkSoFar } from "./job.ts";
import { Decisions } from "./plan.ts";
import { describeComment, describeWeakenedTests, type ReviewComment } from "./review.ts";

const Handover = z.object({
  commitSubject: z.string().min(1).describe("Imperative, at most 70 characters."),
  summary: z
    .string()
    .min(1)
    .describe("What the whole feature does, and how. A short paragraph or two; the commit body."),
  surface: z.enum(["web", "api", "cli", "library"]).describe("How the feature is used."),
  routes: z.array(z.string()).default([]).describe("URL paths added or altered, with no method, such as /books/:id."),
  howToTry: z.string().min(1).describe("Numbered steps or exact calls, each with what should happen."),
  decisions: Decisions,
});

/** The orchestrator writes the words. Every figure and list of tests comes from Conductor's own runs. */
export function commitFeature(job: EngineeringJob, work: WorkSoFar, minor: ReviewComment[]): Promise<FeatureSummary> {
  return phase(job, "commit", "Committing", async (job) => {
    const { workspace, recipe, base } = job;
    // The gate is asked once more about the very tree that is committed, whatever led here.
    const { green, proven, objections } = await runCodeGate(job, work);
    if (objections.length > 0)
      throw stopEngineering(job, "The final tree does not pass.", objectionForUser(objections));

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
      base: base ?? undefined,
      decisions: unique([...handover.decisions, ...(await describeWeakenedTests(job, work))]),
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

async function writeHandover(job: EngineeringJob, work: WorkSoFar, earlier: FeatureSummary | undefined) {
  return requireSpecialist(job, {
    specialist: "orchestrator",
    task: paragraphs(
      "The work has passed its gates and reviews. Write the feature summary, for the whole feature. " +
        "The commit subject is for this job alone.",
      describeRequest(job),
      section("Decisions so far: keep those that still hold", [...(earlier?.decisions ?? []), ...work.plan.decisions]),
      section("From the engineer", work.engineerReport),
      describeSuite(job),
      job.recipe.seed && (await seededData(job)),
      await changes(job, job.base),
    ),
    tools: readTools(job.workspace),
    result: Handover,
  });
}

const unique = (items: string[]) => [...new Set(items)];
