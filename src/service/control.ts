// What a person can do to an existing run, and when.

import { existsSync } from "node:fs";
import { rm } from "node:fs/promises";
import { join } from "node:path";
import {
  answerRun,
  cancelRun,
  deleteRun,
  isLarger,
  type Placement,
  resumeRun,
  sendMessage,
} from "../engine/lifecycle.ts";
import { countEndedRuns, type DeletedRun, deleteEndedRuns } from "../engine/store/pruning.ts";
import type { RunRecord } from "../engine/store/queries.ts";
import { CAP_FIELDS, type Cap } from "../engine/types.ts";
import { ConflictError, UsageError } from "../errors.ts";
import { chooseModel, isHost, type ModelChoice, modelRefusal } from "../models/choice.ts";
import type { Settings } from "../settings.ts";
import { holdWithinCap, requirePricedModel } from "./admission.ts";
import { hostCaps } from "./caps.ts";
import { dispatch, requireRun, type ServiceContext } from "./context.ts";
import { type Limits, withCaps } from "./requests.ts";
import { checkedText } from "./validation.ts";
import { hasTeams, modelOf } from "./view.ts";
import { viewFor } from "./workflows.ts";

export interface AnswerOptions extends Placement {
  /** The question that the person saw. If the run has moved on, the answer is refused. */
  questionId?: string;
  /** The option that the person picked, from a face that knows. The text is then only what they added. */
  choice?: string;
}

/** Where a run's files are written for a person to open. */
export const runFolder = (settings: Settings, id: string): string => join(settings.CONDUCTOR_HOME, "files", id);

export async function answer(context: ServiceContext, id: string, text: string, options: AnswerOptions): Promise<void> {
  const run = await requireRun(context, id);
  const { question } = run;
  if (!question && !options.questionId && !options.choice) return tell(context, id, text);
  if (!question || (options.questionId && options.questionId !== question.id)) {
    throw new ConflictError("That question is no longer open.");
  }
  const { chosenAnswer, OWN_WORDS, plainAnswer } = await import("../agents/answers.ts");
  const { choice } = options;
  const isOffered = question.options?.some(({ value }) => value === choice) || (choice === OWN_WORDS && text.trim());
  if (choice && !isOffered) throw new UsageError(`"${choice}" is not one of the question's options.`);
  const reply = checkedText(choice ? chosenAnswer(choice, text) : text, "answer");
  // At its cap a run cannot pay for a model to read the answer.
  if (question.id === "budget")
    return answerBudget(context, run, plainAnswer(reply, question, { yes: "double", no: "stop" })?.choice, options);
  queued(context, id, options, await answerRun(context.store, { ...run, question }, reply, options));
}

/** Sends a message that the conductor reads before any agent's next turn. */
export async function tell(context: ServiceContext, id: string, text: string): Promise<void> {
  const run = await requireRun(context, id);
  const sent = viewFor(run.kind).has_conductor && (await sendMessage(context.store, id, checkedText(text, "message")));
  if (!sent) throw new ConflictError(`Run ${id} is ${run.status}, and is not waiting for an answer.`);
}

export async function cancel(context: ServiceContext, id: string, answer?: string): Promise<void> {
  await cancelRun(context.store, (await requireRun(context, id)).id, answer);
  const { status } = await requireRun(context, id);
  if (status !== "cancelled") throw new ConflictError(`Run ${id} has already ended: it is ${status}.`);
  context.dispatcher.wake(); // It may have a webhook to send.
  await context.worker.drop(id);
}

