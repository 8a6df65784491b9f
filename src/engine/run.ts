import { BudgetStop } from "./interruptions.ts";
import {
  announce,
  applyEffect,
  ask,
  assertOpen,
  type Effect,
  halt,
  type OpenStep,
  recordStop,
  type Session,
  step,
} from "./journal.ts";
import { asStoreFailure } from "./recorder.ts";
import { readAttachment, readEvents } from "./store/queries.ts";
import type { Run } from "./types.ts";
import { addUsage, NO_HOST_USAGE, NO_USAGE } from "./usage.ts";

/** Where in the workflow a `Run` stands. */
interface Position {
  prefix: string;
  /** The prefix at which the open step was named. */
  outer?: string;
  inChild?: boolean;
  onlyReads?: boolean;
  keep: number;
  open?: OpenStep;
}

/** The handle that a workflow uses. */
export function createRunHandle(session: Session, position: Position = { prefix: "", keep: 0 }): Run {
  const { store, record, budget, recorder } = session;
  const { prefix, keep, open } = position;
  const within = (changes: Partial<Position>): Run => createRunHandle(session, { ...position, ...changes });

  function addEffect(effect: Effect): void {
    if (open) open.effects.push(effect);
    else applyEffect(session, effect);
  }

  const run: Run = {
    id: record.id,
    signal: session.signal,
    get root() {
      return within({ prefix: "" });
    },
    keeping: (share) => within({ keep: share }),
    child: (name) => within({ prefix: `${prefix}${name}/`, inChild: true }),
    ahead: (key) => within({ prefix: `${position.outer ?? ""}${key}/`, open: undefined }),
    reading: () => within({ onlyReads: true }),

    step(key, work, options = {}) {
      const isCall = options.kind !== undefined && options.kind !== "node";
      return step(session, open, prefix + key, { ...options, deferCommit: position.onlyReads && !isCall }, (inner) =>
        work(within({ prefix: `${prefix}${key}/`, outer: prefix, open: inner })),
      );
    },
    ask: (key, question) => ask(session, prefix + key, question),
    halt: (key, reason) => halt(session, prefix + key, reason),
    messages: (key, after) =>
      run.step(
        key,
        async () => {
          const events = await readEvents(store, record.id, after, "message").catch(asStoreFailure);
          return events.map(({ number, data }) => ({ number, text: String(data.text) }));
        },
        { input: after },
      ),

    async charge(request, call) {
      assertOpen(session);
      try {
        const { value, usage, cutShortBy } = await budget.charge(request, keep, call);
        if (open) open.usage = addUsage(open.usage ?? NO_USAGE, usage);
        if (cutShortBy) recordStop(session, open, cutShortBy);
        return value;
      } catch (error) {
        if (error instanceof BudgetStop) recordStop(session, open, error.cap);
        throw error;
      }
    },
    budget: () => ({ caps: record.caps, left: budget.left(keep), usage: budget.usage() }),
    checkTime() {
      if (budget.left(keep).seconds > 0) return;
      recordStop(session, open, "time");
      throw new BudgetStop("time");
    },
    checkOpen: () => assertOpen(session),
    countHostUsage(counts) {
      const used = { ...NO_USAGE, cost_usd: null, host: { ...NO_HOST_USAGE, ...counts } };
      const reached = budget.count(used, keep);
      if (reached) {
        recordStop(session, open, reached);
        throw new BudgetStop(reached);
      }
      if (open) open.usage = addUsage(open.usage ?? NO_USAGE, used);
    },
    refundTime: budget.refundTime,

    show: (fields) => addEffect(position.inChild ? {} : { fields }),
    warn: (text) => addEffect({ warning: text }),
    emit: (type, message, data) => addEffect({ event: { type, message, data } }),
    attach: (attachment) => addEffect({ attachment }),
    progress: (type, message, data) => announce(session, { type, message, data }),
    async attachment(name, runId = record.id) {
      await recorder.stepsStored();
      return readAttachment(store, runId, name).catch(asStoreFailure);
    },
  };
  return run;
}
