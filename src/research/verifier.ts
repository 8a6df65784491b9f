import type { Runner } from "../agents/types.ts";
import type { Run } from "../engine/types.ts";
import { allSettled, inBatches, sum } from "../lists.ts";
import { mapSentences, sentencesOf } from "../report/citations.ts";
import type { Section, Sentence } from "../report/types.ts";
import { unlessCapped } from "./caps.ts";
import type { ResearchContext } from "./context.ts";
import { merge, pick } from "./evidence.ts";
import { checkGaps, type GapCheck, uncheckedGaps } from "./gap-checker.ts";
import { citeRecalled, lookUpMissing, withoutUnproved } from "./recalled.ts";
import type { Evidence, ReportPart, SectionState, Stretch } from "./state.ts";
import { verifySections, workedOutIn } from "./verify/section.ts";

/** A shorter section waits to share a call with the next, since each call repeats the instructions. No opening waits. */
const FEWEST_CHARACTERS = 600;

/** Sections that are checked together, with the computed statements that came before them. */
type SectionBatch = Stretch & { worked: string[] };

/** A row cannot be replaced by prose, so one with an empty cell is checked for what it does say. */
const isGap = ({ gap, cells }: Sentence): boolean => Boolean(gap && !cells);
const citedBy = (sections: Section[]): string[] => sentencesOf(sections).flatMap(({ passageIds }) => passageIds);
const isEnough = (sections: Section[]): boolean =>
  !sections[0]?.heading || sum(sentencesOf(sections).map(({ text }) => text.length)) >= FEWEST_CHARACTERS;

/** Checks a draft's statements against their passages, and its gaps by a fresh look. Sections are shown as they pass. */
export async function verifier(
  run: Run,
  { assignment, draft }: Pick<SectionState, "assignment" | "draft">,
  context: ResearchContext,
): Promise<{ parts: ReportPart[] }> {
  if (context.input.arrangement?.verifier === false) return { parts: [draft] };
  const { title, sections } = draft;
  const batches = batchesOf({ position: assignment.position, title, sections });
  const checked = await allSettled(batches.map((batch) => checkBatch(run, batch, assignment.evidence, context)));
  const part = {
    title,
    sections: checked.flatMap((some) => some.sections),
    removed: [draft, ...checked].flatMap(({ removed }) => removed),
    found: checked.flatMap(({ found = [] }) => found),
    stopped: [draft, ...checked].find(({ stopped }) => stopped)?.stopped,
  };
  for (const sentence of part.removed)
    run.emit("removed", `Removed: ${sentence.text} (${sentence.reason})`, { ...sentence });
  return { parts: [part] };
}

/** A batch never depends on the sections after it, so it is the same whether or not they have been written. */
export function batchesOf({ position, title, sections, isOpen }: Stretch): SectionBatch[] {
  return inBatches(sections, (batch) => !isEnough(batch.slice(0, -1)))
    .filter((batch) => !isOpen || isEnough(batch))
    .map((batch) => {
      const before = sections.slice(0, sections.indexOf(batch[0] as Section));
      return { position: position + before.length, title, sections: batch, worked: workedOutIn(sentencesOf(before)) };
    });
}

/** Finds sources for what was recalled, looks again for what was not found, and then checks every statement. */
export function checkBatch(
  whole: Run,
  batch: SectionBatch,
  given: Evidence,
  context: ResearchContext,
): Promise<ReportPart> {
  async function work(run: Run): Promise<ReportPart> {
    const gaps = sentencesOf(batch.sections).filter(isGap);
    const citedFirst = pick(given, [...citedBy(batch.sections), ...given.passages.map(({ id }) => id)]);
    const [recalled, looked] = await allSettled([
      citeRecalled(run, batch.sections, context),
      lookAgain(run, gaps, citedFirst, context),
    ] as const);
    const written = sentencesOf(recalled.sections).filter(isGap);
    const replace = (sentence: Sentence) =>
      looked.replacements[written.indexOf(sentence)] ?? { ...sentence, gap: undefined };
    const sections = recalled.sections.map((section) => mapSentences(section, replace));
    const looks = [looked.found ?? [], recalled.found ?? []].flat();
    const evidence = merge([given, ...looks]);

    const verified = await unlessCapped(
      () => verifyAndLookUp(run.child("by-model"), { ...batch, sections }, evidence, context.runner, context),
      () => verifyAndLookUp(run.child("in-code"), { ...batch, sections }, evidence, null, context),
    );
    const found = [...looks, ...(verified.found ?? [])];
    announce(run, verified, merge([given, ...found]), batch);
    return {
      ...verified,
      found: found.map((look) => ({ ...look, ...pick(look, citedBy(verified.sections)) })),
      stopped: looked.stopped ?? recalled.found?.stopped ?? verified.stopped,
    };
  }
  return whole.step(`check-${batch.position + 1}`, work, { input: [batch, given.passages.map(({ id }) => id)] });
}

async function verifyAndLookUp(
  run: Run,
  { sections, worked }: SectionBatch,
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
  const { prompts, today } = context;
  const verified = await verifySections(run, {
    sections,
    worked,
    ...evidence,
    topic: topicOf(context),
    today,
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

function announce(run: Run, { sections }: ReportPart, evidence: Evidence, { position, title }: Stretch): void {
  for (const [index, section] of sections.entries()) {
    if (section.blocks.length === 0 && !section.heading) continue;
    const data = { position: position + index, title, section, ...pick(evidence, citedBy([section])) };
    run.emit("section", `Checked: ${section.heading ?? "the opening"}`, data);
  }
}
