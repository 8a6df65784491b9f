import type { Run } from "../../engine/types.ts";
import type { RankedSource } from "../../report/types.ts";
import type { DocumentPassage, Link, Passage } from "../../sources/types.ts";
import type { Hit } from "../../sources/web/types.ts";
import type { Retrieval } from "../state.ts";

/** A document that code found, and that a researcher may therefore open. A model never writes one. */
export interface Lead {
  /** It may end in a fragment. */
  url: string;
  title: string;
  /** The links that were followed to reach it from a search result. */
  hops: number;
  /** What a search engine knew of it. */
  hit?: Hit;
}

export interface OpenDocument {
  source: RankedSource;
  passages: DocumentPassage[];
}

/** Some passages of one document. */
export interface Excerpt {
  lead: Lead;
  source: RankedSource;
  passages: (Passage & { leads?: Lead[] })[];
}

/** What a look turned up. It is journaled, so a replay shows the same text whatever has become of the documents. */
export interface Found extends Partial<Retrieval> {
  excerpts: Excerpt[];
  /** Further documents, by name only. */
  leads?: Lead[];
  note?: string;
}

/** A document, or a folder or site by its name. */
export type Within = Lead | string;

/** One side's documents: the run's files, or the web. No collection leads into the other. */
export interface Collection {
  /** Asks no provider: on the web, it searches only the pages that were `seen`. */
  searchAtHand(run: Run, words: string, seen: Lead[]): Promise<Found>;
  /** Whether such a document, folder or site can be searched here. */
  has(within: Within): boolean;
  /** One excerpt for each passage, best first. */
  search(run: Run, words: string, within?: Within): Promise<Found>;
  /** `seen` is what the researcher has come upon, which is all of the web that can be scanned. */
  find(run: Run, text: string, within: Within | undefined, seen: Lead[]): Promise<Found>;
  read(run: Run, lead: Lead): Promise<(OpenDocument & Partial<Retrieval>) | Found>;
  /** Where a link in a document leads, if it may be followed. */
  follow(link: Link, from: Lead & { source: RankedSource }): Lead | undefined;
  /** Only files have folders, and names that a model may write. */
  folders?: { list(folder: string): string; leadTo(path: string): Lead | undefined };
}
