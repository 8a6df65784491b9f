// A data folder, and runs put into its store without being timed.
import { randomBytes } from "node:crypto";
import type { Updateable } from "kysely";
import { openStore } from "../../src/engine/store/store.ts";
import type { RunsTable } from "../../src/engine/store/tables.ts";
import { openService } from "../../src/service.ts";
import { loadSettings } from "../../src/settings.ts";
import { scratchFolder, timeCommand, type Variables } from "../shared.ts";
import { article, QUERY, upTo } from "./inputs.ts";

export type Installation = Awaited<ReturnType<typeof install>>;

const DAY_MS = 86_400_000;
const ROWS_PER_INSERT = 500;
const newId = (): string => randomBytes(8).toString("hex");

export async function install(variables: Variables) {
  const env = { ...variables, CONDUCTOR_HOME: scratchFolder(), CONDUCTOR_CONTAINER_ENGINE: "none" };
  const service = await openService({ settings: () => loadSettings(env) });
  const { db, close } = await openStore(loadSettings(env));
  // A worker that only seems alive keeps `--detach` and MCP from starting one, which would take the queued runs.
  await db
    .insertInto("workers")
    .values({ id: "nowhere", alive_until: Date.now() + DAY_MS })
    .execute();
  const rowOf = (id: string) => db.selectFrom("runs").selectAll().where("id", "=", id).executeTakeFirstOrThrow();

  /** A run with the same journal, events and files. */
  async function copy(id: string, changes: Updateable<RunsTable> = {}): Promise<string> {
    const run = { ...(await rowOf(id)), ...changes, id: newId() };
    await db.transaction().execute(async (transaction) => {
      await transaction.insertInto("runs").values(run).execute();
      for (const table of ["steps", "events", "attachments"] as const) {
        for (const row of await transaction.selectFrom(table).selectAll().where("run_id", "=", id).execute()) {
          const content = "content" in row && { content: Buffer.from(row.content as Uint8Array) };
          await transaction
            .insertInto(table)
            .values({ ...row, ...content, run_id: run.id })
            .execute();
        }
      }
    });
    return run.id;
  }

  /** Runs that ended two months ago, each with a report and no journal. */
  async function addOldRuns(count: number): Promise<void> {
    const { id } = await service.research({ topic: QUERY });
    const fields = JSON.stringify({ final_report: article("Lomawick") });
    const ended = Date.now() - 60 * DAY_MS;
    const old = { ...(await rowOf(id)), status: "complete" as const, completed_at: ended, fields };
    const runs = upTo(count).map((n) => ({ ...old, id: newId(), title: `${QUERY} ${n}`, created_at: ended - n }));
    while (runs.length > 0) await db.insertInto("runs").values(runs.splice(0, ROWS_PER_INSERT)).execute();
    await service.delete(id);
  }

  return {
    env,
    service,
    copy,
    addOldRuns,
    run: (...args: string[]) => timeCommand(args, env),
    close: () => Promise.all([service.close(), close()]),
  };
}
