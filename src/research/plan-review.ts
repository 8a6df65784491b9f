import { type AnswerReader, askPerson, OWN_WORDS, type UserAnswer } from "../agents/answers.ts";
import type { Question, Run } from "../engine/types.ts";
import { escapeText } from "../report/markdown.ts";
import { numbered } from "../text.ts";

const MAX_QUESTIONS = 20;
const NUMBERS = /^[\d\s,]+$/;
const EDITED_LIST = "Changes which questions are searched for: keeps, drops, rewords or adds some. Give the list.";

/** Waits for a person to approve the plan's questions or replace them. */
export function reviewPlan(run: Run, planned: string[], reader: AnswerReader): Promise<string[]> {
  return reviewQuestions(run, "review", planned, reader, (questions) => ({
    kind: "plan",
    text: `These questions will be researched:\n\n${numbered(questions.map(escapeText))}\n\nApprove them, or answer with the questions you want, one to a line or separated by semicolons. A number alone keeps that question.`,
    options: [{ value: "approve", label: "Research these questions" }],
    recommended: "approve",
    data: { questions },
  }));
}

/**
 * Returns only words that the person saw or wrote: a list with any others is shown to them first. `present` words the
 * question, with the option `approve`, and `skip` if the list may be empty.
 */
export async function reviewQuestions(
  run: Run,
  key: string,
  proposed: string[],
  reader: AnswerReader,
  present: (questions: string[]) => Question,
): Promise<string[]> {
  let shown = proposed;
  for (let round = 1; ; round++) {
    const question = present(shown);
    const rules = {
      yes: "approve",
      no: question.options?.find(({ value }) => value === "skip")?.value,
      ownWords: EDITED_LIST,
      parse: (text: string) => plainList(text, shown, reader),
    };
    const answer = await askPerson(run, round === 1 ? key : `${key}-${round}`, question, rules, reader);
    const { choice, words, list = [] } = answer;
    if (choice === "skip") return [];
    if (!words) return shown;

    const kept = choice === OWN_WORDS ? [] : shown;
    const edited = [...new Set(list.length > 0 ? list : [...kept, ...questionsIn(words, shown)])];
    if (edited.length > MAX_QUESTIONS) run.warn(`Only the first ${MAX_QUESTIONS} questions were researched.`);
    const isTheirs = choice === OWN_WORDS && edited.every((text) => shown.includes(text) || words.includes(text));
    if (edited.length === 0) continue;
    shown = edited.slice(0, MAX_QUESTIONS);
    if (isTheirs && !answer.isReadByHost) return shown;
  }
}

/** Numbers and questions, as in `1; 3; What does it cost?`. */
function plainList(text: string, shown: string[], { runner }: AnswerReader): UserAnswer | undefined {
  const items = itemsOf(text);
  const isItem = (item: string): boolean =>
    NUMBERS.test(item) ? numbersIn(item).every((number) => shown[number - 1]) : /[?？؟]$/.test(item);
  // A lone sentence may be a request, such as "Could you drop the second?", which a model can tell from a question.
  const mayBeRequest = runner && items.length === 1 && !NUMBERS.test(text);
  return items.length > 0 && items.every(isItem) && !mayBeRequest ? { choice: OWN_WORDS, words: text } : undefined;
}

function questionsIn(text: string, shown: string[]): string[] {
  return itemsOf(text).flatMap((item) =>
    NUMBERS.test(item) ? numbersIn(item).flatMap((number) => shown[number - 1] ?? []) : item,
  );
}

function itemsOf(text: string): string[] {
  const lines = text.split(text.includes("\n") ? "\n" : /[;；]/);
  return lines.map((line) => line.trim().replace(/^(?:\d+[.)]|[-*])\s+/, "")).filter(Boolean);
}

const numbersIn = (item: string): number[] => (item.match(/\d+/g) ?? []).map(Number);
