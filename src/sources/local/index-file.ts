import { mkdirSync, readdirSync, rmSync, statSync, utimesSync } from "node:fs";
import { basename, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { hashOf } from "../../engine/store/hash.ts";
import { messageOf } from "../../errors.ts";
import { VERSION } from "../../package.ts";
import type { Settings } from "../../settings.ts";
import { readFileDocument } from "../read/file.ts";
import type { ReadOptions } from "../read/format.ts";
import { languagesOf } from "../read/ocr/languages.ts";
import { sharedWork } from "../web/waiting.ts";
import { isLocked } from "./database.ts";
import { type IndexStore, openIndexStore, SCHEMA } from "./index-store.ts";
import { paced } from "./pace.ts";
import { refresh } from "./refresh.ts";

const UNUSED_INDEX_MS = 30 * 24 * 3600 * 1000;
const ATTEMPTS = 5;
/** Raise it when what is masked changes. Indexes of another format are deleted, since they may hold credentials. */
const FORMAT = "3-";

/** An index has one update at a time, which stops when the last run that waits for it does. */
const shareUpdate = sharedWork<string>();

/** Each set of paths has an index of its own, so no search can return, or be swayed by, a document outside them. */
export function indexFolder(roots: string[], settings: Settings): string {
  const indexes = join(settings.CONDUCTOR_HOME, "index");
  // A language that is added changes what scans say.
  const folder = join(indexes, FORMAT + hashOf([VERSION, SCHEMA, roots, languagesOf(settings).added]));
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  utimesSync(folder, new Date(), new Date());
  for (const other of readdirSync(indexes).map((name) => join(indexes, name))) {
    const usedAt = statSync(other, { throwIfNoEntry: false })?.mtimeMs ?? Infinity;
    const isOutdated = !basename(other).startsWith(FORMAT) || Date.now() - usedAt > UNUSED_INDEX_MS;
    if (isOutdated) rmSync(other, { recursive: true, force: true });
  }
  return folder;
}

export async function indexFiles(
  folder: string,
  stamps: Map<string, string>,
  options: ReadOptions,
): Promise<IndexStore> {
  const wanted = await paced(() => hashOf([...stamps].join()));
  const update = (signal: AbortSignal) => updateIndex(folder, stamps, { ...options, signal }).then(() => wanted);
  // An update that was under way may be for files as they were before. It leaves little for the next.
  while ((await shareUpdate(folder, options.signal, update)) !== wanted);
  return openIndexStore(join(folder, "index.db"));
}

async function updateIndex(
  folder: string,
  stamps: Map<string, string>,
  options: ReadOptions,
  attempt = 1,
): Promise<void> {
  let store: IndexStore | undefined;
  try {
    store = openIndexStore(join(folder, "index.db"));
    await refresh(store, stamps, (path) => readFileDocument(path, options), options.signal);
    store.close();
  } catch (error) {
    store?.close();
    options.signal?.throwIfAborted();
    // SQLite does not wait when two processes turn a new file to WAL mode at the same moment.
    const mayPass = discardIfDamaged(folder, error) || isLocked(error);
    if (!mayPass || attempt === ATTEMPTS) throw new Error(`Cannot update the index in ${folder}: ${messageOf(error)}`);
    await sleep(20 * attempt);
    return updateIndex(folder, stamps, options, attempt + 1);
  }
}

/** An index holds nothing that cannot be read again. */
export function discardIfDamaged(folder: string, error: unknown): boolean {
  if (!/malformed|not a database|corrupt/i.test(messageOf(error))) return false;
  for (const name of readdirSync(folder)) rmSync(join(folder, name), { force: true });
  return true;
}
