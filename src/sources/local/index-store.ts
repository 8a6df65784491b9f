import type { PassageText } from "../passages.ts";
import type { Document, Link, Source } from "../types.ts";
import { openDatabase } from "./database.ts";
import { pace } from "./pace.ts";
import { analyseSection, nameOf, sectionsOf } from "./sections.ts";

/** What came of reading one file: a document, or the reason that there is none. */
export interface IndexEntry {
  key: string;
  /** Empty if the file is to be read again next time. */
  stamp: string;
  document?: Document;
  error?: string;
}

export interface IndexedSection {
  source: Source;
  passages: PassageText[];
}

/** A section's id is its file's id times this, plus its place in the file. */
const SECTIONS_PER_FILE = 2 ** 20;
/** A run that is stopped still saves the short files that it has read, and gives up on a longer one. */
const SECTIONS_ALWAYS_SAVED = 500;
const OF_FILE = `BETWEEN :id * ${SECTIONS_PER_FILE} AND (:id + 1) * ${SECTIONS_PER_FILE} - 1`;
const BY_KEYS = "files WHERE key IN (SELECT value FROM json_each(?))";
const AMONG = `(? OR rowid / ${SECTIONS_PER_FILE} IN (SELECT value FROM json_each(?)))`;

/** The values for `AMONG`. With no list, every file counts. */
const among = (files?: number[]): unknown[] => [Number(!files), JSON.stringify(files ?? [])];
const joined = (terms: string[], operator: "AND" | "OR"): string =>
  terms.map((term) => `"${term}"`).join(` ${operator} `);

// Terms arrive already stemmed and separated by spaces, so the plainest tokenizer will do.
export const SCHEMA = `
  CREATE TABLE IF NOT EXISTS files (
    id INTEGER PRIMARY KEY AUTOINCREMENT, key TEXT UNIQUE, stamp TEXT, error TEXT, scanned TEXT,
    source TEXT, name TEXT, sections INTEGER, length INTEGER);
  CREATE INDEX IF NOT EXISTS files_by_name ON files (name);
  CREATE TABLE IF NOT EXISTS sections (id INTEGER PRIMARY KEY, passages TEXT, links TEXT);
  CREATE VIRTUAL TABLE IF NOT EXISTS terms USING fts5(title, body, tokenize=ascii, content='', contentless_delete=1);`;

export type IndexStore = ReturnType<typeof openIndexStore>;

export const fileOf = (sectionId: number): number => Math.floor(sectionId / SECTIONS_PER_FILE);

