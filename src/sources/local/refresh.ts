import { messageOf } from "../../errors.ts";
import { UnreadableError } from "../read/errors.ts";
import { THREADS } from "../read/pool.ts";
import type { Document } from "../types.ts";
import type { Entry, IndexStore } from "./index-store.ts";
import { pace } from "./pace.ts";

/** Short transactions keep other processes waiting briefly, and an interrupted first index keeps its progress. */
const BATCH = { files: 500, characters: 1_000_000 };

/** Brings the index in line with `stamps`, reading only what is new or changed. */
export async function refresh(
  store: IndexStore,
  stamps: Map<string, string>,
  read: (key: string) => Promise<Document>,
): Promise<void> {
  const known = store.stamps();
  const removed = [...known.keys()].filter((key) => !stamps.has(key));
  if (removed.length > 0) store.write([], removed);

  const stale = [...stamps].filter(([key, stamp]) => known.get(key) !== stamp).values();
  let batch: Entry[] = [];
  let characters = 0;
  function save(): void {
    if (batch.length > 0) store.write(batch);
    batch = [];
    characters = 0;
  }
  // The readers share one iterator, so each file is taken once.
  async function readStale(): Promise<void> {
    for (const [key, stamp] of stale) {
      const entry = await read(key).then(
        (document): Entry => ({ key, stamp, document }),
        (error): Entry => ({ key, stamp: isLasting(error) ? stamp : "", error: messageOf(error) }),
      );
      batch.push(entry);
      for (const page of entry.document?.pages ?? []) characters += page.text.length;
      if (batch.length >= BATCH.files || characters >= BATCH.characters) save();
      await pace();
    }
  }
  await Promise.all(Array.from({ length: THREADS + 1 }, readStale));
  save();
}

/** A busy machine or a failing disk says nothing about the file, so it is tried again next time. */
const isLasting = (error: unknown): boolean => error instanceof UnreadableError && error.reason !== "timeout";
