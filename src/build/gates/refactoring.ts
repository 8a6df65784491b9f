// No test can fail first for a change that keeps all behaviour. A refactoring has the opposite gate, which is the
// weaker one, so only the user can open it.
import type { Brief, Idea } from "../documents.ts";
import { type Objection, objectIf, objectTo } from "./objections.ts";
import { newFailures, nothingLostGate, type SuiteRuns, unusable } from "./tests.ts";

/** The title carries it, because the user reads that and can edit it in every face. */
export const isRefactoring = ({ title }: Pick<Brief, "title">): boolean => /^refactor(ing)?\s*:/i.test(title.trim());

/** Whether the user's own words ask for a refactoring, and no later message has added to them. */
export function asksForRefactoring({ text, changes }: Idea): boolean {
  return [text, ...changes].every((words) => /^refactor/i.test(words.trim()));
}

/** The test author's gate in a refactoring: the tests describe the code as it is, and there are some. */
export function passFirstGate(runs: SuiteRuns): Objection[] {
  const { start, red } = runs;
  if (red.outcome === "broken") return [unusable(red)];
  const somePass = red.tests.some(({ status }) => status === "passed");
  return [
    ...objectTo(newFailures(start, red), "This is a refactoring, so these tests must pass on the code as it is."),
    ...objectIf(!somePass, "No test passes on the code as it is, so nothing would notice a change in behaviour."),
    ...nothingLostGate(runs),
  ];
}
