import { hash } from "node:crypto";
import { mkdirSync, readdirSync, rmSync, statSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { messageOf } from "../../errors.ts";
import { VERSION } from "../../package.ts";
import type { Settings } from "../../settings.ts";
import { readDocument } from "../read/document.ts";
import { readFileDocument } from "../read/file.ts";
import type { Library, LibrarySummary, Upload } from "../types.ts";
import { type IndexStore, openIndexStore } from "./index-store.ts";
import { resolveDocPaths } from "./paths.ts";
import { refresh } from "./refresh.ts";
import { searchStores } from "./search.ts";
import { listDocuments } from "./walk.ts";

const UNUSED_INDEX_MS = 30 * 24 * 3600 * 1000;

/** Indexes what has changed under `paths`, and searches it together with the uploads. */
export async function openLibrary(
  { paths, uploads = [] }: { paths: string[]; uploads?: Upload[] },
  settings: Settings,
): Promise<Library> {
  const roots = resolveDocPaths(paths).sort();
  const { stamps, failures, skipped } = await listDocuments(roots);
  const stores: IndexStore[] = [];
  if (stamps.size > 0) stores.push(await indexFiles(indexFolder(roots, settings), stamps));
  if (uploads.length > 0) stores.push(await indexUploads(uploads));

  const urlOf = (key: string): string => (key.startsWith("upload:") ? key : pathToFileURL(key).href);
  const problems = stores.flatMap((store) => store.problems()).sort(([a], [b]) => (a < b ? -1 : 1));
  const unreadable = [...failures, ...problems].flatMap(([key, reason]) => (reason ? { url: urlOf(key), reason } : []));
  const found = stamps.size + failures.size + uploads.length;
  const summary: LibrarySummary = {
    found,
    read: found - unreadable.length,
    unreadable,
    scanned: problems.flatMap(([key, , pages]) => (pages ? { url: urlOf(key), pages } : [])),
    skipped: skipped.size,
  };
  return {
    summary,
    search: (query, limit) => searchStores(stores, query, limit),
    close() {
      for (const store of stores.splice(0)) store.close();
    },
  };
}

/** Each set of paths has an index of its own, so no search can return, or be swayed by, a document outside them. */
function indexFolder(roots: string[], settings: Settings): string {
  const indexes = join(settings.CONDUCTOR_HOME, "index");
  const folder = join(indexes, hash("sha256", JSON.stringify([VERSION, roots]), "hex").slice(0, 20));
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  utimesSync(folder, new Date(), new Date());
  for (const other of readdirSync(indexes).map((name) => join(indexes, name))) {
    const usedAt = statSync(other, { throwIfNoEntry: false })?.mtimeMs ?? Infinity;
    if (Date.now() - usedAt > UNUSED_INDEX_MS) rmSync(other, { recursive: true, force: true });
  }
  return folder;
}

async function indexFiles(folder: string, stamps: Map<string, string>, attempt = 1): Promise<IndexStore> {
  let store: IndexStore | undefined;
  try {
    store = openIndexStore(join(folder, "index.db"));
    await refresh(store, stamps, readFileDocument);
    return store;
  } catch (error) {
    store?.close();
    const cause = messageOf(error);
    const isDamaged = /malformed|not a database|corrupt/i.test(cause);
    // SQLite does not wait when two processes turn a new file to WAL mode at the same moment.
    const isContended = /locked|busy/i.test(cause);
    if (attempt >= 5 || !(isDamaged || isContended)) throw new Error(`Cannot update the index in ${folder}: ${cause}`);
    if (isDamaged) for (const name of readdirSync(folder)) rmSync(join(folder, name), { force: true });
    await new Promise((resolve) => setTimeout(resolve, 20 * attempt));
    return indexFiles(folder, stamps, attempt + 1);
  }
}

/** Uploads belong to one run, so their text stays in memory and goes when the run is deleted. */
async function indexUploads(uploads: Upload[]): Promise<IndexStore> {
  const byUrl = new Map<string, Uint8Array>();
  for (const [place, { name, bytes }] of uploads.entries()) {
    const url = `upload:${encodeURIComponent(name)}`;
    byUrl.set(byUrl.has(url) ? `${url}#${place + 1}` : url, bytes);
  }
  const store = openIndexStore(":memory:");
  const stamps = new Map([...byUrl.keys()].map((url) => [url, "uploaded"]));
  await refresh(store, stamps, (url) => readDocument(byUrl.get(url) ?? new Uint8Array(), { url }));
  return store;
}
