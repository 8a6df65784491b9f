import type { EarlierRun } from "../engine/types.ts";
import type { ResearchInput } from "./input.ts";

/** The research is done again. Questions that the user reviewed are kept, in place of a new plan. */
export function carryOnResearch(input: ResearchInput, { events, answers }: EarlierRun): ResearchInput {
  const reviewed = answers.findLast(({ question }) => question.kind === "plan");
  if (!reviewed) return input;
  const settled = events.find(({ type, number }) => type === "plan" && number > reviewed.event);
  if (settled) return { ...input, questions: settled.data.questions as string[], reviewPlan: false };
  // The answer has not been read yet. Asked about the same questions, the engine gives it again.
  return { ...input, questions: reviewed.question.data?.questions as string[] };
}
