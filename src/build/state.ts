import { Annotation } from "@langchain/langgraph/web";
import type { Finding, TeamDocument } from "./documents.ts";

/** A team's turn, as the conductor hands it out. */
export interface TeamAssignment {
  team: string;
  reason: string;
  instruction: string;
  /** Blocking findings to fix. */
  rework: Finding[];
}

export interface TeamTurn {
  team: string;
  reason: string;
  /** The version of the brief that it worked under; 0 before there is one. */
  brief: number;
  rework: boolean;
}

export interface OpenCheck {
  /** `team/check`, as the user names it in order to waive it. */
  name: string;
  team: string;
  detail: string;
}

export type Move =
  | { type: "work"; assignments: TeamAssignment[] }
  | { type: "consult"; checks: OpenCheck[] }
  | { type: "finish" }
  | { type: "stop"; reason: string };

/** All that routing looks at. The conductor has no memory besides this. */
export interface Situation {
  documents: TeamDocument[];
  turns: TeamTurn[];
  /** Checks that the user waived by name. */
  waived: string[];
  /** Groups of findings, from several teams, that have one cause. */
  sameCause?: string[][];
}

const last = <T>(initial: T) => Annotation<T>({ reducer: (_, next) => next, default: () => initial });
const list = <T>() => Annotation<T[]>({ reducer: (all, added) => [...all, ...added], default: () => [] });

export const BuildState = Annotation.Root({
  documents: list<TeamDocument>(),
  turns: list<TeamTurn>(),
  waived: list<string>(),
  sameCause: last<string[][]>([]),
  /** Why teams could not give their documents. */
  failures: list<string>(),
  /** Counts the passes through the loop. Step keys include it. */
  lap: last(0),
  /** The number of the last message that was read. */
  heard: last(0),
  move: last<Move>({ type: "finish" }),
  branch: last<string | undefined>(undefined),
  summary: last(""),
});
export type BuildState = typeof BuildState.State;
export type BuildUpdate = Partial<BuildState>;
