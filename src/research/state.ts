import { Annotation } from "@langchain/langgraph/web";
import type { Cap } from "../engine/types.ts";
import type { Labels } from "../report/labels.ts";
import type { Disagreement, MissedPage, RankedSource, RemovedSentence, Section } from "../report/types.ts";
import type { LibrarySummary, Passage } from "../sources/types.ts";

/** Nothing on the web's side ever sees a file's text or name, so no request that leaves the machine can hold either. */
export type Side = "web" | "files";

export interface ResearchQuestion {
  text: string;
  side: Side;
  /** What code searches for before the researcher's first turn. */
  searches: Search[];
}

export interface Search {
  words: string;
  /** A folder, a file or a site. */
  within?: string;
}

export interface ResearchPlan {
  /** A `fact` has one short answer, perhaps at the end of a chain. A `revision` rewrites the report that it follows up. */
  kind: "fact" | "survey" | "revision";
  /** The report's language, as a BCP 47 tag. */
  language: string;
  questions: ResearchQuestion[];
  /** The ids of earlier sources that a revision leaves out. */
  dropped?: string[];
  stopped?: Cap;
}

/** One researcher's job. */
export interface ResearchTask {
  /** Round, side and position, such as `2-web-1`. */
  id: string;
  round: number;
  question: ResearchQuestion;
  kind: ResearchPlan["kind"];
  /** The questions that others on its side have in this round. */
  others: string[];
  /** What earlier rounds established, as far as its side may know it. */
  known: string[];
}

/** Passages, best first, with their sources. */
export interface Evidence {
  passages: Passage[];
  sources: RankedSource[];
}

/** What it took to find some evidence. */
export interface Retrieval {
  /** Ids of the web pages that were read. */
  read: string[];
  missed: MissedPage[];
  /** Why searches failed. */
  failures: string[];
  stopped?: Cap;
}

/** What one researcher brings back. */
export interface ResearchFinding extends Evidence, Retrieval {
  round: number;
  side: Side;
  question: string;
  /**
   * `ranked`: no model judged the passages, which are the best by their words.
   * `nothing`: none answers, and any passages are merely the closest.
   */
  outcome: "answered" | "partly" | "ranked" | "nothing";
  /** A note for later agents. It never reaches the report. */
  summary: string;
  /** What it looked for in vain, as questions. */
  missing: string[];
}

/** One writer's share of the report. */
export interface SectionBrief {
  role: "whole" | "opening" | "theme" | "disagreements";
  heading?: string;
  /** What it must establish. */
  point?: string;
  passageIds: string[];
  words: number;
}

export interface Outline {
  title?: string;
  /** Empty when the report is to be extracts. */
  briefs: SectionBrief[];
  disagreements: Disagreement[];
  /** What the researchers are sent back for before anyone writes. */
  sendBack?: ResearchQuestion[];
  stopped?: Cap;
}

/** A writer's work, before or after it is verified. */
export interface ReportPart {
  title?: string;
  sections: Section[];
  removed: RemovedSentence[];
  /** What was found after it was written: for what the writer recalled, and for its gaps. */
  found?: (Evidence & Retrieval)[];
  stopped?: Cap;
}

/** Sections that one writer wrote in a row. */
export interface Stretch extends Pick<ReportPart, "title" | "sections"> {
  /** Orders its first section among all those of the report. */
  position: number;
  /** More sections are on their way. */
  isOpen?: boolean;
}

const appended = <Item>() => Annotation<Item[]>({ reducer: (items, added) => [...items, ...added], default: () => [] });

/** A node returns only what it adds, so the journal holds each finding once. */
export const ResearchState = Annotation.Root({
  plan: Annotation<ResearchPlan>,
  /** The next round's work. Empty once the research is over. */
  tasks: Annotation<ResearchTask[]>,
  findings: appended<ResearchFinding>(),
  files: Annotation<LibrarySummary | undefined>,
  outline: Annotation<Outline>,
  parts: appended<ReportPart>(),
  labels: Annotation<Labels | undefined>,
});
export type ResearchState = typeof ResearchState.State;

/** What a writer is sent. */
export interface WritingTask {
  position: number;
  /** All the briefs, so that each writer knows what the others cover. */
  briefs: SectionBrief[];
  plan: Pick<ResearchPlan, "kind">;
  evidence: Evidence;
  /** What the researchers had to say. */
  notes: string[];
}

/** Each section is written and verified in a graph of its own, so that none waits for a slower one. */
export const SectionState = Annotation.Root({
  assignment: Annotation<WritingTask>,
  draft: Annotation<ReportPart>,
  parts: appended<ReportPart>(),
});
export type SectionState = typeof SectionState.State;
