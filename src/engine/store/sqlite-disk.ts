// What SQLite leaves on the disk: a main file that is whole by itself, and no trace of a deleted run.
import { rmSync, statfsSync, statSync, truncateSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import type Database from "libsql";
import { holdingLock } from "../suspension.ts";
import { isDiskFull } from "./errors.ts";
import type { SqliteAccess } from "./sqlite-driver.ts";
import type { Disk } from "./store.ts";

/** Deleting needs room in the log before it frees any. A file of this size is given up for that. */
const RESERVE_BYTES = 4 * 2 ** 20;
/** Enough to open the store and write one small change. */
const LEAST_FREE_BYTES = 2 ** 18;
const PAGES_AT_A_TIME = 100;
const CHECKPOINT_GAP_MS = 1_000;

const sizeOf = (file: string): number => statSync(file, { throwIfNoEntry: false })?.size ?? 0;
const reserveOf = (file: string): string => `${file}-reserve`;

function freeBytes(file: string): number {
  const { bavail, bsize } = statfsSync(dirname(file));
  return bavail * bsize;
}

/** Fills the reserve when there is room. When there is none, gives up enough of it for the store to open. */
export function tendReserve(file: string): void {
  const [free, reserved] = [freeBytes(file), sizeOf(reserveOf(file))];
  const wanted = Math.min(RESERVE_BYTES, Math.floor((free + reserved) / 4));
  if (reserved < wanted && free > LEAST_FREE_BYTES)
    writeFileSync(reserveOf(file), Buffer.alloc(wanted), { mode: 0o600 });
  else if (reserved > 0 && free < LEAST_FREE_BYTES / 4) {
    truncateSync(reserveOf(file), Math.max(0, reserved - LEAST_FREE_BYTES / 4));
  }
}

export function sqliteDisk(file: string, database: Database.Database, { inTurn, patiently }: SqliteAccess) {
  let checkpointTimer: NodeJS.Timeout | undefined;
  let isCheckpointDue = false;
  let lastErasure: Promise<unknown> = Promise.resolve();
  let nextErasure: Promise<void> | undefined;

  const pragma = (text: string): number => (database.prepare(`pragma ${text}`).raw().all()[0] as number[])[0] ?? 0;

  /** Copies what it can of the log into the main file, and waits for nobody. The log is durable, so failing is harmless. */
  const checkpoint = (): Promise<unknown> => inTurn(() => database.exec("pragma wal_checkpoint")).catch(() => {});

  function checkpointSoon(): void {
    isCheckpointDue = checkpointTimer !== undefined;
    if (isCheckpointDue) return;
    void checkpoint();
    checkpointTimer = setTimeout(() => {
      checkpointTimer = undefined;
      if (isCheckpointDue) checkpointSoon();
    }, CHECKPOINT_GAP_MS).unref();
  }

  function emptyLog(): Promise<void> {
    return inTurn(() => {
      if (pragma("wal_checkpoint(truncate)") === 0) return;
      throw Object.assign(new Error("database is locked"), { code: "SQLITE_BUSY" });
    });
  }

  /** Zeroing freed pages misses the copies that a page keeps of rows which moved out of it. Only a rewrite is sure. */
  async function rewrite(): Promise<void> {
    const { default: BackgroundDatabase } = await import("libsql/promise");
    const background = new BackgroundDatabase(file, {});
    await patiently(async () => {
      const unlock = holdingLock();
      await background.exec("pragma temp_store = file; pragma auto_vacuum = incremental; vacuum").finally(unlock);
    }).finally(() => background.close());
  }

  /** Moves the last pages into the freed ones and cuts the file, which needs almost no room. */
  async function shrink(): Promise<void> {
    const freePages = (): Promise<number> => inTurn(() => (pragma("auto_vacuum") ? pragma("freelist_count") : 0));
    for (let left = await freePages(); left > 0; left -= PAGES_AT_A_TIME) {
      await checkpoint();
      await inTurn(() => database.exec(`pragma incremental_vacuum(${PAGES_AT_A_TIME})`));
    }
    await emptyLog();
  }

  const unlessFull = (error: unknown): void => {
    if (!isDiskFull(error)) throw error;
  };

  async function erase(): Promise<void> {
    nextErasure = undefined;
    const liveBytes = await inTurn(() => (pragma("page_count") - pragma("freelist_count")) * pragma("page_size"));
    if (freeBytes(file) > 2 * liveBytes) await rewrite().catch(unlessFull);
    await shrink().catch(unlessFull);
    tendReserve(file);
  }

  const disk: Disk = {
    isFull: () => freeBytes(file) < LEAST_FREE_BYTES,
    checkpointSoon,

    async makingRoom(deletion) {
      try {
        return await deletion(false);
      } catch (error) {
        unlessFull(error);
      }
      rmSync(reserveOf(file), { force: true });
      // Zeroing a page takes a page of the log. Shrinking the file removes these instead.
      await inTurn(() => database.exec("pragma secure_delete = fast"));
      const result = await deletion(true).finally(() => inTurn(() => database.exec("pragma secure_delete = on")));
      await shrink().catch(unlessFull);
      return result;
    },

    erase() {
      // Deletions that come together share one rewrite.
      nextErasure ??= lastErasure.then(erase);
      lastErasure = nextErasure.catch(() => {});
      return nextErasure;
    },
  };

  /** libsql keeps a closed connection until its statements are collected, so SQLite's own last checkpoint never comes. */
  async function close(): Promise<void> {
    clearTimeout(checkpointTimer);
    await inTurn(() => pragma("wal_checkpoint(truncate)")).catch(() => {});
  }
  return { disk, close };
}
