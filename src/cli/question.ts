import type { Question } from "../engine/types.ts";
import { plain } from "./output.ts";

const OWN_WORDS = Symbol("own words");

/** Asks in the terminal. Undefined means that the person left without answering. */
export async function promptFor(question: Question): Promise<string | undefined> {
  const { isCancel, select, text } = await import("@clack/prompts");
  const output = process.stderr;
  if (question.options?.length) {
    const choices = question.options.map(({ value, label }) => ({ value, label: plain(label) }));
    const other = question.kind === "budget" ? [] : [{ value: OWN_WORDS, label: "Answer in my own words" }];
    const options = [...choices, ...other];
    const choice = await select<string | symbol>({
      message: "Your answer",
      options,
      initialValue: question.recommended,
      output,
    });
    if (choice !== OWN_WORDS) return typeof choice === "string" ? choice : undefined;
  }
  const validate = (value = ""): string | undefined => (value.trim() ? undefined : "Type an answer.");
  const reply = await text({ message: "Your answer", validate, output });
  return isCancel(reply) ? undefined : reply;
}
