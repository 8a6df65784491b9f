import type { BudgetTracker } from "./budget.ts";
import { hasKeptAnswer, reuseAnswer } from "./carry-on.ts";
import { BudgetStop, Halted, Suspended } from "./interruptions.ts";
import { asStoreFailure, type Recorder } from "./recorder.ts";
import type { NewEvent } from "./store/changes.ts";
import { hashOf } from "./store/hash.ts";
import {
  decodeResult,
  encodeResult,
  type OpenQuestion,
  type RunRecord,
  readStep,
  type StepDetails,
} from "./store/queries.ts";
import type { Store } from "./store/store.ts";
import type { Attachment, Cap, Question, StepOptions, Usage } from "./types.ts";

/** One worker's hold on one run. */
export interface Session {
  store: Store;
  record: RunRecord;
  recorder: Recorder;
  budget: BudgetTracker;
  signal: AbortSignal;
  /** The id of each committed step, and whether it is provisional. */
  committed: Map<string, boolean>;
  inFlight: Map<string, Promise<string>>;
  /** Set once the run is winding down: steps in flight may commit, and new ones throw this. */
  closing?: Error;
  question?: OpenQuestion;
}

/** What a step in flight has gathered for its commit. */
export interface OpenStep {
  parent?: OpenStep;
  effects: Effect[];
  usage?: Usage;
  provisional: boolean;
}

/** `deferCommit` lets an unpaid step return before it is stored. Commits keep their order, so a crash loses only the latest. */
type JournalOptions = StepOptions & { deferCommit?: boolean };

export interface Effect {
  fields?: Record<string, unknown>;
  warning?: string;
  event?: NewEvent;
  attachment?: Attachment;
}

export function assertOpen(session: Session): void {
  session.signal.throwIfAborted();
  if (session.closing) throw session.closing;
}

/** Returns the saved result, or does the work and commits its result first. */
export async function step<T>(
  session: Session,
  parent: OpenStep | undefined,
  key: string,
  options: JournalOptions,
  work: (open: OpenStep) => Promise<T> | T,
): Promise<T> {
  assertOpen(session);
  const id = stepId(key, options.input);
  try {
    const result = session.committed.has(id)
      ? await savedResult(session, id)
      : await once(session, id, () =>
          perform(session, { parent, effects: [], provisional: false }, id, key, options, work),
        );
    if (session.committed.get(id)) markProvisional(parent);
    // A first run gets the decoded JSON too, so that it sees exactly what a replay will.
    return decodeResult<T>(result);
  } catch (error) {
    if (error instanceof BudgetStop) markProvisional(parent);
    throw error;
  }
}

export async function ask(session: Session, key: string, question: Question): Promise<string> {
  assertOpen(session);
  const id = stepId(key, question);
  if (!session.committed.has(id) && hasKeptAnswer(session, question)) await reuseAnswer(session, id, question);
  if (session.committed.has(id)) return decodeResult(await savedResult(session, id));
  session.question = { ...question, id, key };
  session.closing = new Suspended("The run is waiting for an answer.");
  throw session.closing;
}

export function halt(session: Session, key: string, reason: string): void {
  assertOpen(session);
  const id = stepId(key, undefined);
  if (!session.committed.has(id)) throw new Halted(reason, { id, key });
}

/** Records which cap was reached, and marks the open steps to be done again under a larger budget. */
export function recordStop(session: Session, open: OpenStep | undefined, cap: Cap): void {
  session.record.stoppedBy ??= cap;
  session.recorder.batch.set.stopped_by = session.record.stoppedBy;
  markProvisional(open);
}

/** Adds an effect to the next commit. */
export function applyEffect({ record, recorder: { batch } }: Session, effect: Effect): void {
  const { event, attachment, fields, warning } = effect;
  if (event) batch.events.push(event);
  if (attachment) batch.attachments.push(attachment);
  if (fields) batch.set.fields = JSON.stringify(Object.assign(record.fields, fields));
  if (warning && !record.warnings.some(({ text }) => text === warning)) {
    record.warnings.push({ text: warning, provisional: record.stoppedBy !== null });
    batch.set.warnings = JSON.stringify(record.warnings);
    batch.events.push({ type: "warning", message: warning });
  }
}

/** Writes without waiting. A failed write stops the run through the recorder. */
export function announce(session: Session, event: NewEvent): void {
  if (session.signal.aborted) return;
  session.recorder.batch.events.push(event);
  session.recorder.commitSoon();
}

async function perform<T>(
  session: Session,
  open: OpenStep,
  id: string,
  key: string,
  { kind, label = key, prompt, deferCommit }: JournalOptions,
  work: (open: OpenStep) => Promise<T> | T,
): Promise<string> {
  const { recorder, record, budget } = session;
  const startedAt = Date.now();
  if (kind === "node") {
    recorder.batch.set.current_step = label;
    announce(session, { type: "node.started", message: "", data: { key, node: label } });
  }
  const result = encodeResult(await work(open));
  // Work that was aborted may have returned half a result.
  session.signal.throwIfAborted();

  const { batch } = recorder;
  const details: StepDetails = { key, attempt: record.owner, prompt, usage: open.usage };
  for (const effect of open.effects) applyEffect(session, effect);
  if (open.usage) batch.events.push({ type: "usage", message: "", data: { key, usage: budget.usage() } });
  if (kind === "node") batch.events.push({ type: "node.finished", message: "", data: { key, node: label } });
  batch.steps.push({
    id,
    kind: kind ?? "step",
    provisional: Number(open.provisional),
    started_at: startedAt,
    ended_at: Date.now(),
    details: JSON.stringify(details),
    result,
  });
  if (deferCommit && !open.usage) recorder.commitSoon();
  else await recorder.commit();
  session.committed.set(id, open.provisional);
  return result;
}

/** Branches that reach the same step together share one execution. */
function once({ inFlight }: Session, id: string, start: () => Promise<string>): Promise<string> {
  const running = inFlight.get(id) ?? start().finally(() => inFlight.delete(id));
  inFlight.set(id, running);
  return running;
}

async function savedResult({ store, record, recorder }: Session, id: string): Promise<string> {
  await recorder.stepsStored();
  const saved = await readStep(store, record.id, id).catch(asStoreFailure);
  // A committed step vanishes only when the run is deleted or resumed elsewhere, and then this commit throws.
  if (!saved) await recorder.commit();
  return saved?.result ?? asStoreFailure(new Error(`step ${id} is missing`));
}

function markProvisional(innermost: OpenStep | undefined): void {
  for (let open = innermost; open; open = open.parent) open.provisional = true;
}

function stepId(key: string, input: unknown): string {
  return hashOf([key, input]);
}
