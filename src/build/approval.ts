import { type AnswerReader, type AnswerRules, askPerson, type UserAnswer } from "../agents/answers.ts";
import type { Question } from "../engine/types.ts";
import { addToLedger } from "./ledger.ts";
import type { TeamContext } from "./teams/types.ts";

type Asker = Pick<TeamContext, "inbox" | "run" | "input"> & AnswerReader;

/** Asks the user. With `--yes` it takes the recommended answer, and `assumption` is listed in the summary. */
export async function askOrAssume(
  context: Asker,
  key: string,
  question: Question & { recommended: string },
  rules: AnswerRules,
  assumption: string,
): Promise<UserAnswer> {
  const { run, input } = context;
  if (!input.yes) {
    context.inbox?.keepTurn();
    return askPerson(run, key, question, rules, context);
  }
  await addToLedger(run, key, "assumptions", assumption, `Assumed: ${assumption}`);
  return { choice: question.recommended, words: "" };
}

/** Returns what the user wants changed, or nothing when they approve. An approval with a condition is a change. */
export async function askForChanges(
  context: Asker,
  key: string,
  { label, ...question }: Pick<Question, "kind" | "text" | "data"> & { label: string },
  assumption: string,
  parse?: AnswerRules["parse"],
): Promise<string> {
  const asked = { ...question, options: [{ value: "approve", label }], recommended: "approve" };
  const rules = { yes: "approve", ownWords: "Says what to change.", parse };
  return (await askOrAssume(context, key, asked, rules, assumption)).words;
}
