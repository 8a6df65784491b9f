// The words that go with a finished change: its commit's subject, and what QA, Security and the user are told.
import { z } from "zod";
import { paragraphs } from "../../../text.ts";
import type { FeatureSummary } from "../../documents.ts";
import { section } from "../../render.ts";
import { requireSpecialist } from "../../specialists.ts";
import { readTools } from "../../tools/index.ts";
import { changes, describeRequest, describeSuite, seededData } from "./briefing.ts";
import type { EngineeringJob, WorkSoFar } from "./job.ts";
import { Decisions } from "./plan.ts";

export const Handover = z.object({
  commitSubject: z.string().min(1).describe("Imperative, at most 70 characters."),
  summary: z
    .string()
    .min(1)
    .describe("What the whole feature does, and how. A short paragraph or two; the commit body."),
  surface: z.enum(["web", "api", "cli", "library"]).describe("How the feature is used."),
  routes: z.array(z.string()).default([]).describe("URL paths added or altered, with no method, such as /books/:id."),
  howToTry: z.string().min(1).describe("Numbered steps or exact calls, each with what should happen."),
  decisions: Decisions,
  exposure: z.string().optional().describe("Only if an attacker could turn the changed code's input to harm: how."),
});
export type Handover = z.infer<typeof Handover>;

export async function writeHandover(job: EngineeringJob, work: WorkSoFar, earlier: FeatureSummary | undefined) {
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
