export type Format = "markdown" | "text" | "code" | "html" | "csv" | "notebook" | "email" | "office" | "pdf" | "image";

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

export interface Link {
  text: string;
  /** Absolute, with its fragment. */
  url: string;
}

/** A heading, paragraph, list item, piece of code or table. */
export interface Block {
  type: "heading" | "text" | "code" | "table";
  /**
   * Never empty. A table is `| a | b |` rows, with the `| --- |` rule second. Code keeps its lines and indentation, and
   * a list item its bullet or number.
   */
  text: string;
  /** Of a heading: 1 to 6. A term that a manual defines, such as a setting, is 7, and a term within that one 8. */
  level?: number;
  /** Headings of this level and deeper end before this block, as a term does at the end of its list. */
  closes?: number;
  /** Of a table, with its units. It is not repeated in `text`. */
  caption?: string;
  /** Counted from 1, for formats that have pages. */
  page?: number;
  /** Where there is no page or heading to name: `slide 4`, `Revenue!A1:F40`, `cell 7` or `lines 10-40`. */
  place?: string;
  /** The id in an HTML page that leads to this block, without `#`. */
  anchor?: string;
  links?: Link[];
  /** Its text was recognised in a picture. */
  ocr?: boolean;
}

export interface Document {
  source: Source;
  blocks: Block[];
  /** The character encoding of a text that was not in UTF-8. */
  encoding?: string;
  /** Pages whose print OCR could not read. */
  scannedPages?: number[];
}

export interface Passage {
  /** It is mostly links, as in a table of contents. */
  contents?: boolean;
  /** Derived from the source, the place and the text. */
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
  /** Its order in the document. */
  position?: number;
}

/** A passage in its document, with what it takes to move around there. */
export interface DocumentPassage extends Passage {
  position: number;
  links?: Link[];
  /** Every fragment that leads into it. */
  anchors?: string[];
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
  /** Files left out because no reader knows their extension, and pictures that hold no print. */
  skipped: number;
}

export interface SearchScope {
  /** Only these of the library's `files`. */
  among?: Source[];
  /** Also brings documents that the best ones name or resemble. It is for a caller that cannot search again. */
  widen?: boolean;
}

export interface Library {
  /** Every document that was read and is not excluded, by path. */
  files: Source[];
  /** Best first, one hit per document, with copies of one text counted once. */
  search(query: string, limit: number, scope?: SearchScope): LibraryHit[];
  /** The passages that hold this text, whatever its case and spacing. */
  find(text: string, among?: Source[]): LibraryHit[];
  /** All the passages of one of `files`, in order. */
  passagesOf(file: Source): DocumentPassage[];
  summary: LibrarySummary;
  /** The entries of `exclude` that name no file. */
  unusedExclusions: string[];
  close(): void;
}
