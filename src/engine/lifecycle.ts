// What people do to a run: create, answer, write to, cancel, resume and delete it.
import { randomBytes } from "node:crypto";
import { sql } from "kysely";
import { leaseEnd } from "./ownership.ts";
import { type Change, changeRun, insertAttachments, insertEvents, type RunUpdate } from "./store/changes.ts";
import { insertLabels } from "./store/listing.ts";
import { encodeResult, type OpenQuestion, type RunRecord, type StepDetails } from "./store/queries.ts";
import { BOOKING_COLUMNS, bookSpending } from "./store/spending.ts";
import type { Store } from "./store/store.ts";
import { type Attachment, type Budget, CAP_FIELDS, UNFINISHED, type Workflow } from "./types.ts";

export interface Placement {
  /** The caller is about to work on the run itself, so other workers leave it alone for one lease. */
  here?: boolean;
}

interface Admission {
  /** Runs in the transaction that queues the run, and throws to refuse it. */
  admit?: Change["also"];
}

export interface NewRun extends Placement, Admission {
  workflow: Pick<Workflow, "kind" | "version">;
  title: string;
  input: unknown;
  caps: Budget;
  attachments?: Attachment[];
  keyId?: string;
  metadata?: Record<string, unknown>;
  webhookUrl?: string;
  /** No two runs have the same `hash`. */
  idempotency?: { hash: string; requestHash: string };
}

interface Resumption extends Placement, Admission {
  caps?: Budget;
  input?: unknown;
  /** The option of the budget question that asked for it. */
  answer?: string;
}

const capColumns = (caps: Budget) => ({
  cap_cost: caps.cost_usd,
  cap_tokens: caps.tokens,
  cap_seconds: caps.seconds,
  cap_tasks: caps.tasks,
  cap_tool_calls: caps.tool_calls,
});
const NEXT_OWNER = sql<number>`owner + 1`;

function queued(store: Store, { here }: Placement) {
  return { status: "pending", lease_until: here ? leaseEnd(store) : 0, question: null, worker: null } as const;
}

export async function createRun(store: Store, run: NewRun): Promise<string> {
  const id = randomBytes(8).toString("hex");
  const createdAt = Date.now();
  await store.db.transaction().execute(async (transaction) => {
    await transaction
      .insertInto("runs")
      .values({
        id,
        kind: run.workflow.kind,
        version: run.workflow.version,
        title: run.title,
        input: JSON.stringify(run.input ?? null),
        fields: "{}",
        warnings: "[]",
        event_count: 1,
        created_at: createdAt,
        key_id: run.keyId,
        metadata: run.metadata && JSON.stringify(run.metadata),
        webhook_url: run.webhookUrl,
        idempotency_hash: run.idempotency?.hash,
        request_hash: run.idempotency?.requestHash,
        ...capColumns(run.caps),
        ...queued(store, run),
      })
      .execute();
    await insertEvents(transaction, id, 0, [{ type: "run.pending", message: "" }]);
    await insertAttachments(transaction, id, run.attachments ?? []);
    await insertLabels(transaction, id, createdAt, run.metadata ?? {});
    await run.admit?.(transaction);
  });
  return id;
}

/** Commits the answer as the result of the step that asked. False if that question is no longer open. */
export function answerRun(
  store: Store,
  run: RunRecord & { question: OpenQuestion },
  answer: string,
  placement: Placement = {},
): Promise<boolean> {
  const { id, key, text } = run.question;
  const details: StepDetails = { key, attempt: run.owner, prompt: text };
  const times = { started_at: Date.now(), ended_at: Date.now() };
  return changeRun(store, run.id, {
    when: (runs) => runs.and({ status: "waiting", owner: run.owner }),
    set: queued(store, placement),
    steps: [{ id, kind: "answer", ...times, details: JSON.stringify(details), result: encodeResult(answer) }],
    events: [{ type: "answer", message: "", data: { text: answer } }],
  });
}

/** Leaves a message for the workflow to read at its next turn. */
export function sendMessage(store: Store, id: string, text: string): Promise<boolean> {
  return changeRun(store, id, {
    when: (runs) => runs("status", "in", UNFINISHED),
    events: [{ type: "message", message: `You said: ${text}`, data: { text } }],
  });
}

/** Raising the owner number stops whichever process holds the run, at its next write or heartbeat. */
export function cancelRun(store: Store, id: string, answer?: string): Promise<boolean> {
  return changeRun(store, id, {
    when: (runs) => runs("status", "in", UNFINISHED),
    set: { status: "cancelled", owner: NEXT_OWNER, worker: null, question: null, completed_at: Date.now() },
    events: [{ type: "run.cancelled", message: "Cancelled.", data: { answer } }],
  });
}

export function isLarger(caps: Budget, before: Budget): boolean {
  return Object.values(CAP_FIELDS).some((field) => (caps[field] ?? Infinity) > (before[field] ?? Infinity));
}

/** Queues the run again. A larger budget discards the steps that a cap cut short, and keeps the rest. */
export function resumeRun(store: Store, run: RunRecord, resumption: Resumption = {}): Promise<boolean> {
  const { caps = run.caps, input = run.input } = resumption;
  const larger = isLarger(caps, run.caps);
  const forgetStop: RunUpdate = {
    stopped_by: null,
    warnings: JSON.stringify(run.warnings.filter((warning) => !warning.provisional)),
  };
  return changeRun(store, run.id, {
    when: (runs) => runs.and({ status: run.status, owner: run.owner }),
    set: {
      ...queued(store, resumption),
      ...capColumns(caps),
      ...(larger && forgetStop),
      owner: NEXT_OWNER,
      input: JSON.stringify(input),
      crashes: 0,
      error_message: null,
      completed_at: null,
    },
    events: [
      { type: "run.pending", message: "", data: { answer: resumption.answer, caps: larger ? caps : undefined } },
    ],
    async also(transaction) {
      if (larger) {
        await transaction.deleteFrom("steps").where("run_id", "=", run.id).where("provisional", "=", 1).execute();
      }
      await resumption.admit?.(transaction);
    },
  });
}

/** Steps, events and attachments go with the row. What it cost stays booked to its key. */
export async function deleteRun(store: Store, id: string): Promise<void> {
  await store.db.transaction().execute(async (transaction) => {
    const run = await transaction.deleteFrom("runs").where("id", "=", id).returning(BOOKING_COLUMNS).executeTakeFirst();
    if (run) await bookSpending(transaction, run);
  });
  store.changes.emit(id);
}
