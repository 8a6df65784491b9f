import type { Question, Run } from "../engine/types.ts";
import type { BuildInput } from "./input.ts";
import { addToLedger } from "./ledger.ts";

/** Asks the user. With `--yes` it takes the recommended answer, and `assumption` is listed in the summary. */
export async function askOrAssume(
  { run, input }: { run: Run; input: BuildInput },
  key: string,
  question: Question & { recommended: string },
  assumption: string,
): Promise<string> {
  if (!input.yes) return (await run.ask(key, question)).trim();
  await addToLedger(run, key, "assumptions", assumption, `Assumed: ${assumption}`);
  return question.recommended;
}

/** People type "yes" or "OK." as readily as an option's value. */
export function isApproval(answer: string): boolean {
  return /^(approved?|accept|y|yes|ok|okay|lgtm|go ahead|looks good)[.!]?$/i.test(answer.trim());
}
