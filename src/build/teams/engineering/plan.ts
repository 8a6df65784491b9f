import { paragraphs } from "../../../text.ts";
import { section } from "../../render.ts";
import { requireSpecialist } from "../../specialists.ts";
import { readTools } from "../../tools/index.ts";
import { mockup, request, sources, suite } from "./briefing.ts";
import { type Job, type Plan, phase } from "./job.ts";
import { Architecture, Kickoff } from "./schemas.ts";

/** The orchestrator sizes the job. Unless it is small, the architect then plans it. */
export async function planChange(job: Job): Promise<Plan> {
  const tools = readTools(job.workspace);

  const { path, briefing, files } = await phase(job, "kickoff", "Sizing the job", async (job) => {
    const kickoff = await requireSpecialist(job, {
      specialist: "orchestrator",
      task: paragraphs(
        "Choose the path, and brief the team.",
        request(job),
        await sources(job, { files: job.documents.feature?.changedFiles ?? [] }),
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
        request(job),
        section("From the team's lead", briefing),
        mockup(job),
        suite(job),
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
