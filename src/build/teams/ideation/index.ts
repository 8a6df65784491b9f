import { OWN_WORDS } from "../../../agents/answers.ts";
import { paragraphs } from "../../../text.ts";
import { askForChanges } from "../../approval.ts";
import { Brief } from "../../documents.ts";
import { estimateFor } from "../../estimate.ts";
import { asksForRefactoring, isRefactoring } from "../../gates/refactoring.ts";
import { renderDocument, section } from "../../render.ts";
import { requireSpecialist } from "../../specialists.ts";
import { briefFromJson } from "../../supplied-brief.ts";
import { briefing } from "../briefing.ts";
import type { TeamCode, TeamContext } from "../types.ts";
import { discover } from "./discovery.ts";

export default { run } satisfies TeamCode<Brief>;

/** Discovery, then drafts until the user approves one. Revising an approved brief needs only the writer. */
async function run(context: TeamContext): Promise<Brief> {
  const { idea, report, brief: earlier } = context.documents;
  const revising = earlier !== undefined && (report !== undefined || (idea?.changes.length ?? 0) > 0);
  const title = revising ? "The approved brief, to revise" : "The brief of the earlier build, which this one continues";
  const given = paragraphs(briefing(context), earlier && section(title, renderDocument(earlier)));
  let task = revising ? given : paragraphs(given, await discover(context, given));

  for (let draft = 1; ; draft++) {
    const brief = await requireSpecialist(context, {
      specialist: "brief-writer",
      key: `brief-writer-${draft}`,
      task,
      result: Brief,
      check: (brief) => faultIn(brief, context),
    });
    const answer = await askForApproval(context, brief, draft);
    if (!answer) return brief;
    const edited = briefFromJson(answer);
    if (edited) return edited;
    task = paragraphs(
      task,
      section(`Draft ${draft}`, JSON.stringify(brief)),
      section("The user's feedback on it", answer),
    );
  }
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

async function askForApproval(context: TeamContext, brief: Brief, draft: number): Promise<string> {
  const estimate = await context.run.step(`estimate-${draft}`, (step) => {
    const text = estimateFor(step, brief, context);
    // Unattended, nobody sees the question that carries it.
    if (context.input.yes) step.emit("estimate", text);
    return text;
  });
  const question = {
    kind: "brief",
    text: paragraphs(renderDocument(brief), section("Cost", estimate), "Approve this brief, or say what to change."),
    label: "Approve the brief",
    data: { brief, estimate },
  };
  const parse = (words: string) => briefFromJson(words) && { choice: OWN_WORDS, words };
  return askForChanges(
    context,
    `approval-${draft}`,
    question,
    `The brief "${brief.title}" is approved as written.`,
    parse,
  );
}
