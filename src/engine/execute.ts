import { setMaxListeners } from "node:events";
import { messageOf } from "../errors.ts";
import { redactKeys, type Settings } from "../settings.ts";
import { createBudgetTracker } from "./budget.ts";
import { carryOn } from "./carry-on.ts";
import { BudgetStop, DeadEnd, Halted, Released, StoreFailure, Suspended } from "./interruptions.ts";
import type { Session } from "./journal.ts";
import { stillOwned } from "./ownership.ts";
import { createRecorder } from "./recorder.ts";
import { createRunHandle } from "./run.ts";
import { type Change, changeRun } from "./store/changes.ts";
import { isDiskFull } from "./store/errors.ts";
import { committedSteps, encodeResult, type OpenQuestion, type RunRecord } from "./store/queries.ts";
import type { Store } from "./store/store.ts";
import type { Workflow } from "./types.ts";

type Ending = Omit<Change, "when">;

/** A run that killed this many workers in a row, without finishing a step, would kill the next one too. */
const MOST_CRASHES = 8;

/**
 * Runs a claimed run until it completes, waits, fails or is taken away. Aborting `stop` ends it early.
 * Throws `StoreFailure` when the ending cannot be saved; the lease then runs out and a worker tries again.
 */
export async function execute(
  store: Store,
  record: RunRecord,
  workflow: Workflow,
  settings: Settings,
  stop: AbortController,
): Promise<void> {
  const { signal } = stop;
  setMaxListeners(0, signal);
  const recorder = createRecorder(store, record, stop);
  const budget = createBudgetTracker(record, recorder, signal);
  const committed = await committedSteps(store, record.id);
  const session: Session = { store, record, recorder, budget, signal, committed, inFlight: new Map() };
  try {
    const ending = await runWorkflow(session, workflow, settings);
    signal.throwIfAborted();
    await recorder.commitWith({ ...ending, set: { ...ending.set, worker: null, elapsed_ms: budget.elapsedMs() } });
  } catch (error) {
    if (error instanceof Released) return;
    // A full disk will not mend itself. A failure takes little room to record, and tells the user why.
    if (error instanceof StoreFailure && isDiskFull(error.cause)) {
      await changeRun(store, record.id, { when: stillOwned(record), ...failed(error.message) }).catch(() => {});
    }
    throw error;
  } finally {
    stop.abort(new Released("The run has ended."));
  }
}

async function runWorkflow(session: Session, workflow: Workflow, settings: Settings): Promise<Ending> {
  const { record } = session;
  try {
    assertHarmless(record);
    if (record.version < workflow.version) await carryOn(session, workflow);
    const output = await workflow.run(createRunHandle(session), record.input, settings);
    if (session.closing) throw session.closing;
    return complete(output);
  } catch (thrown) {
    const error = firstCause(thrown);
    // Calls in flight beside the one that threw are paid for, so let them commit. New steps get an error that
    // no workflow carries on from, or a sibling would commit a fallback as its result.
    session.closing ??= new Suspended("The run is ending.");
    while (session.inFlight.size > 0) await Promise.allSettled(session.inFlight.values());
    if (error instanceof StoreFailure || error instanceof Released) throw error;
    if (session.question) return waiting(session.question);
    if (error instanceof BudgetStop) return waiting(budgetQuestion(error));
    const ending = failed(redactKeys(error.message, settings));
    if (error instanceof Halted) return { ...ending, steps: [haltStep(error, record)] };
    return error instanceof DeadEnd ? { ...ending, also: forgetSearches(record.id) } : ending;
  }
}

function assertHarmless(record: RunRecord): void {
  if (record.crashes >= MOST_CRASHES) {
    const where = record.currentStep ? ` in ${record.currentStep}` : "";
    throw new Error(`${record.crashes} workers in a row died while holding this run${where}, so it was stopped.`);
  }
}

/** Parallel branches that throw together arrive as one error. */
function firstCause(thrown: unknown): Error {
  if (thrown instanceof AggregateError && thrown.errors.length > 0) return firstCause(thrown.errors[0]);
  return thrown instanceof Error ? thrown : new Error(messageOf(thrown));
}

function complete(output: unknown): Ending {
  return {
    set: { status: "complete", output: JSON.stringify(output ?? null), current_step: null, completed_at: Date.now() },
    events: [{ type: "run.complete", message: "" }],
  };
}

function waiting(question: OpenQuestion): Ending {
  return {
    set: { status: "waiting", question: JSON.stringify(question) },
    events: [{ type: "run.waiting", message: "", data: { question } }],
  };
}

function failed(reason: string): Ending {
  const error_message = reason.replaceAll("\0", "");
  return {
    set: { status: "failed", error_message, completed_at: Date.now() },
    events: [{ type: "run.failed", message: "", data: { error_message } }],
  };
}

function haltStep({ step: { id, key } }: Halted, { owner: attempt }: RunRecord) {
  const times = { started_at: Date.now(), ended_at: Date.now() };
  return { id, kind: "step", ...times, details: JSON.stringify({ key, attempt }), result: encodeResult(null) };
}

function budgetQuestion({ message, cap, needed }: BudgetStop): OpenQuestion {
  const amount = cap === "cost" ? `$${needed?.toFixed(2)}` : `${needed?.toLocaleString("en")} tokens`;
  const need = needed === undefined ? "" : ` Its next call needs a cap of at least ${amount}.`;
  return {
    id: "budget",
    key: "budget",
    kind: "budget",
    text: `${message}${need} Its work is kept. Go on with a larger budget?`,
    options: [
      { value: "double", label: "Double that cap and go on" },
      { value: "stop", label: "Stop here" },
    ],
    data: { cap, needed },
  };
}

function forgetSearches(id: string): Change["also"] {
  return (db) => db.deleteFrom("steps").where("run_id", "=", id).where("kind", "not in", ["model", "answer"]).execute();
}
