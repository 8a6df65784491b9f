import { z } from "zod";
import { paragraphs } from "../../../text.ts";
import { runAgent } from "../../agent/loop.ts";
import { section } from "../../render.ts";
import { describeWork } from "../qa/orchestrator.ts";
import type { TeamContext } from "../types.ts";
import { CHECK_NAMES, type CheckName, type Plan } from "./job.ts";

const Briefings = z.object({
  briefings: z.array(z.object({ check: z.enum(CHECK_NAMES), focus: z.string().max(1500) })),
  measurementsSuffice: z
    .array(z.enum(["configuration", "dependencies"]))
    .default([])
    .describe("Passive checks that need no specialist beside code's measurements. Honoured only for a small change."),
});

/** The orchestrator sees neither the app nor the diff, so nothing planted there can thin the team. */
export async function planChecks(context: TeamContext, checks: CheckName[]): Promise<Plan> {
  const { brief, feature } = context.documents;
  const task = paragraphs(
    `Brief these checks: ${checks.join(", ")}.`,
    section("From the conductor", context.instruction),
    describeWork(context),
    section("Changed files", feature?.changedFiles.slice(0, 100)),
  );
  const outcome = await runAgent(context, { specialist: "orchestrator", key: "plan", task, result: Briefings });
  if (!outcome.ok) return { focus: {}, measuredOnly: [] };
  const { briefings, measurementsSuffice } = outcome.value;
  return {
    focus: Object.fromEntries(briefings.map(({ check, focus }) => [check, focus])),
    measuredOnly: brief?.size === "small" ? measurementsSuffice : [],
  };
}
