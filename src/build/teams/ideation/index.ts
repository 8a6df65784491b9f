import { isDeepStrictEqual } from "node:util";
import { paragraphs } from "../../../text.ts";
import { isFirstTime } from "../../checks/attempts.ts";
import { latest } from "../../document-versions.ts";
import { Brief } from "../../documents.ts";
import { estimateFor } from "../../estimate.ts";
import { asksForRefactoring, isRefactoring } from "../../gates/refactoring.ts";
import { describeSize, renderBrief, section } from "../../render.ts";
import { requireSpecialist } from "../../specialists.ts";
import { briefFromJson } from "../../supplied-brief.ts";
import { briefing, describeDrafts } from "../briefing.ts";
import type { ApprovalQuestion, ReturnedDraft, TeamCode, TeamContext } from "../types.ts";
import { discover } from "./discovery.ts";
import { sizeJob } from "./sizing.ts";

const UNCHANGED =
  "The user asked for a change, and this is the same brief. Make the change, unless the brief already says it.";

export default {
  document: { schema: Brief, render: renderBrief },
  answer: async (context) => (openJob(context).approved ? undefined : (await firstLook(context)).answer),
  run: (context) => writeBrief(context, []),
  revise: writeBrief,
  approvalQuestion,
  neededBecause: (documents) =>
    latest(documents, "brief") ? "The brief no longer covers all that is known." : "The idea has no brief yet.",
} satisfies TeamCode<Brief>;

/** What the team is given. `approved` is this build's own brief, when that is to be revised. */
function openJob(context: TeamContext) {
  const { idea, report, brief: earlier } = context.documents;
  const approved = report !== undefined || (idea?.changes.length ?? 0) > 0 ? earlier : undefined;
  const title = approved ? "The approved brief, to revise" : "The brief of the earlier build, which this one continues";
  return { approved, given: paragraphs(briefing(context), earlier && section(title, renderBrief(earlier))) };
}

/** Later calls replay it from the journal. */
function firstLook(context: TeamContext) {
  return sizeJob(context, openJob(context).given, (brief) => faultIn(brief, context));
}

/** A small change has its brief from the first look. Any other gets discovery, unless its brief was approved before. */
async function writeBrief(context: TeamContext, drafts: ReturnedDraft<Brief>[]): Promise<Brief> {
  const { approved, given } = openJob(context);
  const sized = approved ? undefined : await firstLook(context);
  if (sized?.brief && drafts.length === 0) return sized.brief;

  const key = `brief-writer-${drafts.length + 1}`;
  const toChange = drafts.at(-1)?.body ?? (context.documents.idea?.changes.length ? approved : undefined);
  // Only once, since a brief may already say what the user asks for.
  const objectIfUnchanged = async (brief: Brief) =>
    isDeepStrictEqual(brief, toChange) && (await isFirstTime(context.run, `${key}-unchanged`)) ? UNCHANGED : undefined;
  const discovered = sized?.discovery && (await discover(context, given, sized.discovery));
  const brief = await requireSpecialist(context, {
    specialist: "brief-writer",
    key,
    task: paragraphs(given, discovered, describeDrafts(drafts, JSON.stringify)),
    result: Brief,
    check: (brief) => faultIn(brief, context) ?? objectIfUnchanged(brief),
  });
  if (isDeepStrictEqual(brief, toChange)) {
    // In a step of its own, so that the warning comes before the question about this draft.
    await context.run.step(`${key}-warning`, (step) => step.warn("Your words changed nothing in the brief."));
  }
  return brief;
}

function faultIn(brief: Brief, { input, documents: { idea } }: TeamContext): string | undefined {
  const { title, problem, criteria } = brief;
  if ([title, problem, ...criteria.flatMap(({ id, text }) => [id, text])].some((field) => !field.trim())) {
    return "The title, the problem, and each criterion's id and text cannot be blank.";
  }
  if (new Set(criteria.map(({ id }) => id)).size < criteria.length) return "Give each criterion its own id.";
  // Unattended, nobody approves the brief, so a model alone would be choosing the weaker gate.
  if (isRefactoring(brief) && input.yes && !(idea && asksForRefactoring(idea))) {
    return 'The user did not ask for a refactoring alone, so the title cannot start with "Refactor:".';
  }
  return undefined;
}

async function approvalQuestion(context: TeamContext, brief: Brief, draft: number): Promise<ApprovalQuestion<Brief>> {
  const estimate = await context.run.step(`estimate-${draft}`, (step) => {
    const text = `${describeSize(brief)} ${estimateFor(step, brief, context)}`;
    // Unattended, nobody sees the question that carries it.
    if (context.input.yes) step.emit("estimate", text);
    return text;
  });
  return {
    kind: "brief",
    text: paragraphs(
      renderBrief(brief),
      section("Size and cost", estimate),
      "Approve this brief, or say what to change.",
    ),
    label: "Approve the brief",
    data: { brief, estimate },
    assumption: `The brief "${brief.title}" is approved as written.`,
    edited: briefFromJson,
  };
}
