import type { Run } from "../../engine/types.ts";
import type { Document } from "../types.ts";

/** Days as `YYYY-MM-DD`, both included. */
export interface DateRange {
  from?: string;
  to?: string;
}

/** Plain JSON, stored with the run. */
export interface WebOptions {
  /** From `resolveProviders`. Empty when pages are only opened. */
  providers: string[];
  dateRange?: DateRange;
  /** Domains, each with its subdomains. */
  prefer?: string[];
  exclude?: string[];
}

/** A search result: a lead, not evidence. Only a page that was opened may be cited. */
export interface Hit {
  url: string;
  title: string;
  snippet: string;
  date?: string;
  /** Set when a scholarly index returned it. */
  paper?: {
    retracted: boolean;
    preprint: boolean;
    /** The index's own page for the paper, where the abstract can be read. */
    record: string;
    abstract: string;
  };
  /** Who returned it. */
  providers: string[];
  /** From 0 to 1; higher is better. */
  score: number;
  /** Why it ranks where it does. */
  reason: string;
}

export interface SearchResult {
  /** Best first. */
  hits: Hit[];
  /** Providers that did not answer, each with a sentence that names it. No hits and no failures: nothing matches. */
  failures: { provider: string; reason: string }[];
}

export type MissKind =
  /** 404, 410, or a host name that does not exist. */
  | "dead"
  /** A bot check, paywall, login or rate limit. The page may well exist. */
  | "blocked"
  /** Not requested: a private address, another scheme, robots.txt or an excluded domain. */
  | "refused"
  | "timeout"
  | "too-large"
  /** It arrived, but holds no text that can be read. */
  | "unreadable"
  | "out-of-range"
  /** The caller stopped waiting. */
  | "abandoned"
  | "failed";

export interface Miss {
  ok: false;
  url: string;
  kind: MissKind;
  /** A phrase to print after the URL, such as "dead link (HTTP 404)". */
  reason: string;
}

export type Opened = { ok: true; document: Document } | Miss;

export interface Waiting {
  /** Abort it to stop waiting: the page becomes an `abandoned` miss, which a replay repeats. */
  signal?: AbortSignal;
}

/** The web inside a run. Both calls are journaled, and throw only an interruption or a refused key. */
export interface Web {
  search(run: Run, key: string, query: string): Promise<SearchResult>;
  /** One fetch per page and run, whoever asks. Pass the hit, so that its date and any retraction reach the source. */
  open(run: Run, page: string | Hit, waiting?: Waiting): Promise<Opened>;
}

/** The same without a run, for commands. */
export interface DirectWeb {
  search(query: string): Promise<SearchResult>;
  open(page: string | Hit, waiting?: Waiting): Promise<Opened>;
}
