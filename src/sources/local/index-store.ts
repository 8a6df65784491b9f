import Database from "libsql";
import type { PassageText } from "../passages.ts";
import type { Document, Source } from "../types.ts";
import { analyseSection, nameOf, sectionsOf } from "./sections.ts";

/** What came of reading one file: a document, or the reason that there is none. */
export interface Entry {
  key: string;
  stamp: string;
  document?: Document;
  error?: string;
}

export interface Section {
  source: Source;
  passages: PassageText[];
}

/** A section's id is its file's id times this, plus its place in the file. */
const SECTIONS_PER_FILE = 2 ** 20;
const OF_FILE = `BETWEEN :id * ${SECTIONS_PER_FILE} AND (:id + 1) * ${SECTIONS_PER_FILE} - 1`;

// Terms arrive already stemmed and separated by spaces, so the plainest tokenizer will do.
const SCHEMA = `
  CREATE TABLE IF NOT EXISTS files (
    id INTEGER PRIMARY KEY AUTOINCREMENT, key TEXT UNIQUE, stamp TEXT, error TEXT, scanned TEXT,
    source TEXT, name TEXT, sections INTEGER, length INTEGER);
  CREATE INDEX IF NOT EXISTS files_by_name ON files (name);
  CREATE TABLE IF NOT EXISTS sections (id INTEGER PRIMARY KEY, passages TEXT);
  CREATE VIRTUAL TABLE IF NOT EXISTS terms USING fts5(title, body, tokenize=ascii, content='', contentless_delete=1);`;

export type IndexStore = ReturnType<typeof openIndexStore>;

export const fileOf = (sectionId: number): number => Math.floor(sectionId / SECTIONS_PER_FILE);

/** A full-text index in one SQLite file, or in memory. Several processes may read and write the same file. */
export function openIndexStore(file: string) {
  const database = new Database(file);
  try {
    database.exec("PRAGMA busy_timeout = 30000; PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;");
    database.exec(SCHEMA);
  } catch (error) {
    database.close();
    throw error;
  }

  const statements = new Map<string, Database.Statement>();
  function prepared(sql: string): Database.Statement {
    const statement = statements.get(sql) ?? database.prepare(sql);
    statements.set(sql, statement);
    return statement;
  }
  /** Rows cross from SQLite as one JSON text, which is far quicker than one call a row. */
  function select<Row>(columns: string, from: string, ...values: unknown[]): Row[] {
    const [result] = prepared(`SELECT json_group_array(json_array(${columns})) AS rows FROM ${from}`).all(values);
    return JSON.parse((result as { rows: string }).rows);
  }

  function remove(keys: string[]): void {
    for (const [id] of select<[number]>(
      "id",
      "files WHERE key IN (SELECT value FROM json_each(?))",
      JSON.stringify(keys),
    )) {
      prepared(`DELETE FROM terms WHERE rowid IN (SELECT id FROM sections WHERE id ${OF_FILE})`).run({ id });
      prepared(`DELETE FROM sections WHERE id ${OF_FILE}`).run({ id });
      prepared("DELETE FROM files WHERE id = :id").run({ id });
    }
  }

  function insert({ key, stamp, error, source, scanned, name, sections }: ReturnType<typeof rowsFor>): void {
    const length = sections.reduce((sum, section) => sum + section.length, 0);
    const file = [key, stamp, error, scanned, source, name, sections.length, length];
    const { lastInsertRowid } = prepared("INSERT INTO files VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)").run(file);
    for (const [place, { passages, title, body }] of sections.entries()) {
      const id = BigInt(Number(lastInsertRowid) * SECTIONS_PER_FILE + place);
      prepared("INSERT INTO sections VALUES (?, ?)").run([id, passages]);
      prepared("INSERT INTO terms (rowid, title, body) VALUES (?, ?, ?)").run([id, title, body]);
    }
  }

  return {
    stamps: () => new Map(select<[string, string]>("key, stamp", "files")),

    problems: () =>
      select<[key: string, error: string | null, scanned: number[] | null]>(
        "key, error, json(scanned)",
        "files WHERE error NOT NULL OR scanned NOT NULL",
      ),

    /** Replaces and removes files in one transaction. The text is analysed before the lock is taken. */
    write(entries: Entry[], removedKeys: string[] = []): void {
      const rows = entries.map(rowsFor);
      const change = database.transaction(() => {
        remove([...removedKeys, ...entries.map((entry) => entry.key)]);
        rows.forEach(insert);
      });
      change.immediate();
    },

    size(): { sections: number; length: number } {
      const totals = "(SELECT total(sections) AS sections, total(length) AS length FROM files)";
      const [sections = 0, length = 0] = select<number[]>("sections, length", totals)[0] ?? [];
      return { sections, length };
    },

    sectionsWith: (term: string): number =>
      select<number[]>("n", "(SELECT count(*) AS n FROM terms WHERE terms MATCH ?)", `"${term}"`)[0]?.[0] ?? 0,

    /** Ids of the sections that hold any of the terms, roughly best first. */
    matching(terms: string[], limit: number): number[] {
      const best = "(SELECT rowid AS id FROM terms WHERE terms MATCH ? ORDER BY bm25(terms, 2, 1) LIMIT ?)";
      return select<[number]>("id", best, terms.map((term) => `"${term}"`).join(" OR "), limit).flat();
    },

    /** The first section of each document that goes by one of the names. */
    named(names: string[]): [id: number, name: string][] {
      const files = "files WHERE name IN (SELECT value FROM json_each(?))";
      return select(`id * ${SECTIONS_PER_FILE}, name`, files, JSON.stringify(names));
    },

    /** Nothing comes back if another process has just replaced the file. */
    section(id: number): Section | undefined {
      const joined = `sections JOIN files ON files.id = sections.id / ${SECTIONS_PER_FILE} WHERE sections.id = ?`;
      const [row] = select<[Source, PassageText[]]>("json(source), json(passages)", joined, id);
      return row && { source: row[0], passages: row[1] };
    },

    close: (): void => void database.close(),
  };
}

function rowsFor({ key, stamp, document, error }: Entry) {
  const json = (value: unknown): string | null => (value === undefined ? null : JSON.stringify(value));
  return {
    key,
    stamp,
    error: error ?? null,
    source: json(document?.source),
    scanned: json(document?.scannedPages),
    name: nameOf(document?.source.title ?? ""),
    sections: document ? sectionRows(document) : [],
  };
}

function sectionRows({ source, pages }: Document) {
  return sectionsOf(pages).map((passages) => {
    const { title, body } = analyseSection(source, passages);
    return { passages: JSON.stringify(passages), title: title.join(" "), body: body.join(" "), length: body.length };
  });
}
