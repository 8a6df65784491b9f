import type { Run } from "../engine/types.ts";
import { uniqueBy } from "../lists.ts";
import { escapeText } from "../report/markdown.ts";
import { numbered } from "../text.ts";
import { literalQuestion } from "./questions.ts";
import type { Question } from "./state.ts";

const MAX_QUESTIONS = 20;
const APPROVAL = /^(?:approve|yes|y|ok|okay)?[.!]?$/i;

/** Waits for a person to approve the questions or replace them. A bare number keeps that question. */
export async function reviewPlan(run: Run, planned: Question[]): Promise<Question[]> {
  const list = numbered(planned.map(({ text }) => escapeText(text)));
  const answer = await run.ask("review", {
    kind: "plan",
    text: `These questions will be researched:\n\n${list}\n\nApprove them, or answer with the questions you want, one to a line or separated by semicolons. A number alone keeps that question.`,
    options: [{ value: "approve", label: "Research these questions" }],
    recommended: "approve",
    data: { questions: planned.map(({ text }) => text) },
  });
  if (APPROVAL.test(answer.trim())) return planned;

  const lines = answer.split(answer.trim().includes("\n") ? "\n" : /[;；]/);
  const edited = lines.flatMap((line): Question[] => {
    if (/^[\d\s,]+$/.test(line)) {
      return (line.match(/\d+/g) ?? []).flatMap((number) => planned[Number(number) - 1] ?? []);
    }
    const text = line.replace(/^\s*(?:\d+[.)]|[-*])\s+/, "").trim();
    return text ? [planned.find((question) => question.text === text) ?? literalQuestion(text)] : [];
  });
  const questions = uniqueBy(edited, ({ text }) => text);
  if (questions.length === 0) run.warn("The answer named no question, so the plan was kept.");
  if (questions.length > MAX_QUESTIONS) run.warn(`Only the first ${MAX_QUESTIONS} questions were researched.`);
  return questions.length > 0 ? questions.slice(0, MAX_QUESTIONS) : planned;
}
