// What judging teams tell their agents of the work, and the two things that QA's and Security's orchestrators do:
// brief the specialists, and put the verdict into words.

import { z } from "zod";
import { asData } from "../../agents/guard.ts";
import { BudgetStop } from "../../engine/interruptions.ts";
import { paragraphs } from "../../text.ts";
import { looksLikeTest } from "../../workspace/tests/files.ts";
import type { CheckSummary } from "../documents.ts";
import { looksLikeProse } from "../gates/unseen.ts";
import type { Reach } from "../reach.ts";
import { renderBrief, renderChecks, section } from "../render.ts";
import { runSpecialist } from "../specialists.ts";
import type { TeamContext } from "../teams/types.ts";
import { describeAll, SameCause } from "./causes.ts";
import { markDuplicates } from "./ranking.ts";
import type { CheckResults } from "./results.ts";
import { shorten } from "./wording.ts";

export interface CheckPlan<Name extends string> {
  focus: Partial<Record<Name, string>>;
  /** Checks that need no specialist this time. */
  measuredOnly: Name[];
  /** Set when code made the plan, from the diff of a small change. */
  reach?: Reach;
}

interface CheckPlanRequest<Name extends string> {
  all: readonly Name[];
  applicable: Name[];
  /** The checks that may be left to code's measurements. */
  measurable: Name[];
  /** More for the orchestrator to read. */
  facts?: string;
}

const MOST_FILES_OF_SMALL_CHANGE = 10;
const LONGEST_DIFF = 60_000;
const LONGEST_PATCH = 15_000;
const GENERATED = /^\S*(lock\.(json|yaml)|\.(lock|sum|svg|map|snap|min\.js)) /;

export function describeWork({ documents: { brief, feature } }: TeamContext): string {
  return paragraphs(
    brief ? renderBrief(brief) : "There is no brief. Test the app as a whole.",
    brief && `The change is ${brief.size}.`,
    feature && asData("feature summary", paragraphs(feature.summary, section("How to try it", feature.howToTry))),
    section("Changed routes", feature?.routes),
  );
}

/** A diff may take as many characters as the model's window has tokens, which is about a quarter of it. */
export async function describeChange(
  { run, runner }: TeamContext,
  diff: string,
  { tests = true } = {},
): Promise<string> {
  let room = await run.step("room-for-diff", () => Math.min(LONGEST_DIFF, runner.inputLimit));
  const shown: string[] = [];
  const leftOut: string[] = [];
  const pathOf = (patch: string) => patch.slice(2, patch.indexOf(" b/"));
  const isAside = (patch: string) => Number(looksLikeTest(pathOf(patch)) || looksLikeProse(pathOf(patch)));
  const patches = diff.split(/^diff --git /m).filter(Boolean);
  // Tests and documentation get the room that the code leaves.
  for (const whole of patches.sort((one, other) => isAside(one) - isAside(other))) {
    const patch = shorten(whole, LONGEST_PATCH);
    const isUnwanted = GENERATED.test(patch) || (!tests && looksLikeTest(pathOf(patch)));
    if (isUnwanted || patch.length > room) leftOut.push(pathOf(patch));
    else {
      shown.push(patch);
      room -= patch.length;
    }
  }
  const rest = leftOut.length > 0 && `Not shown, so read what matters of: ${shorten(leftOut.join(", "), 4000)}`;
  return section("The change", diff && asData("diff", paragraphs(shown.join(""), rest)));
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
  // The brief's size is a model's guess, made before the work.
  const { brief, feature } = context.documents;
  const isSmall = brief?.size === "small" && (feature?.changedFiles.length ?? 0) <= MOST_FILES_OF_SMALL_CHANGE;
  if (isSmall) plan.measuredOnly = outcome.value.measurementsSuffice;
  return plan;
}

/** The plan for a change of limited reach takes no model. A check that `needsSpecialist` denies is left to code. */
export function planFromReach<Name extends string>(
  reach: Reach,
  needsSpecialist: Partial<Record<Name, boolean>>,
): CheckPlan<Name> {
  const measuredOnly = (Object.keys(needsSpecialist) as Name[]).filter((name) => !needsSpecialist[name]);
  return { focus: {}, measuredOnly, reach };
}

/**
 * Adds the prose, and marks the findings that share a cause. The verdict is already decided, and stands even when no
 * money is left to describe it.
 */
export async function withSummary(context: TeamContext, results: CheckResults): Promise<CheckSummary> {
  const outcome = await runSpecialist(context, {
    specialist: "orchestrator",
    key: "summary",
    task: paragraphs(
      "Write the summary of these results.",
      asData("results", renderChecks({ ...results, findings: [], summary: "" })),
      results.findings.length > 0 && describeAll(results.findings),
    ),
    result: z.object({ summary: z.string().min(1).max(2000), sameCause: SameCause }),
  }).catch((error) => (error instanceof BudgetStop ? undefined : Promise.reject(error)));
  const { summary = "", sameCause = [] } = outcome?.ok ? outcome.value : {};
  return { ...results, summary, findings: markDuplicates(results.findings, sameCause) };
}
