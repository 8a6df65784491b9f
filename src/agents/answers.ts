// The one reader of people's answers. Code takes what is plain, a model reads the rest, and whatever is still unclear
// is asked about again.
import { z } from "zod";
import type { Question, Run } from "../engine/types.ts";
import type { Settings } from "../settings.ts";
import { bullets, oneLine, paragraphs } from "../text.ts";
import { asData } from "./guard.ts";
import { loadPrompts, promptNamed } from "./prompts.ts";
import type { Runner } from "./types.ts";

/** The choice that says "none of the options: take my words as they are". */
export const OWN_WORDS = "own-words";
const UNCLEAR = "unclear";

/** Whole answers that need no model. Anything longer, or in another language, gets one. */
const YES = /^(y|yes|yes,? please|ok|okay|approved?|accept|lgtm|go ahead|looks good)$/;
const NO = /^(n|no|none|no,? thanks|no,? thank you)$/;

export interface UserAnswer {
  /** An option's value, or `OWN_WORDS`. */
  choice: string;
  /** The person's own text, when it says more than the choice. */
  words: string;
  /** The list that a model made of the words, when the question asks for one. */
  list?: string[];
  /** The user's own coding agent read the words. It may not decide for them, so they confirm what it understood. */
  isReadByHost?: boolean;
}

export interface AnswerRules {
  /** The options that a bare yes and a bare no stand for. */
  yes?: string;
  no?: string;
  /** What words that choose no option are taken for. Without it, the answer must be an option. */
  ownWords?: string;
  /** Reads a form that the question itself offers, such as `waive qa/load`. */
  parse?(text: string): UserAnswer | undefined;
  /** Options that are never taken on a model's reading alone. */
  needsConfirming?(choice: string): boolean;
}

export interface AnswerReader {
  /** Null when the run has no model. */
  runner: Runner | null;
  settings: Settings;
}

/** Asks until the answer is understood. */
export async function askPerson(
  run: Run,
  key: string,
  question: Question,
  rules: AnswerRules,
  reader: AnswerReader,
): Promise<UserAnswer> {
  let asked = question;
  let unclearText = "";
  let read: UserAnswer | null = null;
  for (let attempt = 1; ; attempt++) {
    const askKey = attempt === 1 ? key : `${key}-again-${attempt}`;
    const text = (await run.ask(askKey, asked)).trim();
    const plain = plainAnswer(text, asked, rules);
    if (read?.isReadByHost && plain?.choice === read.choice && !plain.words) return read;
    if (plain) return plain.choice === OWN_WORDS ? { ...plain, words: plain.words || unclearText } : plain;

    read = await run.step(`${askKey}-reading`, (step) => readByModel(step, text, question, rules, reader), {
      input: text,
    });
    const isHostsChoice = read?.isReadByHost && read.choice !== OWN_WORDS;
    if (read && !isHostsChoice && !rules.needsConfirming?.(read.choice)) return read;
    asked = askAgain(question, rules, text, read?.choice);
    unclearText = text;
  }
}

/** How a face that knows the choice, and has words to go with it, writes the two as one answer. */
export function chosenAnswer(choice: string, words = ""): string {
  return words.trim() ? `[${choice}] ${words.trim()}` : choice;
}

/** The answer, if the text can mean only one thing. */
export function plainAnswer(text: string, { options = [] }: Question, rules: AnswerRules = {}): UserAnswer | undefined {
  const said = normalised(text);
  const named =
    options.find(({ value }) => normalised(value) === said) ?? options.find(({ label }) => normalised(label) === said);
  const choice = named?.value ?? (YES.test(said) ? rules.yes : NO.test(said) ? rules.no : undefined);
  if (choice) return { choice, words: "" };

  const chosen = choicesOf(options, rules).find((value) => text.startsWith(`[${value}] `));
  return chosen ? { choice: chosen, words: text.slice(`[${chosen}] `.length) } : rules.parse?.(text);
}

const normalised = (text: string): string =>
  oneLine(text)
    .toLowerCase()
    .replace(/[.!]{1,3}$/, "");

function choicesOf(options: NonNullable<Question["options"]>, { ownWords }: AnswerRules): string[] {
  return [...options.map(({ value }) => value), ...(ownWords ? [OWN_WORDS] : [])];
}

/** Null when there is no model, or it cannot tell. */
async function readByModel(
  run: Run,
  text: string,
  { text: asked, options = [] }: Question,
  rules: AnswerRules,
  { runner, settings }: AnswerReader,
): Promise<UserAnswer | null> {
  if (!runner) return null;
  const meanings = [
    ...options.map(({ value, label }) => `${value}: ${label}`),
    ...(rules.ownWords ? [`${OWN_WORDS}: ${rules.ownWords}`] : []),
    `${UNCLEAR}: None of these, or more than one.`,
  ];
  const reading = await runner.run(run, {
    key: "reader",
    prompt: promptNamed(loadPrompts("conductor", settings), "answer-reader"),
    task: paragraphs(asData("question", asked), "The choices:", bullets(meanings), asData("answer", text)),
    result: z.object({
      choice: z.enum([...choicesOf(options, rules), UNCLEAR]),
      saysMore: z.boolean().describe("The answer also asks for a change or sets a condition."),
      list: z.array(z.string()).describe("Empty, unless the choice asks for a list."),
    }),
  });
  if (!reading.ok || reading.value.choice === UNCLEAR) return null;
  const { choice, saysMore, list } = reading.value;
  return { choice, words: saysMore || choice === OWN_WORDS ? text : "", list, isReadByHost: runner.isHost };
}

/** The same question, under a line that says why it is back. */
function askAgain(question: Question, { ownWords }: AnswerRules, text: string, toConfirm?: string): Question {
  const { options = [] } = question;
  const meant = options.find(({ value }) => value === toConfirm);
  const notice = meant
    ? `Did you mean "${meant.label}"? Choose it to confirm.`
    : "Your answer was not plainly one of the choices, so nothing was done with it.";
  const asWritten = { value: OWN_WORDS, label: `Take my words as they are: ${oneLine(text).slice(0, 80)}` };
  return {
    ...question,
    text: paragraphs(notice, question.text),
    options: ownWords ? [...options, asWritten] : options,
    data: { ...question.data, notice },
  };
}
