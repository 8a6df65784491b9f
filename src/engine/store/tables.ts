import type { Generated } from "kysely";
import type { Cap, RunStatus } from "../types.ts";

/** JSON as text. Escaping lets Postgres hold any string that a page or model produces, NUL included. */
type Json = string;
/** Milliseconds since 1970. */
type Instant = number;

export interface Tables {
  runs: RunsTable;
  steps: StepsTable;
  events: EventsTable;
  attachments: AttachmentsTable;
  workers: WorkersTable;
  api_keys: ApiKeysTable;
  spending: SpendingTable;
  labels: LabelsTable;
  deliveries: DeliveriesTable;
  migrations: { version: number };
}

export interface RunsTable {
  id: string;
  kind: string;
  version: number;
  title: string;
  status: RunStatus;
  /** Raised whenever the run changes hands. A write that names an older number is refused. */
  owner: Generated<number>;
  worker: string | null;
  lease_until: Generated<Instant>;
  /** Workers that died holding the run since it last committed a step. */
  crashes: Generated<number>;
  event_count: Generated<number>;
  cap_cost: number;
  cap_tokens: number;
  cap_seconds: number;
  cap_tasks: number | null;
  cap_tool_calls: number | null;
  host_usage: Json | null;
  /** Settled use, plus reservations in flight or lost in a crash. */
  charged_cost: Generated<number>;
  charged_tokens: Generated<number>;
  elapsed_ms: Generated<number>;
  model_calls: Generated<number>;
  input_tokens: Generated<number>;
  output_tokens: Generated<number>;
  cost_usd: Generated<number | null>;
  stopped_by: Cap | null;
  created_at: Instant;
  started_at: Instant | null;
  completed_at: Instant | null;
  current_step: string | null;
  error_message: string | null;
  question: Json | null;
  warnings: Json;
  input: Json;
  fields: Json;
  output: Json | null;
  key_id: string | null;
  /** How much of `charged_cost` the `spending` table already counts. */
  booked_cost: Generated<number>;
  metadata: Json | null;
  webhook_url: string | null;
  idempotency_hash: string | null;
  request_hash: string | null;
}

export interface StepsTable {
  run_id: string;
  /** A hash of the key and the input. */
  id: string;
  kind: string;
  /** 1 when a cap cut the step short, so that a larger budget discards it. */
  provisional: Generated<number>;
  started_at: Instant;
  ended_at: Instant;
  details: Json;
  result: Json;
}

interface EventsTable {
  run_id: string;
  number: number;
  at: Instant;
  type: string;
  body: Json;
}

interface AttachmentsTable {
  run_id: string;
  name: string;
  media_type: string;
  content: Uint8Array;
}

interface WorkersTable {
  id: string;
  alive_until: Instant;
}

export interface ApiKeysTable {
  id: string;
  name: string;
  hash: string;
  permissions: Json;
  requests_per_minute: number;
  monthly_cap: number;
  webhook_secret: string;
  created_at: Instant;
  revoked_at: Instant | null;
}

/** It outlives runs, so deleting one refunds nothing. */
interface SpendingTable {
  key_id: string;
  /** Such as `2027-01`, in UTC. */
  month: string;
  cost: number;
}

/** The index over runs' metadata. */
interface LabelsTable {
  run_id: string;
  /** A hash of one name and its value. */
  label: string;
  created_at: Instant;
}

/** Webhooks still to be sent. */
export interface DeliveriesTable {
  run_id: string;
  event_number: number;
  attempts: Generated<number>;
  due_at: Generated<Instant>;
}
