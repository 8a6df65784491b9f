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
  /** Set when the user resumed a build that had stopped: after how many turns, and what had stalled. */
  resumed?: { afterTurns: number; failures: string[] };
}

const last = <T>() => Annotation<T>({ reducer: (_, next) => next });
const list = <T>() => Annotation<T[]>({ reducer: (all, added) => [...all, ...added], default: () => [] });

export const BuildState = Annotation.Root({
  documents: list<TeamDocument>(),
  turns: list<TeamTurn>(),
  waived: list<string>(),
  sameCause: last<string[][]>(),
  /** What the user wrote that changed nothing. Later agents are shown it. */
  remarks: list<string>(),
  resumed: last<Situation["resumed"]>(),
  /** Why the last team could not give its document. */
  failures: last<string[]>(),
  /** Counts the passes through the loop. Step keys include it. */
  lap: last<number>(),
  /** The number of the last message that was read. */
  heard: last<number>(),
  move: last<Move>(),
  branch: last<string | undefined>(),
  summary: last<string>(),
});
export type BuildState = typeof BuildState.State;
export type BuildUpdate = Partial<BuildState>;

export const FIRST_STATE: BuildState = {
  documents: [],
  turns: [],
  waived: [],
  sameCause: [],
  remarks: [],
  resumed: undefined,
  failures: [],
  lap: 0,
  heard: 0,
  move: { type: "finish" },
  branch: undefined,
  summary: "",
};
