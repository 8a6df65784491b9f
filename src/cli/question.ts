import { mkdir, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import type { Question } from "../engine/types.ts";
import { runFolder } from "../service/control.ts";
import type { Service } from "../service.ts";
import { plain } from "./output.ts";

const OWN_WORDS = Symbol("own words");

/** The question's text, with links to the files that go with it. */
export async function describeQuestion(service: Service, id: string, question: Question): Promise<string> {
  const lines = [question.text, ""];
  for (const name of question.attachments ?? []) {
    const path = join(runFolder(service.settings(), id), name);
    await mkdir(dirname(path), { recursive: true, mode: 0o700 });
    await writeFile(path, (await service.attachment(id, name)).content);
    lines.push(`Open: ${pathToFileURL(path)}`);
  }
  return lines.join("\n").trimEnd();
}

export function describeOptions({ options = [], recommended }: Question): string {
  return options
    .map(({ value, label }) => `  ${value}: ${label}${value === recommended ? " (recommended)" : ""}`)
    .join("\n");
}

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
