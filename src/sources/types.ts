export type Format = "markdown" | "text" | "html" | "pdf" | "docx" | "csv";

/** Where a text came from. Everything here was read from the file or the page, never supplied by a model. */
export interface Source {
  /** Derived from the URL, so it is the same on every replay. */
  id: string;
  /** `https:`, `http:`, `file:` or, for an uploaded file, `upload:`. */
  url: string;
  title: string;
  /** A file's path from the folder that was given, such as `2024/lease.md`. */
  path?: string;
  /** When it was published: `YYYY`, `YYYY-MM` or `YYYY-MM-DD`. */
  date?: string;
  /** What sort of source it is: `local` for files and uploads; the web side names the others. */
  kind?: string;
  retracted?: boolean;
}

/**
 * Plain text in blocks separated by a blank line. A table is one block of `| a | b |` rows whose second row is
 * `| --- | --- |`. A heading is a block of its own, also listed in `headings`.
 */
export interface Page {
  /** Counted from 1, for formats that have pages. */
  number?: number;
  text: string;
  headings?: string[];
}

export interface Document {
  source: Source;
  pages: Page[];
  /** Pages of a PDF that hold a picture and no text. */
  scannedPages?: number[];
}

export interface Passage {
  /** Derived from the source and the text. */
  id: string;
  sourceId: string;
  text: string;
  page?: number;
  /** The headings above it, joined by ` › `. */
  heading?: string;
  /** Its place as a reader would name it: `p. 57`, `§ Restrictions`, `slide 4` or `Revenue!B7`. */
  location?: string;
  /** The fragment that leads to it in an HTML page, without `#`. */
  anchor?: string;
  /** Some of its text was recognised in a picture. */
  ocr?: boolean;
}

interface ScoredPassage extends Passage {
  score: number;
}

export interface Upload {
  name: string;
  bytes: Uint8Array;
}

/** One document that answers a query. */
export interface LibraryHit {
  source: Source;
  score: number;
  /** The document's passages that match the query, best first. Never empty. */
  passages: ScoredPassage[];
}

export interface LibrarySummary {
  /** Files in a readable format, uploads included: `read` plus `unreadable`. */
  found: number;
  read: number;
  unreadable: { url: string; reason: string }[];
  scanned: { url: string; pages: number[] }[];
  /** Files left out because no reader knows their extension. */
  skipped: number;
}

export interface Library {
  /** Best first, one hit per document, with copies of one text counted once. */
  search(query: string, limit: number): LibraryHit[];
  summary: LibrarySummary;
  close(): void;
}