export async function resume(
  context: ServiceContext,
  id: string,
  limits: Limits,
  placement: Placement & { answer?: string },
): Promise<void> {
  const run = await requireRun(context, id);
  const caps = withCaps(run.caps, limits.budget);
  const changed = limits.model !== undefined || JSON.stringify(caps) !== JSON.stringify(run.caps);
  if (run.status === "complete" && !(run.stoppedBy && isLarger(caps, run.caps))) {
    if (changed) {
      throw new ConflictError(`Run ${id} is complete. Only a run stopped by a cap reopens, with a larger one.`);
    }
    return;
  }
  if (!changed && run.status !== "failed" && run.status !== "cancelled") return;
  const input = limits.model === undefined ? run.input : withModel(context, run, limits.model);
  if (limits.model !== undefined) await requirePricedModel(context, input);
  const resumed = await resumeRun(context.store, run, {
    ...placement,
    caps: isHost(modelOf({ input })) && !isHost(modelOf(run)) ? hostCaps(caps, hasTeams(run), limits.budget) : caps,
    input,
    admit: (transaction) => holdWithinCap(transaction, context.caller.key, caps.cost_usd - run.charged.cost_usd),
  });
  queued(context, id, placement, resumed);
}

export async function remove(context: ServiceContext, id: string): Promise<void> {
  const run = await requireRun(context, id);
  await context.store.disk.makingRoom(() => deleteRun(context.store, id));
  await context.worker.drop(id);
  await removeFiles(context, [run]);
  await context.store.disk.erase();
}

/** Deletes the runs that ended before that time, and returns how many there were. */
export async function prune(context: ServiceContext, endedBefore: number, dryRun = false): Promise<number> {
  if (dryRun) return countEndedRuns(context.store, endedBefore);
  let count = 0;
  for (;;) {
    const deleted = await deleteEndedRuns(context.store, endedBefore);
    if (deleted.length === 0) break;
    count += deleted.length;
    await removeFiles(context, deleted);
  }
  await context.store.disk.erase();
  return count;
}

async function removeFiles(context: ServiceContext, runs: DeletedRun[]): Promise<void> {
  const settings = context.settings();
  for (const { id, kind, input } of runs) {
    const folder = runFolder(settings, id);
    // Few runs have a folder, and checking for it costs far less than a failed removal.
    if (existsSync(folder)) await rm(folder, { recursive: true, force: true });
    await (await context.workflowFor(kind))?.cleanUp?.(id, input, settings);
  }
}

function answerBudget(
  context: ServiceContext,
  run: RunRecord,
  choice: string | undefined,
  placement: Placement,
): Promise<void> {
  if (choice === "stop") return cancel(context, run.id, choice);
  if (choice !== "double") throw new UsageError('Answer "double" or "stop", or resume the run with a larger budget.');
  const field = CAP_FIELDS[run.question?.data?.cap as Cap];
  return resume(
    context,
    run.id,
    { budget: { [field]: (run.caps[field] ?? 0) * 2 || 1 } },
    { ...placement, answer: choice },
  );
}

/** The configured model, if the run stopped and has another name or address stored. `setup` may have mended them. */
export function otherModel(context: ServiceContext, { status, input }: RunRecord): string | undefined {
  const stored = (input as { model?: ModelChoice | null } | null)?.model;
  if (!stored || (status !== "failed" && status !== "cancelled")) return undefined;
  try {
    const current = chooseModel(context.settings());
    const isSame = (["model", "fastModel", "baseUrl"] as const).every((part) => current?.[part] === stored[part]);
    return isSame ? undefined : current?.model;
  } catch {
    return undefined;
  }
}

function withModel(context: ServiceContext, run: RunRecord, name: string): object {
  if (typeof modelOf(run) !== "object") {
    throw new UsageError(`Run ${run.id} does not store its model, so it cannot be given another.`);
  }
  const settings = context.settings();
  const model = chooseModel(settings, name);
  const refusal = !context.clustered && modelRefusal(model, settings);
  if (refusal) throw new UsageError(refusal);
  return { ...(run.input as object), model };
}

function queued(context: ServiceContext, id: string, placement: Placement, changed: boolean): void {
  if (!changed) throw new ConflictError(`Run ${id} changed just now. Look at it again.`);
  dispatch(context, id, placement);
}
