import { Annotation } from "@langchain/langgraph/web";
import type { Cap } from "../engine/types.ts";
import type { Labels } from "../report/labels.ts";
import type { Disagreement, MissedPage, RankedSource, RemovedSentence, Section } from "../report/types.ts";
import type { LibrarySummary, Passage } from "../sources/types.ts";

export interface Question {
  text: string;
  queries: string[];
}

export interface Plan {
  /** A `fact` has one short answer, perhaps at the end of a chain of look-ups. A `survey` takes explaining. */
  kind: "fact" | "survey";
  /** The report's language, as a BCP 47 tag. */
  language: string;
  questions: Question[];
  stopped?: Cap;
}

/** A web researcher never sees local text, so no query that leaves the machine can be built from it. */
export type Lane = "web" | "local";

/** One researcher's job. */
export interface Task {
  /** Round, lane and position, such as `2-web-1`. */
  id: string;
  round: number;
  lane: Lane;
  question: Question;
  /** The question whose researcher raised this one. */
  raisedBy?: string;
  kind: Plan["kind"];
  /** What earlier rounds established, as far as this lane may know it. */
  known: string[];
  /** Passages already read for the question that this one retries. */
  seen?: string[];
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

export interface Finding extends Evidence, Retrieval, Pick<Task, "round" | "lane" | "raisedBy"> {
  question: string;
  /** The words that were searched for, so that no later round repeats them. */
  searched: string;
  /** The ids of all the passages that were read, kept or not. */
  seen?: string[];
  /**
   * `ranked`: no model judged the passages, which are the best by their words.
   * `nothing`: none answers, and any passages are merely the closest.
   */
  outcome: "answered" | "partly" | "ranked" | "nothing";
  /** The answer in a sentence, for later rounds. It never reaches the report. */
  summary: string;
  next: Question[];
}

/** One writer's share of the report. */
export interface Brief {
  role: "whole" | "opening" | "theme" | "disagreements";
  /** A theme has a heading. The opening and the disagreements have a point to make. */
  heading?: string;
  point?: string;
  passageIds: string[];
  words: number;
}

export interface Outline {
  title?: string;
  /** Empty when the report is to be extracts. */
  briefs: Brief[];
  disagreements: Disagreement[];
  /** Absent when no model looked over all the evidence. */
  gaps?: string[];
  stopped?: Cap;
}

/** A writer's work, before or after it is verified. */
export interface Part {
  sections: Section[];
  removed: RemovedSentence[];
  stopped?: Cap;
}

const appended = <Item>() => Annotation<Item[]>({ reducer: (items, added) => [...items, ...added], default: () => [] });

/** A node returns only what it adds, so the journal holds each finding once. */
export const ResearchState = Annotation.Root({
  plan: Annotation<Plan>,
  /** The next round's work. Empty once the research is over. */
  tasks: Annotation<Task[]>,
  findings: appended<Finding>(),
  files: Annotation<LibrarySummary | undefined>,
  outline: Annotation<Outline>,
  parts: appended<Part>(),
  labels: Annotation<Labels | undefined>,
});
export type State = typeof ResearchState.State;

/** What a writer is sent. */
export interface Assignment {
  position: number;
  /** All the briefs, so that each writer knows what the others cover. */
  briefs: Brief[];
  kind: Plan["kind"];
  evidence: Evidence;
}

/** Each section is written and verified in a graph of its own, so that none waits for a slower one. */
export const SectionState = Annotation.Root({
  assignment: Annotation<Assignment>,
  draft: Annotation<Part>,
  parts: appended<Part>(),
});
export type Writing = typeof SectionState.State;
