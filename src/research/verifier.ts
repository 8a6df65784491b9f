import type { Runner } from "../agents/types.ts";
import type { Run } from "../engine/types.ts";
import { allSettled, inBatches, sum } from "../lists.ts";
import { mapSentences, sentencesOf } from "../report/citations.ts";
import type { Section, Sentence } from "../report/types.ts";
import { unlessCapped } from "./caps.ts";
import type { ResearchContext } from "./context.ts";
import { merge, NO_EVIDENCE, pick } from "./evidence.ts";
import { checkGaps, type GapCheck, uncheckedGaps } from "./gap-checker.ts";
import { citeRecalled, lookUpMissing, withoutUnproved } from "./recalled.ts";
import type { Evidence, ReportPart, SectionState } from "./state.ts";
import { verifySections } from "./verify/section.ts";

/** Sections share a call up to this length. A longer call is a longer wait, and each one repeats the instructions. */
const CHARACTERS_PER_CALL = 2000;

/** A row cannot be replaced by prose, so one with an empty cell is checked for what it does say. */
const isGap = ({ gap, cells }: Sentence): boolean => Boolean(gap && !cells);
const citedBy = (sections: Section[]): string[] => sentencesOf(sections).flatMap(({ passageIds }) => passageIds);

/** Checks a draft's statements against their passages, and its gaps by a fresh look. Sections are shown as they pass. */
export async function verifier(
  run: Run,
  { assignment, draft }: Pick<SectionState, "assignment" | "draft">,
  context: ResearchContext,
): Promise<{ parts: ReportPart[] }> {
  if (context.input.arrangement?.verifier === false) return { parts: [draft] };
  const recalled = await citeRecalled(run, draft.sections, context);
  const written = recalled.sections;
  const gaps = sentencesOf(written).filter(isGap);
  const looked = lookAgain(run, gaps, pick(assignment.evidence, citedBy(draft.sections)), context);

  async function checkBatch(batch: Section[]): Promise<ReportPart> {
    const first = written.indexOf(batch[0] as Section);
    const { replacements, found = NO_EVIDENCE } = sentencesOf(batch).some(isGap) ? await looked : uncheckedGaps([]);
    const replace = (sentence: Sentence) => replacements[gaps.indexOf(sentence)] ?? { ...sentence, gap: undefined };
    const sections = batch.map((section) => mapSentences(section, replace));
    const evidence = merge([assignment.evidence, found, recalled.found ?? NO_EVIDENCE]);

    const check = (key: string, runner: Runner | null) =>
      run.step(
        key,
        async (step) => {
          const verified = await verifyAndLookUp(step, sections, evidence, runner, context);
          const place = { position: assignment.position + first, title: draft.title };
          announce(step, verified, merge([evidence, ...(verified.found ?? [])]), place);
          return verified;
        },
        { input: [sections, evidence] },
      );
    return unlessCapped(
      () => check(`check-${first + 1}`, context.runner),
      () => check(`check-${first + 1}-in-code`, null),
    );
  }

  const fits = (batch: Section[]) => sum(sentencesOf(batch).map(({ text }) => text.length)) <= CHARACTERS_PER_CALL;
  const [checked, { found, stopped }] = await allSettled([
    allSettled(inBatches(written, fits).map(checkBatch)),
    looked,
  ] as const);
  const sections = checked.flatMap((some) => some.sections);
  const part = {
    title: draft.title,
    sections,
    removed: [draft, ...checked].flatMap(({ removed }) => removed),
    found: [found, recalled.found, ...checked.flatMap((some) => some.found)].flatMap((look) =>
      look ? { ...look, ...pick(look, citedBy(sections)) } : [],
    ),
    stopped: stopped ?? recalled.found?.stopped ?? [draft, ...checked].find((some) => some.stopped)?.stopped,
  };
  for (const sentence of part.removed)
    run.emit("removed", `Removed: ${sentence.text} (${sentence.reason})`, { ...sentence });
  return { parts: [part] };
}

async function verifyAndLookUp(
  run: Run,
  sections: Section[],
  evidence: Evidence,
  runner: Runner | null,
  context: ResearchContext,
): Promise<ReportPart> {
  const found: NonNullable<ReportPart["found"]> = [];
  async function lookUp(step: Run, words: string, { passageIds }: Sentence): Promise<Evidence> {
    const more = await lookUpMissing(step, words, { cited: pick(evidence, passageIds), all: evidence }, context);
    found.push(more);
    return more;
  }
  const { prompts } = context;
  const verified = await verifySections(run, {
    sections,
    ...evidence,
    topic: topicOf(context),
    runner,
    prompts,
    lookUp,
  });
  return { ...withoutUnproved(verified), found };
}

async function lookAgain(run: Run, gaps: Sentence[], cited: Evidence, context: ResearchContext): Promise<GapCheck> {
  const { runner } = context;
  if (!runner || gaps.length === 0) return uncheckedGaps(gaps);
  const look = (step: Run) =>
    unlessCapped(
      () => checkGaps(step, gaps, cited, runner, context),
      () => uncheckedGaps(gaps),
    );
  return run.step("gaps", look, { input: gaps });
}

/** A follow-up's statements may lean on what the user said when they first asked. */
function topicOf({ earlier, input }: ResearchContext): string {
  return earlier ? `${earlier.topic}\n${input.topic}` : input.topic;
}

function announce(
  run: Run,
  { sections }: ReportPart,
  evidence: Evidence,
  { position, title }: { position: number; title?: string },
): void {
  for (const [index, section] of sections.entries()) {
    if (section.blocks.length === 0 && !section.heading) continue;
    const data = { position: position + index, title, section, ...pick(evidence, citedBy([section])) };
    run.emit("section", `Checked: ${section.heading ?? "the opening"}`, data);
  }
}
