import { paragraphs } from "../../../text.ts";
import { latest } from "../../document-versions.ts";
import { Brief } from "../../documents.ts";
import { estimateFor } from "../../estimate.ts";
import { asksForRefactoring, isRefactoring } from "../../gates/refactoring.ts";
import { renderBrief, section } from "../../render.ts";
import { requireSpecialist } from "../../specialists.ts";
import { briefFromJson } from "../../supplied-brief.ts";
import { briefing, describeDrafts } from "../briefing.ts";
import type { ApprovalQuestion, ReturnedDraft, TeamCode, TeamContext } from "../types.ts";
import { discover } from "./discovery.ts";

export default {
  document: { schema: Brief, render: renderBrief },
  run: (context) => writeBrief(context, []),
  revise: writeBrief,
  approvalQuestion,
  neededBecause: (documents) =>
    latest(documents, "brief") ? "The brief no longer covers all that is known." : "The idea has no brief yet.",
} satisfies TeamCode<Brief>;

/** Discovery, then a draft. Later drafts replay discovery from the journal, and an approved brief needs none. */
async function writeBrief(context: TeamContext, drafts: ReturnedDraft<Brief>[]): Promise<Brief> {
  const { idea, report, brief: earlier } = context.documents;
  const revising = earlier !== undefined && (report !== undefined || (idea?.changes.length ?? 0) > 0);
  const title = revising ? "The approved brief, to revise" : "The brief of the earlier build, which this one continues";
  const given = paragraphs(briefing(context), earlier && section(title, renderBrief(earlier)));
  return requireSpecialist(context, {
    specialist: "brief-writer",
    key: `brief-writer-${drafts.length + 1}`,
    task: paragraphs(given, !revising && (await discover(context, given)), describeDrafts(drafts, JSON.stringify)),
    result: Brief,
    check: (brief) => faultIn(brief, context),
  });
}

function faultIn(brief: Brief, { input, documents: { idea } }: TeamContext): string | undefined {
  if (new Set(brief.criteria.map(({ id }) => id)).size < brief.criteria.length)
    return "Give each criterion its own id.";
  // Unattended, nobody approves the brief, so a model alone would be choosing the weaker gate.
  if (isRefactoring(brief) && input.yes && !(idea && asksForRefactoring(idea))) {
    return 'The user did not ask for a refactoring alone, so the title cannot start with "Refactor:".';
  }
  return undefined;
}

async function approvalQuestion(context: TeamContext, brief: Brief, draft: number): Promise<ApprovalQuestion<Brief>> {
  const estimate = await context.run.step(`estimate-${draft}`, (step) => {
    const text = estimateFor(step, brief, context);
    // Unattended, nobody sees the question that carries it.
    if (context.input.yes) step.emit("estimate", text);
    return text;
  });
  return {
    kind: "brief",
    text: paragraphs(renderBrief(brief), section("Cost", estimate), "Approve this brief, or say what to change."),
    label: "Approve the brief",
    data: { brief, estimate },
    assumption: `The brief "${brief.title}" is approved as written.`,
    edited: briefFromJson,
  };
}
