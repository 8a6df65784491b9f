import { pathToFileURL } from "node:url";
import type { Settings } from "../../settings.ts";
import { readDocument } from "../read/document.ts";
import type { Library, LibrarySummary, Upload } from "../types.ts";
import { discardIfDamaged, indexFiles, indexFolder } from "./index-file.ts";
import { type IndexStore, openIndexStore } from "./index-store.ts";
import { resolveDocPaths } from "./paths.ts";
import { refresh } from "./refresh.ts";
import { searchStores } from "./search.ts";
import { listDocuments } from "./walk.ts";

/** Indexes what has changed under `paths`, and searches it together with the uploads. */
export async function openLibrary(
  { paths, uploads = [] }: { paths: string[]; uploads?: Upload[] },
  settings: Settings,
): Promise<Library> {
  const roots = resolveDocPaths(paths).sort();
  const { stamps, failures, skipped } = await listDocuments(roots);
  const stores: IndexStore[] = [];
  const folder = stamps.size > 0 && indexFolder(roots, settings);
  if (folder) stores.push(await indexFiles(folder, stamps));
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
    search(query, limit) {
      try {
        // The index on disk comes first, and it is the only one that others write to.
        return stores[0]?.inSnapshot(() => searchStores(stores, query, limit)) ?? [];
      } catch (error) {
        if (!folder || !discardIfDamaged(folder, error)) throw error;
        throw new Error("The search index was damaged and has been removed. Try again, and it will be rebuilt.");
      }
    },
    close() {
      for (const store of stores.splice(0)) store.close();
    },
  };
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
