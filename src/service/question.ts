import { mkdir, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import type { Question } from "../engine/types.ts";
import type { Service } from "../service.ts";
import { runFolder } from "./control.ts";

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
