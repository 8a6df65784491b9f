import { asData } from "../agents/guard.ts";
import { promptNamed } from "../agents/prompts.ts";
import type { AgentOutcome, Runner } from "../agents/types.ts";
import type { Run } from "../engine/types.ts";
import { sentencesOf } from "../report/citations.ts";
import { draftOf, parseDraft } from "../report/draft.ts";
import { finishedSections } from "../report/draft-blocks.ts";
import type { Section, Sentence } from "../report/types.ts";
import { bullets, paragraphs } from "../text.ts";
import { unlessCapped } from "./caps.ts";
import type { ResearchContext } from "./context.ts";
import { KEPT_AFTER } from "./effort.ts";
import { askWithEvidence, type LabelledEvidence } from "./evidence.ts";
import { commission, reportLanguage } from "./prompting.ts";
import type { ReportPart, SectionBrief, SectionState, Stretch, WritingTask } from "./state.ts";

const TITLE = 'Begin with a "# " title of at most ten words.';
const JOBS = {
  fact: `${TITLE} Answer the topic's question in the first sentence, in the unit and precision asked for. Then give each fact or figure that the answer rests on, citing every link of the chain, and any definition or assumption that you chose. Add nothing else, and no other heading.`,
  short: `Write the whole report. ${TITLE} Use no other heading.`,
  whole: `Write the whole report. ${TITLE} Put the opening straight under it, and the rest under "## " headings.`,
  revision: `The topic asks for a change to the earlier report. Write the whole report again with that change, and otherwise keep its words and marks. Leave out or support anew any statement that has lost its labels. ${TITLE}`,
  opening:
    "Write only the opening, with no title or heading. Details, tables and traps belong to the sections, to which you may point by name. It is checked apart from them, so its facts must rest on your own passages. They work the figures out, so only repeat those.",
  theme:
    "Write only the body of your section, without its heading. Make every point of its brief, and none that the outline gives to another part, even if your passages hold it. The reader has just read the earlier parts, so start straight in, with no answer, assumptions or introduction, and keep the outline's names and figures.",
  disagreements:
    "Write only your section, without its heading. For each disagreement, one short paragraph: who says what, and any difference in date, method or definition that the sources show.",
};

/** Generous, since marks take tokens and some languages several a word. It exists to stop a model that never would. */
const TOKENS_PER_WORD = 5;
const FEWEST_WORDS_FOR_HEADINGS = 300;

const NOTHING: ReportPart = { sections: [], removed: [] };

/** Writes the whole report, or one section of a long one. `onWritten` gets its sections as they are finished. */
export async function writer(
  run: Run,
  { assignment }: Pick<SectionState, "assignment">,
  context: ResearchContext,
  onWritten?: (stretch: Stretch) => void,
): Promise<{ draft: ReportPart }> {
  const { runner } = context;
  const brief = assignment.briefs[assignment.position];
  if (!runner || !brief) return { draft: NOTHING };
  const draft = await unlessCapped(
    () => write(run.keeping(KEPT_AFTER.writing), { ...assignment, brief, runner, onWritten }, context),
    () => NOTHING,
  );
  return { draft };
}

interface Writing extends WritingTask {
  brief: SectionBrief;
  runner: Runner;
  onWritten?(stretch: Stretch): void;
}

