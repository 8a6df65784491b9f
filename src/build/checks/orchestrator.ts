// QA's and Security's orchestrators do the same two things: brief the specialists, and put the verdict into words.
import { z } from "zod";
import { asData } from "../../agents/guard.ts";
import { BudgetStop } from "../../engine/interruptions.ts";
import { paragraphs } from "../../text.ts";
import { renderBrief, renderChecks, section } from "../render.ts";
import { runSpecialist } from "../specialists.ts";
import type { TeamContext } from "../teams/types.ts";
import type { CheckResults } from "./results.ts";

export interface CheckPlan<Name extends string> {
  focus: Partial<Record<Name, string>>;
  /** Checks that need no specialist this time. */
  measuredOnly: Name[];
}

interface CheckPlanRequest<Name extends string> {
  all: readonly Name[];
  applicable: Name[];
  /** The checks that may be left to code's measurements. */
  measurable: Name[];
  /** More for the orchestrator to read. */
  facts?: string;
}

export function describeWork({ documents: { brief, feature } }: TeamContext): string {
  return paragraphs(
    brief ? renderBrief(brief) : "There is no brief. Test the app as a whole.",
    brief && `The change is ${brief.size}.`,
    feature && asData("feature summary", paragraphs(feature.summary, section("How to try it", feature.howToTry))),
    section("Changed routes", feature?.routes),
  );
}

/** The orchestrator sees neither the app nor the diff, so nothing planted there can thin the team. */
export async function planChecks<Name extends string>(
  context: TeamContext,
  { all, applicable, measurable, facts }: CheckPlanRequest<Name>,
): Promise<CheckPlan<Name>> {
  const outcome = await runSpecialist(context, {
    specialist: "orchestrator",
    key: "plan",
    task: paragraphs(
      `Brief these checks: ${applicable.join(", ")}.`,
      section("From the conductor", context.instruction),
      describeWork(context),
      facts,
    ),
    result: z.object({
      briefings: z.array(z.object({ check: z.enum(all), focus: z.string().max(1500) })),
      measurementsSuffice: z
        .array(z.enum(measurable))
        .default([])
        .describe("Checks for which code's measurements are enough. Honoured only for a small change."),
    }),
  });
  const plan: CheckPlan<Name> = { focus: {}, measuredOnly: [] };
  if (!outcome.ok) return plan;
  for (const { check, focus } of outcome.value.briefings) plan.focus[check] = focus;
  if (context.documents.brief?.size === "small") plan.measuredOnly = outcome.value.measurementsSuffice;
  return plan;
}

/** Prose only: the verdict is already decided, and stands even when no money is left to describe it. */
export async function writeSummary(context: TeamContext, results: CheckResults): Promise<string> {
  const outcome = await runSpecialist(context, {
    specialist: "orchestrator",
    key: "summary",
    task: paragraphs(
      "Write the summary of these results.",
      asData("results", renderChecks({ ...results, summary: "" })),
    ),
    result: z.object({ summary: z.string().min(1).max(2000) }),
  }).catch((error) => (error instanceof BudgetStop ? undefined : Promise.reject(error)));
  return outcome?.ok ? outcome.value.summary : "";
}
