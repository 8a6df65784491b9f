import { accessSync, constants, statSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { dirname, resolve } from "node:path";
import type { Cap, RunStatus } from "../engine/types.ts";
import { describeUsage, hostNotice } from "../engine/usage.ts";
import { UsageError } from "../errors.ts";
import { commandHint } from "../package.ts";
import { assertExportable, exportRun, formatOfFile } from "../service/export.ts";
import { describeOptions, describeQuestion } from "../service/question.ts";
import type { RunView } from "../service/view.ts";
import type { Service } from "../service.ts";
import type { RunFlags } from "./options.ts";
import { note, print, printJson } from "./output.ts";

export const EXIT_CODES: Record<RunStatus, number> = {
  complete: 0,
  pending: 0,
  running: 0,
  failed: 1,
  cancelled: 1,
  waiting: 3,
};

const NOTHING_CHECKED = 4;

export function exitCodeOf({ view, status, claims, review }: RunView): number {
  if (review && review.verdict !== "pass") return 1;
  if (claims.some(({ verdict }) => verdict === "unsupported")) return 1;
  const checkedNothing = view.result === "check" && claims.every(({ verdict }) => verdict === "unchecked");
  return status === "complete" && checkedNothing ? NOTHING_CHECKED : EXIT_CODES[status];
}

/** Called before a run starts, so that no money is spent on a report that cannot be saved. */
export async function checkOutputFile(service: Service, file: string): Promise<void> {
  await assertExportable(formatOfFile(file), service.settings());
  checkWritable(file);
}

export function checkWritable(file: string): void {
  if (statSync(file, { throwIfNoEntry: false })?.isDirectory()) throw new UsageError(`${file} is a folder.`);
  try {
    accessSync(dirname(resolve(file)), constants.W_OK);
  } catch {
    throw new UsageError(`Cannot write ${file}: its folder does not exist or is read-only.`);
  }
}

/** The run's result on standard output, and what to do next on standard error. */
export async function printResult(service: Service, run: RunView, flags: RunFlags): Promise<void> {
  if (flags.json) printJson(run);
  else if (run.question)
    print(`${await describeQuestion(service, run.id, run.question)}\n\n${describeOptions(run.question)}`);
  else if (run.final_report && !flags.output) print(run.final_report);
  if (flags.output && run.final_report) await saveReport(service, run, flags.output);

  const spent = run.model ? `${run.model}: ${describeUsage(run.usage)}.` : "No model was used.";
  note(`\nRun ${run.id} is ${run.failed_by_verdict ? "finished" : run.status}. ${spent}`, "dim");
  const notice = hostNotice(run.usage);
  if (notice && !run.final_report?.includes(notice)) note(notice, "dim");
  if (run.follow_up) note(`It follows up run ${run.follow_up}.`, "dim");
  if (run.error_message) note(run.failed_by_verdict ? run.error_message : `Error: ${run.error_message}`);
  const next = nextStep(run);
  if (next) note(next);
}

async function saveReport(service: Service, run: RunView, file: string): Promise<void> {
  try {
    await writeFile(file, (await exportRun(service, run.id, formatOfFile(file))).content);
    note(`Wrote ${file}`);
  } catch (error) {
    note(`The report is kept. Save it with: ${commandHint(`show ${run.id} -o FILE`)}`);
    throw error;
  }
}

function nextStep({ id, status, stopped_by, budget, final_report, view, other_model }: RunView): string | undefined {
  const larger: Record<Cap, string> = {
    cost: `--max-cost ${budget.cost_usd * 2 || 1}`,
    tokens: `--max-tokens ${budget.tokens * 2}`,
    time: `--max-time ${budget.seconds * 2}`,
    tasks: `--max-tasks ${(budget.tasks ?? 0) * 2}`,
    tool_calls: `--max-calls ${(budget.tool_calls ?? 0) * 2}`,
  };
  if (status === "waiting") return `Answer with: ${commandHint(`answer ${id} "YOUR ANSWER"`)}`;
  // Without a conductor, a run that failed with a summary has mostly given its verdict, which a resume would only replay.
  if (status === "failed" && final_report && !view.has_conductor) return undefined;
  if (status === "failed" || status === "cancelled") {
    const other = other_model ? `\nTo use the model that is set up now, add: --model ${other_model}` : "";
    return `Finished steps are kept. Go on with: ${commandHint(`resume ${id}`)}${other}`;
  }
  if (status !== "complete") return `Follow it with: ${commandHint(`watch ${id}`)}`;
  if (!stopped_by) return undefined;
  return `The ${stopped_by.replace("_", " ")} cap cut it short. Go on with: ${commandHint(`resume ${id} ${larger[stopped_by]}`)}`;
}
