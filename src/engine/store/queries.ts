import type { Selectable } from "kysely";
import type { Amount, Attachment, Budget, Cap, Question, RunEvent, RunStatus, Usage } from "../types.ts";
import type { Store } from "./store.ts";
import type { RunsTable } from "./tables.ts";

/** A run as the store holds it. */
export interface RunRecord {
  id: string;
  kind: string;
  version: number;
  title: string;
  status: RunStatus;
  owner: number;
  crashes: number;
  eventCount: number;
  caps: Budget;
  charged: Amount;
  elapsedMs: number;
  usage: Usage;
  stoppedBy: Cap | null;
  createdAt: number;
  startedAt: number | null;
  completedAt: number | null;
  currentStep: string | null;
  errorMessage: string | null;
  question: OpenQuestion | null;
  warnings: Warning[];
  input: unknown;
  fields: Record<string, unknown>;
  /** The API key that started it. */
  keyId: string | null;
  metadata: Record<string, unknown>;
}

/** `id` is that of the step which the answer becomes. */
export type OpenQuestion = Question & { id: string; key: string };

export interface Warning {
  text: string;
  /** Given after a budget stop, so a larger budget withdraws it. */
  provisional: boolean;
}

export interface StepDetails {
  key: string;
  /** The owner number: it differs between steps on either side of a resume. */
  attempt: number;
  prompt?: string;
  usage?: Usage;
}

export interface StepRecord extends StepDetails {
  id: string;
  kind: string;
  startedAt: number;
  endedAt: number;
}

/** All but `output`, which can be large and which few callers want. */
export const RECORD_COLUMNS = [
  "id",
  "kind",
  "version",
  "title",
  "status",
  "owner",
  "crashes",
  "event_count",
  "key_id",
  "metadata",
  "cap_cost",
  "cap_tokens",
  "cap_seconds",
  "cap_tasks",
  "cap_tool_calls",
  "host_usage",
  "charged_cost",
  "charged_tokens",
  "elapsed_ms",
  "stopped_by",
  "model_calls",
  "input_tokens",
  "output_tokens",
  "cost_usd",
  "created_at",
  "started_at",
  "completed_at",
  "current_step",
  "error_message",
  "question",
  "warnings",
  "input",
  "fields",
] as const;

export function toRecord(row: Pick<Selectable<RunsTable>, (typeof RECORD_COLUMNS)[number]>): RunRecord {
  const { id, kind, version, title, status, owner, crashes, model_calls, input_tokens, output_tokens, cost_usd } = row;
  return {
    id,
    kind,
    version,
    title,
    status,
    owner,
    crashes,
    eventCount: row.event_count,
    caps: {
      cost_usd: row.cap_cost,
      tokens: row.cap_tokens,
      seconds: row.cap_seconds,
      ...(row.cap_tasks !== null && { tasks: row.cap_tasks }),
      ...(row.cap_tool_calls !== null && { tool_calls: row.cap_tool_calls }),
    },
    charged: { cost_usd: row.charged_cost, tokens: row.charged_tokens },
    elapsedMs: row.elapsed_ms,
    usage: {
      model_calls,
      input_tokens,
      output_tokens,
      cost_usd,
      ...(row.host_usage && { host: JSON.parse(row.host_usage) }),
    },
    stoppedBy: row.stopped_by,
    createdAt: row.created_at,
    startedAt: row.started_at,
    completedAt: row.completed_at,
    currentStep: row.current_step,
    errorMessage: row.error_message,
    question: JSON.parse(row.question ?? "null"),
    warnings: JSON.parse(row.warnings),
    input: JSON.parse(row.input),
    fields: JSON.parse(row.fields),
    keyId: row.key_id,
    metadata: JSON.parse(row.metadata ?? "{}"),
  };
}

export async function findRun({ db }: Store, id: string): Promise<RunRecord | undefined> {
  const row = await db.selectFrom("runs").select(RECORD_COLUMNS).where("id", "=", id).executeTakeFirst();
  return row && toRecord(row);
}

/** What the workflow returned. */
export async function readOutput({ db }: Store, id: string): Promise<unknown> {
  const row = await db.selectFrom("runs").select("output").where("id", "=", id).executeTakeFirst();
  return JSON.parse(row?.output ?? "null");
}

export async function readEvents({ db }: Store, id: string, after: number, type?: string): Promise<RunEvent[]> {
  let query = db.selectFrom("events").selectAll().where("run_id", "=", id).where("number", ">", after);
  if (type) query = query.where("type", "=", type);
  const rows = await query.orderBy("number").execute();
  return rows.map((row) => ({
    number: row.number,
    at: new Date(row.at).toISOString(),
    type: row.type,
    ...JSON.parse(row.body),
  }));
}

export async function listSteps({ db }: Store, id: string): Promise<StepRecord[]> {
  const rows = await db
    .selectFrom("steps")
    .select(["id", "kind", "started_at as startedAt", "ended_at as endedAt", "details"])
    .where("run_id", "=", id)
    .orderBy("started_at")
    .orderBy("ended_at", "desc")
    .execute();
  return rows.map(({ details, ...row }) => ({ ...row, ...JSON.parse(details) }));
}

/** Each committed step's id, and whether it is provisional. */
export async function committedSteps({ db }: Store, id: string): Promise<Map<string, boolean>> {
  const rows = await db.selectFrom("steps").select(["id", "provisional"]).where("run_id", "=", id).execute();
  return new Map(rows.map((row) => [row.id, row.provisional === 1]));
}

/** The wrapper lets `undefined` be a result. */
export const encodeResult = (value: unknown): string => JSON.stringify({ value });
export const decodeResult = <T>(result: string): T => JSON.parse(result).value;

export async function readStep(
  { db }: Store,
  runId: string,
  stepId: string,
): Promise<{ details: string; result: string } | undefined> {
  return db
    .selectFrom("steps")
    .select(["details", "result"])
    .where("run_id", "=", runId)
    .where("id", "=", stepId)
    .executeTakeFirst();
}

export async function listAttachments({ db }: Store, id: string): Promise<Omit<Attachment, "content">[]> {
  return db
    .selectFrom("attachments")
    .select(["name", "media_type as mediaType"])
    .where("run_id", "=", id)
    .orderBy("name")
    .execute();
}

export async function readAttachment({ db }: Store, id: string, name: string): Promise<Attachment | undefined> {
  const row = await db
    .selectFrom("attachments")
    .select(["media_type", "content"])
    .where("run_id", "=", id)
    .where("name", "=", name)
    .executeTakeFirst();
  return row && { name, mediaType: row.media_type, content: new Uint8Array(row.content) };
}
