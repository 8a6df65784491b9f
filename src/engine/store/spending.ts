// A key's spending. An unfinished run holds all of its cost cap; what it really cost is booked when it comes to rest.
import { type Kysely, type Selectable, sql } from "kysely";
import { UNFINISHED } from "../types.ts";
import type { RunsTable, Tables } from "./tables.ts";

export interface Spending {
  /** Booked this month. */
  spent: number;
  /** The most that unfinished runs can add. */
  held: number;
}

export const BOOKING_COLUMNS = ["id", "key_id", "charged_cost", "booked_cost"] as const;
type Booking = Pick<Selectable<RunsTable>, (typeof BOOKING_COLUMNS)[number]>;

const thisMonth = (): string => new Date().toISOString().slice(0, 7);

/** Call it in the transaction that stops or deletes the run. */
export async function bookSpending(db: Kysely<Tables>, run: Booking): Promise<void> {
  const cost = run.charged_cost - run.booked_cost;
  if (run.key_id === null || cost <= 0) return;
  await db.updateTable("runs").set({ booked_cost: run.charged_cost }).where("id", "=", run.id).execute();
  await db
    .insertInto("spending")
    .values({ key_id: run.key_id, month: thisMonth(), cost })
    .onConflict((conflict) => conflict.columns(["key_id", "month"]).doUpdateSet({ cost: sql`spending.cost + ${cost}` }))
    .execute();
}

/** One statement, so a run that ends meanwhile is counted exactly once. */
export function spendingOf(db: Kysely<Tables>, keyId: string): Promise<Spending> {
  const spent = db
    .selectFrom("spending")
    .select(sql<number>`coalesce(sum(cost), 0)`.as("spent"))
    .where("key_id", "=", keyId)
    .where("month", "=", thisMonth());
  const most = sql`case when cap_cost > charged_cost then cap_cost else charged_cost end`;
  return db
    .selectFrom("runs")
    .select([sql<number>`${spent}`.as("spent"), sql<number>`coalesce(sum(${most} - booked_cost), 0)`.as("held")])
    .where("key_id", "=", keyId)
    .where("status", "in", UNFINISHED)
    .executeTakeFirstOrThrow();
}
