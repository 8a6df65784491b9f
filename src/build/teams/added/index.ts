import { z } from "zod";
import { asData } from "../../../agents/guard.ts";
import type { AgentOutcome, Tool } from "../../../agents/types.ts";
import { paragraphs } from "../../../text.ts";
import { askForChanges } from "../../approval.ts";
import type { CheckSummary, Prose } from "../../documents.ts";
import { renderDocument, section } from "../../render.ts";
import { requireSpecialist, runSpecialist } from "../../specialists.ts";
import { readTools, runTool } from "../../tools/index.ts";
import { briefing, overview } from "../briefing.ts";
import type { TeamCode, TeamContext } from "../types.ts";
import { Judgement, proveFindings } from "./findings.ts";

export default { run } satisfies TeamCode<Prose | CheckSummary>;

const Text = z.object({ text: z.string().min(1).describe("Markdown.") });

type Report = { specialist: string; outcome: AgentOutcome<Prose> };

/** Runs a team that is only files: its orchestrator briefs the specialists it needs, then writes the document. */
async function run(context: TeamContext): Promise<Prose | CheckSummary> {
  const { team, documents } = context;
  const earlier = documents[team.gives];
  const given = paragraphs(
    briefing(context),
    earlier && section("Your team's earlier version", asData(team.gives, renderDocument(earlier))),
    await overview(context),
  );
  const reports = await consultSpecialists(context, given);
  let task = paragraphs(given, ...reports.map(renderReport), `Now write your team's document, the ${team.gives}.`);

  for (let draft = 1; ; draft++) {
    const document = await write(context, `document-${draft}`, task, reports);
    if (!team.gates.includes("approval")) return document;
    const text = renderDocument(document);
    const question = {
      kind: "approval",
      text: paragraphs(text, "Approve this, or say what to change."),
      label: "Approve",
    };
    const answer = await askForChanges(
      context,
      `approval-${draft}`,
      question,
      `The ${team.gives} is approved as written.`,
    );
    if (!answer) return document;
    task = paragraphs(task, section(`Draft ${draft}`, text), section("The user's feedback on it", answer));
  }
}

async function consultSpecialists(context: TeamContext, given: string): Promise<Report[]> {
  const { orchestrator: _, ...specialists } = context.team.specialists;
  const names = Object.keys(specialists);
  if (names.length === 0) return [];
  const roster = Object.entries(specialists).map(([name, { description }]) => `${name}: ${description}`);
  const { briefs } = await requireSpecialist(context, {
    specialist: "orchestrator",
    key: "plan",
    task: paragraphs(given, section("Your specialists", roster), "Brief those that this job needs. They work apart."),
    tools: readTools(context.workspace),
    result: z.object({ briefs: z.array(z.object({ specialist: z.enum(names), task: z.string() })).max(12) }),
  });
  return Promise.all(
    briefs.map(async ({ specialist, task }, index) => {
      const request = { specialist, key: `${specialist}-${index + 1}`, tools: toolsOf(context), result: Text };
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
  reports: Report[],
): Promise<Prose | CheckSummary> {
  const request = { specialist: "orchestrator", key, task, tools: toolsOf(context) };
  if (!context.team.gates.includes("verdict")) return requireSpecialist(context, { ...request, result: Text });
  const judgement = await requireSpecialist(context, { ...request, result: Judgement });
  const unfinished = reports.flatMap(({ specialist, outcome }) =>
    outcome.ok ? [] : [{ name: specialist, status: "inconclusive" as const, detail: outcome.reason }],
  );
  return proveFindings(context, `${key}-proof`, judgement, unfinished);
}

/** Commands need the approved recipe, which is certain only once the feature is built. */
function toolsOf({ workspace, documents }: TeamContext): Tool[] {
  return [...readTools(workspace), ...(documents.feature ? [runTool(workspace)] : [])];
}

function renderReport({ specialist, outcome }: Report): string {
  return section(
    `From ${specialist}`,
    outcome.ok ? asData(specialist, outcome.value.text) : `No report. ${outcome.reason}`,
  );
}
