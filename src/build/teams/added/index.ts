import { z } from "zod";
import { asData } from "../../../agents/guard.ts";
import type { AgentOutcome, Tool } from "../../../agents/types.ts";
import { paragraphs } from "../../../text.ts";
import { CheckSummary, Prose } from "../../documents.ts";
import { PROSE, renderChecks, section } from "../../render.ts";
import { requireSpecialist, runSpecialist } from "../../specialists.ts";
import { readTools, runTool, writeTools } from "../../tools/index.ts";
import { briefing, describeDrafts, overview } from "../briefing.ts";
import { givesVerdict, type ReturnedDraft, type TeamCode, type TeamContext, type TeamFiles } from "../types.ts";
import { judgeCommit } from "./findings.ts";

/** The code of every team that is only files. Its document is a verdict if it has that gate, and otherwise prose. */
export function addedTeamCode(team: TeamFiles): TeamCode {
  const document = givesVerdict(team) ? { schema: CheckSummary, render: renderChecks } : PROSE;
  return { document, run, revise: run };
}

type SpecialistReport = { specialist: string; outcome: AgentOutcome<Prose> };

/** Runs a team that is only files: its orchestrator briefs the specialists it needs, then writes the document. */
async function run(context: TeamContext, drafts: ReturnedDraft[] = []): Promise<Prose | CheckSummary> {
  const { team, rendered } = context;
  const earlier = rendered[team.gives];
  const given = paragraphs(
    briefing(context),
    earlier && section("Your team's earlier version", asData(team.gives, earlier)),
    await overview(context, context.documents.feature?.changedFiles),
  );
  const reports = await gatherReports(context, given);
  const task = paragraphs(
    given,
    ...reports.map(renderReport),
    `Now write your team's document, the ${team.gives}.`,
    describeDrafts(drafts, addedTeamCode(team).document.render),
  );
  return write(context, `document-${drafts.length + 1}`, task, reports);
}

const specialistsOf = ({ team }: TeamContext) =>
  Object.keys(team.specialists).filter((name) => name !== "orchestrator");

async function gatherReports(context: TeamContext, given: string): Promise<SpecialistReport[]> {
  const names = specialistsOf(context);
  if (names.length === 0) return [];
  const roster = names.map((name) => `${name}: ${context.team.specialists[name]?.description}`);
  const { briefs } = await requireSpecialist(context, {
    specialist: "orchestrator",
    key: "plan",
    task: paragraphs(given, section("Your specialists", roster), "Brief those that this job needs. They work apart."),
    tools: readTools(context.workspace),
    result: z.object({ briefs: z.array(z.object({ specialist: z.enum(names), task: z.string() })).max(12) }),
  });
  return Promise.all(
    briefs.map(async ({ specialist, task }, index) => {
      const request = { specialist, key: `${specialist}-${index + 1}`, tools: toolsOf(context), result: Prose };
      return {
        specialist,
        outcome: await runSpecialist(context, { ...request, task: paragraphs(given, section("Your task", task)) }),
      };
    }),
  );
}

async function write(
  context: TeamContext,
  key: string,
  task: string,
  reports: SpecialistReport[],
): Promise<Prose | CheckSummary> {
  const request = { specialist: "orchestrator", key, task, tools: toolsOf(context) };
  if (context.team.gates.includes("tests")) {
    const tools = [...readTools(context.workspace), ...writeTools(context.workspace)];
    return requireSpecialist(context, { ...request, tools, canWrite: true, result: Prose });
  }
  if (!givesVerdict(context.team)) return requireSpecialist(context, { ...request, result: Prose });
  const unfinished = reports.flatMap(({ specialist, outcome }) =>
    outcome.ok ? [] : `${specialist} gave no report. ${outcome.reason}`,
  );
  const unasked = specialistsOf(context).filter((name) => !reports.some(({ specialist }) => specialist === name));
  const detail = unasked.length > 0 ? `Not asked: ${unasked.join(", ")}.` : undefined;
  return judgeCommit(context, { ...request, detail, inconclusive: unfinished.join(" ") || undefined });
}

/** Commands need the approved recipe, which is certain only once the feature is built. */
function toolsOf({ workspace, documents }: TeamContext): Tool[] {
  return [...readTools(workspace), ...(documents.feature ? [runTool(workspace)] : [])];
}

function renderReport({ specialist, outcome }: SpecialistReport): string {
  return section(
    `From ${specialist}`,
    outcome.ok ? asData(specialist, outcome.value.text) : `No report. ${outcome.reason}`,
  );
}