/** A full-text index in one SQLite file, or in memory. Several processes may read and write the same file. */
export function openIndexStore(file: string) {
  const { prepared, select, inTransaction, inSnapshot, close } = openDatabase(file, SCHEMA);

  function remove(keys: string[]): void {
    for (const [id] of select<[number]>("id", BY_KEYS, JSON.stringify(keys))) {
      prepared(`DELETE FROM terms WHERE rowid IN (SELECT id FROM sections WHERE id ${OF_FILE})`).run({ id });
      prepared(`DELETE FROM sections WHERE id ${OF_FILE}`).run({ id });
      prepared("DELETE FROM files WHERE id = :id").run({ id });
    }
  }

  async function insert({ key, stamp, error, document }: IndexEntry, signal?: AbortSignal): Promise<void> {
    const json = (value: unknown): string | null => (value === undefined ? null : JSON.stringify(value));
    const sections = document ? sectionsOf(document) : [];
    const [scanned, source] = [json(document?.scannedPages), json(document?.source)];
    const file = [key, stamp, error ?? null, scanned, source, nameOf(document?.source.title ?? ""), sections.length];
    const id = Number(prepared("INSERT INTO files VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, 0)").run(file).lastInsertRowid);
    if (!document) return;
    let length = 0;
    for (const [place, passages] of sections.entries()) {
      const sectionId = BigInt(id * SECTIONS_PER_FILE + place);
      const { title, body } = analyseSection(document.source, passages);
      // Links stand apart, since a search neither reads nor matches them.
      const texts = JSON.stringify(passages.map(({ links: _, ...passage }) => passage));
      prepared("INSERT INTO sections VALUES (?, ?, ?)").run([
        sectionId,
        texts,
        json(passages.map(({ links }) => links)),
      ]);
      prepared("INSERT INTO terms (rowid, title, body) VALUES (?, ?, ?)").run([
        sectionId,
        title.join(" "),
        body.join(" "),
      ]);
      length += body.length;
      if (place > SECTIONS_ALWAYS_SAVED) signal?.throwIfAborted();
      await pace();
    }
    prepared("UPDATE files SET length = ? WHERE id = ?").run([length, id]);
  }

  return {
    stamps: () => new Map(select<[string, string]>("key, stamp", "files")),

    problems: () =>
      select<[key: string, error: string | null, scanned: number[] | null]>(
        "key, error, json(scanned)",
        "files WHERE error NOT NULL OR scanned NOT NULL",
      ),

    /** Replaces and removes files in one transaction. */
    write: (entries: IndexEntry[], removedKeys: string[] = [], signal?: AbortSignal): Promise<void> =>
      inTransaction(signal, async () => {
        // Another process may have indexed the same files while this one was reading them.
        const saved = new Map(
          select<[string, string]>("key, stamp", BY_KEYS, JSON.stringify(entries.map(({ key }) => key))),
        );
        const changed = entries.filter(({ key, stamp }) => !stamp || saved.get(key) !== stamp);
        remove([...removedKeys, ...changed.map(({ key }) => key)]);
        for (const entry of changed) await insert(entry, signal);
      }),

    size(): { sections: number; length: number } {
      const totals = "(SELECT total(sections) AS sections, total(length) AS length FROM files)";
      const [sections = 0, length = 0] = select<number[]>("sections, length", totals)[0] ?? [];
      return { sections, length };
    },

    sectionsWith: (term: string): number =>
      select<number[]>("n", "(SELECT count(*) AS n FROM terms WHERE terms MATCH ?)", `"${term}"`)[0]?.[0] ?? 0,

    /** Ids of the sections that hold any of the terms, roughly best first. */
    matching(terms: string[], limit: number, files?: number[]): number[] {
      const best = `(SELECT rowid AS id FROM terms WHERE terms MATCH ? AND ${AMONG} ORDER BY bm25(terms, 2, 1) LIMIT ?)`;
      return select<[number]>("id", best, joined(terms, "OR"), ...among(files), limit).flat();
    },

    /** Ids of the sections whose text holds all the pieces in order, in either case. `terms` only make it quicker. */
    holding(pieces: string[], terms: string[], limit: number, files?: number[]): number[] {
      const stored = pieces.map((piece) =>
        JSON.stringify(piece)
          .slice(1, -1)
          .replace(/[\\%_]/g, "\\$&"),
      );
      const narrowed = terms.length > 0 ? "id IN (SELECT rowid FROM terms WHERE terms MATCH ?)" : "? = ''";
      const found = `(SELECT id FROM sections WHERE ${narrowed} AND ${AMONG} AND passages LIKE ? ESCAPE '\\' LIMIT ?)`;
      return select<[number]>(
        "id",
        found,
        joined(terms, "AND"),
        ...among(files),
        `%${stored.join("%")}%`,
        limit,
      ).flat();
    },

    files: () => select<[id: number, source: Source]>("id, json(source)", "files WHERE source NOT NULL"),

    passagesOf(file: number): PassageText[] {
      const range = [file * SECTIONS_PER_FILE, (file + 1) * SECTIONS_PER_FILE - 1];
      const rows = select<[PassageText[], (Link[] | null)[]]>(
        "json(passages), json(links)",
        "sections WHERE id BETWEEN ? AND ?",
        ...range,
      );
      return rows.flatMap(([passages, links]) =>
        passages.map((passage, index) => ({ ...passage, links: links[index] ?? undefined })),
      );
    },

    /** The first section of each document that goes by one of the names. */
    named(names: string[]): [id: number, name: string][] {
      const files = "files WHERE name IN (SELECT value FROM json_each(?))";
      return select(`id * ${SECTIONS_PER_FILE}, name`, files, JSON.stringify(names));
    },

    section(id: number): IndexedSection | undefined {
      const withFile = `sections JOIN files ON files.id = sections.id / ${SECTIONS_PER_FILE} WHERE sections.id = ?`;
      const [row] = select<[Source, PassageText[]]>("json(source), json(passages)", withFile, id);
      return row && { source: row[0], passages: row[1] };
    },

    inSnapshot,
    close,
  };
}
