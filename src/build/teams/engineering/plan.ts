import { z } from "zod";
import { paragraphs } from "../../../text.ts";
import { section } from "../../render.ts";
import { requireSpecialist } from "../../specialists.ts";
import { readTools } from "../../tools/index.ts";
import { describeRequest, describeSuite, mockup, sources } from "./briefing.ts";
import { type ChangePlan, type EngineeringJob, phase } from "./job.ts";

const files = z
  .array(z.string())
  .default([])
  .describe("Existing files that the team should have open, tests included.");
export const Decisions = z
  .array(z.string())
  .default([])
  .describe("Choices that could have gone otherwise, each with why.");

const Kickoff = z.object({
  path: z.enum(["light", "full"]),
  reason: z.string().describe("One sentence on why this path."),
  briefing: z.string().describe("For the whole team."),
  files,
});

const Architecture = z.object({ plan: z.string().min(1).describe("Markdown."), files, decisions: Decisions });

/** A small change has its brief for a plan. For any other the orchestrator picks a path, and may call the architect. */
export async function planChange(job: EngineeringJob): Promise<ChangePlan> {
  const built = job.documents.feature?.changedFiles ?? [];
  if (job.brief.size === "small") {
    return { light: true, text: "", files: [...built, ...(job.brief.files ?? [])], decisions: [] };
  }
  const tools = readTools(job.workspace);

  const { path, briefing, files } = await phase(job, "kickoff", "Sizing the job", async (job) => {
    const kickoff = await requireSpecialist(job, {
      specialist: "orchestrator",
      task: paragraphs(
        "Choose the path, and brief the team.",
        describeRequest(job),
        await sources(job, { files: built }),
      ),
      tools,
      result: Kickoff,
    });
    job.run.emit("path", `Engineering takes the ${kickoff.path} path: ${kickoff.reason}`, { path: kickoff.path });
    return kickoff;
  });
  if (path === "light") return { light: true, text: briefing, files, decisions: [] };

  const architecture = await phase(job, "architect", "Planning the change", async (job) =>
    requireSpecialist(job, {
      specialist: "architect",
      task: paragraphs(
        "Plan this change.",
        describeRequest(job),
        section("From the team's lead", briefing),
        mockup(job),
        describeSuite(job),
        await sources(job, { files }),
      ),
      tools,
      result: Architecture,
    }),
  );
  return {
    light: false,
    text: architecture.plan,
    files: [...architecture.files, ...files],
    decisions: architecture.decisions,
  };
}
