import { type Kysely, sql } from "kysely";
import type { RunStatus } from "../types.ts";
import { hashOf } from "./hash.ts";
import { RECORD_COLUMNS, type RunRecord, toRecord } from "./queries.ts";
import type { Store } from "./store.ts";
import type { Tables } from "./tables.ts";

export interface RunFilter {
  limit: number;
  offset: number;
  status?: RunStatus;
  kind?: string;
  /** Words, or parts of words, that the title must all hold. */
  search?: string;
  /** Names and values that the run's metadata must all have. */
  metadata?: [name: string, value: string][];
  createdAfter?: number;
  createdBefore?: number;
}

/** Newest first. With `keyId`, only that key's runs. */
export async function listRuns({ db }: Store, filter: RunFilter, keyId?: string): Promise<RunRecord[]> {
  const [firstLabel, ...otherLabels] = (filter.metadata ?? []).map(hashOf);
  const runs = db.selectFrom("runs").select(RECORD_COLUMNS.map((column) => `runs.${column}` as const));
  // Ordering by the labels' own index keeps a label that many runs share as quick as a rare one.
  let query = firstLabel
    ? (runs
        .innerJoin("labels", "labels.run_id", "runs.id")
        .where("label", "=", firstLabel)
        .orderBy("labels.created_at", "desc")
        .orderBy("labels.run_id", "desc") as typeof runs)
    : runs.orderBy("runs.created_at", "desc").orderBy("runs.id", "desc");
  for (const label of otherLabels) {
    query = query.where(sql<boolean>`exists (select 1 from labels where run_id = runs.id and label = ${label})`);
  }
  if (keyId) query = query.where("key_id", "=", keyId);
  if (filter.status) query = query.where("status", "=", filter.status);
  if (filter.kind) query = query.where("kind", "=", filter.kind);
  if (filter.createdAfter !== undefined) query = query.where("runs.created_at", ">", filter.createdAfter);
  if (filter.createdBefore !== undefined) query = query.where("runs.created_at", "<", filter.createdBefore);
  for (const word of filter.search?.match(/\S+/g) ?? []) query = query.where(({ or }) => or(titleHolds(word)));
  return (await query.limit(filter.limit).offset(filter.offset).execute()).map(toRecord);
}

/** SQLite's `lower` knows only ASCII, so any other word is looked for in each of its usual cases. */
function titleHolds(word: string) {
  const [lower, upper] = [word.toLowerCase(), word.toUpperCase()];
  const capitalised = lower.replace(/\p{L}/u, (letter) => letter.toUpperCase());
  const spellings = /\P{ASCII}/u.test(word) ? new Set([word, lower, capitalised, upper]) : [word];
  return [...spellings].map((spelling) => {
    const pattern = `%${spelling.replace(/[!%_]/g, "!$&")}%`;
    return sql<boolean>`lower(title) like lower(${pattern}) escape '!'`;
  });
}

/** Makes the metadata's strings, numbers and booleans findable. */
export async function insertLabels(db: Kysely<Tables>, id: string, createdAt: number, metadata: object): Promise<void> {
  const rows = Object.entries(metadata)
    .filter(([, value]) => ["string", "number", "boolean"].includes(typeof value))
    .map(([name, value]) => ({ run_id: id, created_at: createdAt, label: hashOf([name, String(value)]) }));
  if (rows.length > 0) await db.insertInto("labels").values(rows).execute();
}

/** Counts no further than `most`, so that a long queue does not slow the count. */
export async function countRuns({ db }: Store, statuses: RunStatus[], most = Number.MAX_SAFE_INTEGER): Promise<number> {
  const matching = db.selectFrom("runs").select("status").where("status", "in", statuses).limit(most);
  const { count } = await db
    .selectFrom(matching.as("matching"))
    .select(db.fn.countAll().as("count"))
    .executeTakeFirstOrThrow();
  return Number(count);
}
