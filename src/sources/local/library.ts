import { fileURLToPath, pathToFileURL } from "node:url";
import { Interruption } from "../../engine/interruptions.ts";
import type { Settings } from "../../settings.ts";
import { identifyPassages } from "../passages.ts";
import { readDocument } from "../read/document.ts";
import { NO_PRINT } from "../read/errors.ts";
import type { ReadOptions } from "../read/format.ts";
import { languagesOf } from "../read/ocr/languages.ts";
import type { Library, LibraryHit, LibrarySummary, Source, Upload } from "../types.ts";
import type { Searched } from "./corpus.ts";
import { discardIfDamaged, indexFiles, indexFolder } from "./index-file.ts";
import { type IndexStore, openIndexStore } from "./index-store.ts";
import { paced } from "./pace.ts";
import { isExcludedFile, resolveDocPaths, shownPath } from "./paths.ts";
import { refresh } from "./refresh.ts";
import { findInStores, searchStores } from "./search.ts";
import { listDocuments } from "./walk.ts";

/** Indexes what has changed under `paths`, and searches it together with the uploads. */
export async function openLibrary(
  { paths, uploads = [], exclude = [] }: { paths: string[]; uploads?: Upload[]; exclude?: string[] },
  settings: Settings,
  signal?: AbortSignal,
): Promise<Library> {
  const roots = resolveDocPaths(paths).sort();
  const { stamps, failures, skipped } = await listDocuments(roots);
  const stores: IndexStore[] = [];
  const folder = stamps.size > 0 && indexFolder(roots, settings);
  const options = { signal, languages: languagesOf(settings) };
  try {
    if (folder) stores.push(await indexFiles(folder, stamps, options));
    if (uploads.length > 0) stores.push(await indexUploads(uploads, options));
  } catch (error) {
    for (const store of stores) store.close();
    throw error;
  }

  const urlOf = (key: string): string => (key.startsWith("upload:") ? key : pathToFileURL(key).href);
  const noted = stores.flatMap((store) => store.problems()).sort(([a], [b]) => (a < b ? -1 : 1));
  const problems = noted.filter(([key, reason]) => reason !== NO_PRINT || key.startsWith("upload:"));
  const photographs = noted.length - problems.length;
  const unreadable = [...failures, ...problems].flatMap(([key, reason]) => (reason ? { url: urlOf(key), reason } : []));
  const found = stamps.size + failures.size + uploads.length - photographs;
  const summary: LibrarySummary = {
    found,
    read: found - unreadable.length,
    unreadable,
    scanned: problems.flatMap(([key, , pages]) => (pages ? { url: urlOf(key), pages } : [])),
    skipped: skipped.size + photographs,
  };
  const all = await paced(() =>
    stores.flatMap((store) =>
      store.files().map(([id, source]) => ({ store, id, source: { ...source, path: pathOf(source.url, roots) } })),
    ),
  );
  const kept = all.filter(({ source }) => !isExcludedFile(source.path, exclude));
  const unused = exclude.filter((entry) => !all.some(({ source }) => isExcludedFile(source.path, [entry])));
  const byId = new Map(kept.map((file) => [file.source.id, file]));
  let isClosed = false;

  function read<Found>(among: Source[] | undefined, look: (searched: Searched[]) => Found): Found {
    // A step that is still at work when its run stops must not save "nothing found", or an error, as its result.
    if (isClosed) throw new Interruption("The documents are closed.");
    const allowed = among?.flatMap(({ id }) => byId.get(id) ?? []) ?? (kept.length < all.length ? kept : undefined);
    const searched = stores.map((store) => ({
      store,
      files: allowed?.filter((file) => file.store === store).map(({ id }) => id),
    }));
    try {
      // The index on disk comes first, and it is the only one that others write to.
      return stores[0] ? stores[0].inSnapshot(() => look(searched)) : look([]);
    } catch (error) {
      if (!folder || !discardIfDamaged(folder, error)) throw error;
      throw new Error("The search index was damaged and has been removed. Try again, and it will be rebuilt.");
    }
  }
  const withPaths = (hits: LibraryHit[]): LibraryHit[] =>
    hits.map((hit) => ({ ...hit, source: { ...hit.source, path: pathOf(hit.source.url, roots) } }));

  return {
    summary,
    unusedExclusions: unused,
    files: kept.map(({ source }) => source).sort((a, b) => (a.path < b.path ? -1 : 1)),
    search: (query, limit, { among, widen } = {}) =>
      withPaths(read(among, (searched) => searchStores(searched, query, limit, widen))),
    find: (text, among) => withPaths(read(among, (searched) => findInStores(searched, text))),
    passagesOf: (file) =>
      identifyPassages(
        file,
        read([file], (searched) => searched.flatMap(({ store, files = [] }) => files.flatMap(store.passagesOf))),
      ),
    close() {
      isClosed = true;
      for (const store of stores.splice(0)) store.close();
    },
  };
}

function pathOf(url: string, roots: string[]): string {
  if (url.startsWith("file:")) return shownPath(fileURLToPath(url), roots);
  const [name = "", copy] = url.slice("upload:".length).split("#");
  return `${decodeURIComponent(name)}${copy ? ` (${copy})` : ""}`;
}

/** Uploads belong to one run, so their text stays in memory and goes when the run is deleted. */
async function indexUploads(uploads: Upload[], options: ReadOptions): Promise<IndexStore> {
  const byUrl = new Map<string, Uint8Array>();
  for (const [place, { name, bytes }] of uploads.entries()) {
    const url = `upload:${encodeURIComponent(name)}`;
    byUrl.set(byUrl.has(url) ? `${url}#${place + 1}` : url, bytes);
  }
  const store = openIndexStore(":memory:");
  const stamps = new Map([...byUrl.keys()].map((url) => [url, "uploaded"]));
  const read = (url: string) => readDocument(byUrl.get(url) ?? new Uint8Array(), { ...options, url });
  await refresh(store, stamps, read, options.signal).catch((error) => {
    store.close();
    throw error;
  });
  return store;
}