async function write(run: Run, writing: Writing, context: ResearchContext): Promise<ReportPart> {
  const { brief, evidence, notes, plan, runner } = writing;
  const prompt = promptNamed(context.prompts, "writer");
  const background = paragraphs(
    commission(context),
    brief.role !== "whole" && outlineFor(writing),
    notes.length > 0 && asData("the researchers' notes, which are no evidence", bullets(notes)),
  );
  const revised = plan.kind === "revision" ? context.earlier : undefined;
  const earlier = ({ labelOf }: Pick<LabelledEvidence, "labelOf">) =>
    revised && asData("the earlier report", `# ${revised.title}\n\n${draftOf(revised.sections, labelOf)}`);
  const job = `${JOBS[jobOf(brief, writing)]} ${lengthOf(brief.words, writing, context)}`;
  const outcome = await askWithEvidence(runner, {
    evidence,
    instructions: paragraphs(prompt.text, background, earlier({ labelOf: () => "P10" }), job),
    shrinkToFitBudget: true,
    ask: (key, shown) =>
      compose(run, key, paragraphs(background, shown.text, earlier(shown), job), shown, writing, context),
  });

  const draft = outcome.ok ? outcome.value : NOTHING;
  // One section of several may be all the writer's own work, such as a script. It is still checked.
  const isMarked = ({ passageIds, basis, lookFor }: Sentence) =>
    passageIds.length > 0 || (brief.role !== "whole" && (basis || lookFor));
  if (!sentencesOf(draft.sections).some(isMarked)) {
    run.warn(
      `The writer gave nothing usable for ${nameOf(brief)}. ${outcome.ok ? "It cited no passage." : outcome.reason}`,
    );
    return { sections: [], removed: draft.removed };
  }
  if (outcome.ok && outcome.truncated)
    run.warn(`The writer met its output limit in ${nameOf(brief)}, which ends at its last full sentence.`);
  return brief.role === "whole" ? draft : { sections: underHeading(draft.sections, brief), removed: draft.removed };
}

/** One call, whose reply is read as it arrives. */
async function compose(
  run: Run,
  key: string,
  task: string,
  shown: LabelledEvidence,
  { brief, position, evidence, runner, onWritten }: Writing,
  context: ResearchContext,
): Promise<AgentOutcome<ReportPart>> {
  const sourceText = [context.input.topic, ...evidence.passages.map(({ text }) => text)].join("\n");
  const read = (text: string, truncated?: boolean) => parseDraft(text, shown.resolve, { truncated, sourceText });
  let headings = 0;
  function preview(soFar: string): void {
    const before = headings;
    headings = soFar.split("\n##").length - 1;
    if (headings > before) onWritten?.({ ...read(finishedSections(soFar)), position, isOpen: true });
  }

  const hasSections = brief.role === "whole" && brief.words >= FEWEST_WORDS_FOR_HEADINGS;
  const outcome = await runner.write(run, {
    key,
    prompt: promptNamed(context.prompts, "writer"),
    task,
    maxOutputTokens: 400 + TOKENS_PER_WORD * brief.words,
    onText: hasSections ? preview : undefined,
    mayShareWorker: true,
  });
  if (!outcome.ok) return outcome;
  const draft = read(outcome.value, outcome.truncated);
  if (hasSections) onWritten?.({ ...draft, position });
  return { ...outcome, value: draft };
}

const nameOf = ({ heading, role }: SectionBrief): string =>
  heading ? `"${heading}"` : `the ${role === "whole" ? "report" : role}`;

function jobOf({ role, words }: SectionBrief, { plan }: WritingTask): keyof typeof JOBS {
  if (role !== "whole") return role;
  if (plan.kind === "revision") return "revision";
  if (words >= FEWEST_WORDS_FOR_HEADINGS) return "whole";
  return plan.kind === "fact" ? "fact" : "short";
}

function lengthOf(words: number, { plan }: WritingTask, context: ResearchContext): string {
  if (plan.kind === "revision" && !context.input.words)
    return "Keep its language and length, unless the change is to those.";
  const length = `${plan.kind === "fact" && !context.input.words ? "at most" : "about"} ${words} words`;
  return `Write ${length}, not counting marks or code, in ${reportLanguage(context)}. Stop short only if nothing of use is left to say. In a language without spaces, count 1.6 characters as a word.`;
}

function outlineFor({ briefs, position }: WritingTask): string {
  const lines = briefs.map(({ role, heading, point }, index) => {
    return `${index + 1}. ${heading ?? `(${role})`}: ${point}${index === position ? "  <- YOURS" : ""}`;
  });
  return `The report's outline, whose parts others are writing now:\n${lines.join("\n")}`;
}

/** Headings are the outline's, whatever the writer added. */
function underHeading(sections: Section[], { heading }: SectionBrief): Section[] {
  return [{ heading, blocks: sections.flatMap(({ blocks }) => blocks) }];
}
