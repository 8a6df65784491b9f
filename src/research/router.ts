import type { Run } from "../engine/types.ts";
import { interleave } from "../lists.ts";
import type { LibrarySummary } from "../sources/types.ts";
import type { ResearchContext } from "./context.ts";
import { NothingFound } from "./errors.ts";
import { whyNothingWasFound } from "./nothing-found.ts";
import { literalQuestion } from "./questions.ts";
import { mayLearn, seesFiles, sidesOf } from "./sides.ts";
import type { ResearchFinding, ResearchQuestion, ResearchState, ResearchTask } from "./state.ts";

type Progress = Pick<ResearchState, "plan" | "findings"> & Partial<Pick<ResearchState, "outline">>;

export function roundsDone(findings: ResearchFinding[]): number {
  return findings.at(-1)?.round ?? 0;
}

export const taskId = (round: number, { side }: ResearchQuestion, index: number): string =>
  `${round}-${side}-${index + 1}`;

/** Decides in code what the next round researches, if anything. With no passage at all, it ends the run. */
export async function router(
  run: Run,
  state: Progress,
  context: ResearchContext,
): Promise<{ tasks: ResearchTask[]; files?: LibrarySummary }> {
  const { plan, findings } = state;
  const round = roundsDone(findings) + 1;
  const questions = openQuestions(state, context);
  if (questions.length > 0) {
    const texts = [...new Set(questions.map(({ text }) => text))];
    if (round > 1) run.emit("round", `Round ${round}: ${texts.join(" ")}`, { round, questions: texts });
    const tasks = questions.map((question, index) => ({
      id: taskId(round, question, index),
      round,
      question,
      kind: plan.kind,
      others: questions.filter((other) => other !== question && other.side === question.side).map(({ text }) => text),
      known: findings.flatMap(({ side, summary }) => (summary && mayLearn(question.side, side) ? summary : [])),
    }));
    return { tasks };
  }
  // Not awaited: a search that it still has out must not hold up the report.
  void context.scout.stop();
  const files = (await context.library?.())?.summary;
  if (plan.kind !== "revision" && findings.every(({ passages }) => passages.length === 0)) {
    throw new NothingFound(whyNothingWasFound(findings, files, context));
  }
  return { tasks: [], files };
}

function openQuestions({ plan, findings, outline }: Progress, context: ResearchContext): ResearchQuestion[] {
  if (findings.length === 0) return plan.questions;
  if (outline)
    return (outline.sendBack ?? []).filter(({ text }) => !findings.some(({ question }) => question === text));
  const mayGoOn = context.input.arrangement?.laterRounds !== false && !findings.some(({ stopped }) => stopped);
  return mayGoOn && roundsDone(findings) === 1 && context.web && seesFiles(context)
    ? gapsOfEachSide(findings, context)
    : [];
}

/**
 * Later agents have seen the files, and so cannot search the web. Each side therefore looks once more for what its own
 * researchers missed, the files' side knowing what the web's found.
 */
function gapsOfEachSide(findings: ResearchFinding[], context: ResearchContext): ResearchQuestion[] {
  // Approved questions are the only words that may go to the web.
  const sides = sidesOf(context).filter((side) => side === "files" || !context.input.questions);
  return sides.flatMap((side) => {
    const missing = interleave(findings.filter((finding) => finding.side === side).map((finding) => finding.missing));
    return [...new Set(missing)].slice(0, context.effort.questions).map((text) => literalQuestion(text, side));
  });
}
