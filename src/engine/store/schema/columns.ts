import type { ColumnDefinitionBuilder, Kysely } from "kysely";
import type { Tables } from "../tables.ts";

export type StoreEngine = "sqlite" | "postgres";
export type Migration = (db: Kysely<Tables>, engine: StoreEngine) => Promise<void>;

export const required = (column: ColumnDefinitionBuilder) => column.notNull();
export const fromZero = (column: ColumnDefinitionBuilder) => column.notNull().defaultTo(0);
export const runReference = (column: ColumnDefinitionBuilder) =>
  column.notNull().references("runs.id").onDelete("cascade");
/** For times and large counts: both drivers return this type as a number, and it is exact below 2^53. */
export const NUMBER = "double precision";
