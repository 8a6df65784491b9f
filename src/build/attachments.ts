import { jsonAttachment, parseAttachment } from "../engine/attachments.ts";
import type { Run } from "../engine/types.ts";

/** Call it inside a step. */
export function attachJson(run: Run, name: string, value: unknown): void {
  run.attach(jsonAttachment(name, value));
}

/** What `attachJson` kept with this run, or with the run that `runId` names. */
export async function readJson<T>(run: Pick<Run, "attachment">, name: string, runId?: string): Promise<T | undefined> {
  const file = await run.attachment(name, runId);
  return file && parseAttachment<T>(file);
}

/** The files numbered from 1, up to the first that is missing. */
export async function readSeries<T>(
  run: Pick<Run, "attachment">,
  nameOf: (number: number) => string,
  runId?: string,
): Promise<T[]> {
  const values: T[] = [];
  for (;;) {
    const value = await readJson<T>(run, nameOf(values.length + 1), runId);
    if (value === undefined) return values;
    values.push(value);
  }
}
