import type { LibrarySummary, Passage, Source } from "../sources/types.ts";
import type { Labels } from "./labels.ts";

/** The name under which a research run keeps its `Report`. */
export const REPORT_ATTACHMENT = "report.json";

export type Verdict = "supported" | "unsupported" | "unchecked";

export interface Quote {
  passageId: string;
  /** Word for word from the passage. */
  quote: string;
  /** The passage's `location`. */
  location?: string;
}

/** What a statement rests on: a source's words, arithmetic on cited figures, or inference from supported statements. */
export type Basis = "source" | "computed" | "reasoned";

/** The unit that is cited and checked: a sentence, one row of a table, or a block of code. */
export interface Sentence {
  /**
   * Plain text on one line, without markers, to be escaped for whatever format shows it. Backticks around a code span,
   * and `**` around stressed words, are its only markup. A row's text is its cells joined by ` | `.
   */
  text: string;
  /** Set on a table's row. */
  cells?: string[];
  /** The row's cells, cut after each of the writer's marks, where it told them apart. The row is still checked as one. */
  parts?: CellPart[];
  /** Set on a block of code, whose text has many lines and no markup, and is printed unaltered. */
  code?: { language?: string };
  /** In a list: it belongs to the item of the sentence before it. */
  continues?: boolean;
  /** Absent means `source`. */
  basis?: Basis;
  /** The arithmetic behind a computed statement, such as `(1874 - 1650) / 1650 * 100`. Several are joined by `; `. */
  formula?: string;
  /** It says that something was not found. A fresh look checks it, and it cites nothing. */
  gap?: boolean;
  /** In a draft: the writer recalled it, and these words should find its source. */
  lookFor?: string[];
  /** No source was found for it, and the writer and the verifier both know it. It is `unchecked`, and says why. */
  fromMemory?: boolean;
  /** It stands where a block of code was removed, and its text is the verifier's reason. It is no claim. */
  replacesCode?: boolean;
  /** The passages that it cites. Empty for a sentence that only links others. */
  passageIds: string[];
  /** Absent on a sentence that makes no claim. A research report holds no `unsupported` sentence. */
  verdict?: Verdict;
  /** In a report that `conductor verify` has marked: why it is not supported. */
  reason?: string;
  evidence: Quote[];
  /** Set on a key claim that only one source backs. */
  singleSource?: boolean;
}

/** What a statement or a cell rests on. */
export type Footing = Pick<Sentence, "passageIds" | "basis" | "formula" | "lookFor">;

export type CellPart = Footing & { column: number; text: string };

/** Every kind of block is a run of sentences: a list has one or more per item, a table one per row, a quote one per line. */
export type ReportBlock =
  | {
      type: "paragraph" | "quote" | "list";
      sentences: Sentence[];
      /** Set on a list of steps. */
      ordered?: boolean;
      /** The number of its first step, when it counts on from an earlier list. */
      start?: number;
      /** Set on a list of cases or warnings that belongs to the item before it. */
      nested?: boolean;
    }
  | { type: "table"; header: string[]; sentences: Sentence[] };

export interface Section {
  /** Absent on the opening, which gives the answer. */
  heading?: string;
  /** Its heading stands under that of the section before it. */
  sub?: boolean;
  blocks: ReportBlock[];
}

export interface RankedSource extends Source {
  /** Why it ranks where it does. */
  reason: string;
  retracted?: boolean;
}

export interface ReportSource extends RankedSource {
  /** Its marker in the text. Absent when it gave evidence that the text does not cite. */
  number?: number;
  /** The cited pages, for formats that have pages. */
  pages: number[];
}

export interface Disagreement {
  about: string;
  sides: { position: string; passageIds: string[] }[];
}

export interface RemovedSentence {
  text: string;
  reason: string;
}

export interface MissedPage {
  url: string;
  reason: string;
}

/** Why a report holds the sources' own words instead of prose. */
export type ExtractsReason = "no-model" | "unusable" | "budget" | "no-answer";

/** What every export and the web page are made from. All its text is plain, and must be escaped. */
export interface Report {
  topic: string;
  title: string;
  /** A BCP 47 tag such as `en` or `zh`. */
  language: string;
  /** The run's day, as `YYYY-MM-DD`. */
  date: string;
  /** The fixed words around the text, in the report's language. */
  labels: Labels;
  extracts?: ExtractsReason;
  /** Lines to show under the title, such as that this is a set of extracts or was cut short. */
  notices: string[];
  sections: Section[];
  /** The cited sources by number, then the others. */
  sources: ReportSource[];
  /** All the evidence that was kept, cited or not. A follow-up question starts from it. */
  passages: Passage[];
  /** Every question that was researched, in any round. */
  questions: { text: string; answered: boolean }[];
  disagreements: Disagreement[];
  /** What was looked for and not found. Those that a `gap` sentence already states are not shown again. */
  gaps: string[];
  removed: RemovedSentence[];
  /** Text from files shaped this report, or one that it follows up, so none of it may go into a web query. */
  sawLocalText: boolean;
  /** Present when local files were searched. */
  files?: LibrarySummary & { cited: number };
  /** Present when the web was searched. */
  web?: { read: number; cited: number; missed: MissedPage[] };
}

/** Enough of a report to show its cited text, which a run has before it ends. */
export type ReportText = Pick<Report, "sections" | "passages" | "sources" | "labels" | "language" | "extracts">;
