import type { Run } from "../engine/types.ts";
import type { Models } from "../models/types.ts";
import { sentencesOf } from "../report/citations.ts";
import { parseDraft } from "../report/draft.ts";
import type { Section } from "../report/types.ts";
import { paragraphs } from "../text.ts";
import { unlessCapped } from "./caps.ts";
import type { Context } from "./context.ts";
import { KEPT_AFTER } from "./effort.ts";
import { consult, SOURCE_TEXT_IS_DATA } from "./evidence.ts";
import { commission, reportLanguage } from "./prompting.ts";
import type { Assignment, Brief, Part, Writing } from "./state.ts";

const SYSTEM = `You write research reports that a demanding colleague can act on. ${SOURCE_TEXT_IS_DATA}

Every sentence will be checked against the passages it cites, and deleted if they do not bear it out.
- End each sentence with the labels of the passages that support all of it: "Output doubled in 2021 [P2][P5]." A sentence that sums up cites what it sums up. One that says what could not be established takes no label.
- Add nothing from memory. Keep figures, units, dates and hedges as the source has them, and do no arithmetic. Claim no cause, ranking or consensus that the passages do not state.
- Attribute opinions, forecasts and interested parties' claims. Date what may have changed, where its date is given. Never rely on a retracted paper.

Style:
- Open each paragraph with its point, then give the specifics. Join sources into one account instead of summarising them in turn.
- Plain, exact words; paragraphs of two to five sentences. Say who a person is when first naming them, or leave the name out. Explain a term that the readers may not know. No filler, hype or closing summary.
- Never mention "the passages", "the evidence provided" or the report itself. Leave out what is beside the point, never make a point twice, and stop short of the length rather than pad. In a language without spaces, count 1.6 characters as a word.
- Markdown prose. Use a table only to compare several things on the same points, and a list only for steps, with labels on each row or item. No links, bold text or reference list.`;

const FACT_JOB =
  "Answer the topic's question in the first sentence. Then give each fact that the answer rests on, a sentence for each, citing every link of the chain. Add nothing else. If a link is only partly shown, give the answer and then say what is assumed. If one is missing or contradicts the question, say first, with no label, that the answer could not be established, then give what is known. No heading.";
const WHOLE_JOB =
  "Write the whole report, without a title. Open with a paragraph that answers the topic directly. Where sources conflict, give both sides. If they do not answer the topic, say so first.";
const THEMES_JOB = 'After the opening, develop the themes that run across the sources, each under a "## " heading.';
const SECTION_JOBS = {
  opening:
    "Write only the opening: one paragraph that takes a position on the topic in its first sentence, as firmly as the passages allow, or says that it could not be settled. Then give the main reasons in a sentence or two, and the main caveat. It must stand alone, for a reader who stops there. Figures, examples and sources' names belong to the sections.",
  theme:
    "Write only the body of your section, without its heading. The reader has just read the earlier parts: do not introduce the topic, restate the answer or its caveat, or stray onto another section's ground. Say what each fact means for the topic's question, and drop one that means nothing for it.",
  disagreements:
    "Write only your section, without its heading. For each disagreement, one short paragraph: who says what, and any difference in date, method or definition that the sources themselves show. Do not pick a winner.",
};

/** Generous, since some languages take several tokens a word. It exists to stop a model that never would. */
const TOKENS_PER_WORD = 4;

const NOTHING: Part = { sections: [], removed: [] };

/** Writes one section, or the whole of a short report. */
export async function writer(
  run: Run,
  { assignment }: Pick<Writing, "assignment">,
  context: Context,
): Promise<{ draft: Part }> {
  const { models } = context;
  const brief = assignment.briefs[assignment.position];
  if (!models || !brief) return { draft: NOTHING };
  const draft = await unlessCapped(
    () => write(run.keeping(KEPT_AFTER.writing), brief, assignment, models, context),
    () => NOTHING,
  );
  return { draft };
}

async function write(run: Run, brief: Brief, assignment: Assignment, models: Models, context: Context): Promise<Part> {
  const background = paragraphs(commission(context), brief.role !== "whole" && outlineFor(assignment));
  const length = assignment.kind === "fact" && !context.input.words ? "at most" : "about";
  const closing = `${jobOf(brief, assignment)} Write ${length} ${brief.words} words, in ${reportLanguage(context)}.`;
  const answer = await consult(models, {
    evidence: assignment.evidence,
    instructions: SYSTEM + background + closing,
    bargain: true,
    ask: (key, passages) =>
      models.text(run, key, {
        system: SYSTEM,
        prompt: paragraphs(background, passages, closing),
        maxOutputTokens: 300 + TOKENS_PER_WORD * brief.words,
      }),
  });
  const name = brief.heading ? `"${brief.heading}"` : `the ${brief.role === "whole" ? "report" : brief.role}`;
  const truncated = answer.ok && answer.truncated;
  const { sections, removed } = parseDraft(answer.ok ? answer.value : "", answer.shown.resolve, { truncated });
  if (!sentencesOf(sections).some(({ passageIds }) => passageIds.length > 0)) {
    run.warn(`The writer gave nothing usable for ${name}. ${answer.ok ? "It cited no passage." : answer.detail}`);
    return { sections: [], removed };
  }
  if (truncated) run.warn(`The writer met its output limit in ${name}, which ends at its last full sentence.`);
  return { sections: shaped(sections, brief), removed };
}

function jobOf({ role, words }: Brief, { kind }: Assignment): string {
  if (role !== "whole") return SECTION_JOBS[role];
  if (words >= 300) return `${WHOLE_JOB} ${THEMES_JOB}`;
  return kind === "fact" ? FACT_JOB : `${WHOLE_JOB} No headings.`;
}

function outlineFor({ briefs, position }: Assignment): string {
  const lines = briefs.map(({ role, heading, point }, index) => {
    return `${index + 1}. ${heading ?? `(${role}) ${point}`}${index === position ? "  <- YOURS" : ""}`;
  });
  return `The report's outline, whose parts others are writing now:\n${lines.join("\n")}`;
}

/** Headings are the outline's, whatever the writer added. A whole report opens without one. */
function shaped(sections: Section[], { role, heading }: Brief): Section[] {
  if (role !== "whole") return [{ heading, blocks: sections.flatMap(({ blocks }) => blocks) }];
  return sections.map((section, index) => (index === 0 ? { blocks: section.blocks } : section));
}
