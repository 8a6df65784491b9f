// Work that begins while a reply is still being written. Each head start takes the very steps that a later node will,
// so that node finds them in the journal, and a run with no head start comes to the same result.
import type { Run } from "../engine/types.ts";
import { sentencesOf } from "../report/citations.ts";
import type { ResearchContext } from "./context.ts";
import { KEPT_AFTER } from "./effort.ts";
import { planner } from "./planner.ts";
import { taskId } from "./router.ts";
import type { SectionState } from "./state.ts";
import { searchEarly } from "./tools/first-search.ts";
import { batchesOf, checkBatch } from "./verifier.ts";
import { writer } from "./writer.ts";

/** Each search of the web goes out as soon as the planner has written it. */
export function planAndSearch(run: Run, state: unknown, context: ResearchContext) {
  const begin = onceEach();
  return planner(run, state, context, (questions) => {
    for (const [position, question] of questions.entries()) {
      const researchers = run.ahead(`researcher-${taskId(1, question, position)}`).keeping(KEPT_AFTER.research);
      for (const [index, search] of question.searches.entries())
        begin([position, index, search], () => searchEarly(researchers, search, index, context));
    }
  });
}

/** Each section is checked as soon as the writer has finished it. */
export function writeAndCheck(run: Run, state: SectionState, context: ResearchContext) {
  const { position, evidence } = state.assignment;
  const verifiers = run.ahead(`verifier-${position + 1}`);
  const begin = onceEach();
  return writer(run, state, context, (stretch) => {
    // A draft that cites nothing is not used.
    const cites = sentencesOf(stretch.sections).some(({ passageIds }) => passageIds.length > 0);
    if (!cites || context.input.arrangement?.verifier === false) return;
    for (const batch of batchesOf(stretch)) begin(batch, () => checkBatch(verifiers, batch, evidence, context));
  });
}

function onceEach() {
  const begun = new Set<string>();
  return (subject: unknown, work: () => Promise<unknown>): void => {
    const identity = JSON.stringify(subject);
    // Whatever goes wrong here, the later node meets it again.
    if (!begun.has(identity)) work().catch(() => {});
    begun.add(identity);
  };
}
