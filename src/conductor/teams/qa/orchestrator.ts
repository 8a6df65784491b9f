import { z } from "zod";
import { BudgetStop } from "../../../engine/interruptions.ts";
import { paragraphs } from "../../../text.ts";
import { runAgent } from "../../agent/loop.ts";
import type { CheckSummary } from "../../documents.ts";
import { asData, renderDocument, section } from "../../render.ts";
import type { TeamContext } from "../types.ts";
import { CHECK_NAMES, type CheckName } from "./checks.ts";

const Plan = z.object({
  briefings: z.array(z.object({ check: z.enum(CHECK_NAMES), focus: z.string().max(1000) })),
  measurementsSuffice: z
    .array(z.enum(["accessibility", "viewports", "load"]))
    .default([])
    .describe("Checks for which code's measurements are enough. Honoured only for a small change."),
});

export interface QaPlan {
  focus: Partial<Record<CheckName, string>>;
  measuredOnly: CheckName[];
}

export function describeWork({ documents: { brief, feature } }: TeamContext): string {
  return paragraphs(
    brief ? renderDocument(brief) : "There is no brief. Test the app as a whole.",
    brief && `The change is ${brief.size}.`,
    feature && asData("feature summary", paragraphs(feature.summary, section("How to try it", feature.howToTry))),
    section("Changed routes", feature?.routes),
  );
}

/** The orchestrator never sees the app before it plans, so nothing planted there can thin the team. */
export async function planChecks(context: TeamContext, checks: CheckName[]): Promise<QaPlan> {
  const { brief } = context.documents;
  const outcome = await runAgent(context, {
    specialist: "orchestrator",
    key: "plan",
    task: paragraphs(
      `Brief these checks: ${checks.join(", ")}.`,
      section("From the conductor", context.instruction),
      describeWork(context),
    ),
    result: Plan,
    maxTurns: 3,
  });
  const plan = outcome.ok ? outcome.value : Plan.parse({ briefings: [] });
  return {
    focus: Object.fromEntries(plan.briefings.map(({ check, focus }) => [check, focus])),
    measuredOnly: brief?.size === "small" ? plan.measurementsSuffice : [],
  };
}

/** Prose only: the verdict is already decided, and stands even when no money is left to describe it. */
export async function writeSummary(context: TeamContext, results: Omit<CheckSummary, "summary">): Promise<string> {
  const outcome = await runAgent(context, {
    specialist: "orchestrator",
    key: "summary",
    task: paragraphs(
      "Write the summary of these results.",
      asData("results", renderDocument({ ...results, summary: "" })),
    ),
    result: z.object({ summary: z.string().min(1).max(2000) }),
    maxTurns: 3,
  }).catch((error) => (error instanceof BudgetStop ? undefined : Promise.reject(error)));
  return outcome?.ok ? outcome.value.summary : "";
}
