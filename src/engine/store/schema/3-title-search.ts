import { sql } from "kysely";
import type { Migration } from "./columns.ts";

/** Without these, a search that matches few titles reads every run, report and all. */
export const indexTitles: Migration = async (db, engine) => {
  for (const statement of engine === "postgres" ? [TRIGRAM_INDEX] : TITLES_IN_AGE_INDEXES) {
    await sql.raw(statement).execute(db);
  }
};

/** Where the extension is missing or forbidden, a search is only slower. */
const TRIGRAM_INDEX = `
  do $$ begin
    create extension if not exists pg_trgm;
    create index runs_by_title on runs using gin (lower(title) gin_trgm_ops);
  exception when undefined_file or feature_not_supported or insufficient_privilege or undefined_object then null;
  end $$`;

/** SQLite tests the title in the index that it walks, and opens only the rows that match. */
const TITLES_IN_AGE_INDEXES = [
  "drop index runs_by_age",
  "create index runs_by_age on runs (created_at, id, lower(title))",
  "drop index runs_by_key",
  "create index runs_by_key on runs (key_id, created_at, id, lower(title))",
];
