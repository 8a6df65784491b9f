import { messageOf } from "../../errors.ts";
import { allSettled } from "../../lists.ts";
import { UnreadableError } from "../read/errors.ts";
import { READERS } from "../read/pool.ts";
import type { Document } from "../types.ts";
import type { IndexEntry, IndexStore } from "./index-store.ts";
import { pace } from "./pace.ts";

/** Short transactions keep other processes waiting briefly, and an interrupted first index keeps its progress. */
const BATCH = { files: 500, characters: 1_000_000, ms: 5000 };

/** Brings the index in line with `stamps`, reading only what is new or changed. */
export async function refresh(
  store: IndexStore,
  stamps: Map<string, string>,
  read: (key: string) => Promise<Document>,
  signal?: AbortSignal,
): Promise<void> {
  const known = store.stamps();
  const removed = [...known.keys()].filter((key) => !stamps.has(key));
  if (removed.length > 0) await store.write([], removed, signal);

  const stale = [...stamps].filter(([key, stamp]) => known.get(key) !== stamp).values();
  const batch: IndexEntry[] = [];
  let [characters, savedAt] = [0, performance.now()];
  async function save(): Promise<void> {
    [characters, savedAt] = [0, performance.now()];
    if (batch.length > 0) await store.write(batch.splice(0), [], signal);
  }
  // The readers share one iterator, so each file is taken once.
  async function readStale(): Promise<void> {
    for (const [key, stamp] of stale) {
      const entry = await read(key).then(
        (document): IndexEntry => ({ key, stamp, document }),
        (error): IndexEntry => ({ key, stamp: isLasting(error) ? stamp : "", error: messageOf(error) }),
      );
      if (signal?.aborted) return;
      batch.push(entry);
      for (const block of entry.document?.blocks ?? []) characters += block.text.length;
      const isFull = batch.length >= BATCH.files || characters >= BATCH.characters;
      if (isFull || performance.now() - savedAt > BATCH.ms) await save();
      await pace();
    }
  }
  // Every reader must stop before a failure lets the caller close the store.
  await allSettled(Array.from({ length: READERS + 1 }, readStale));
  await save();
  signal?.throwIfAborted();
}

/** A failing disk or a reader that was killed says nothing about the file, so it is tried again next time. */
const isLasting = (error: unknown): boolean => error instanceof UnreadableError;
