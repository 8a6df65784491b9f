import type { LimitFunction } from "p-limit";
import type { Prompts } from "../../agents/prompts.ts";
import type { Run } from "../../engine/types.ts";
import type { PathTest } from "../../workspace/tests/files.ts";
import type { FileChange, TestRun } from "../../workspace/types.ts";
import type { BuildContext } from "../context.ts";
import type { Finding, TeamCheck } from "../documents.ts";
import type { TeamContext } from "../teams/types.ts";
import type { TestWorktree } from "../test-worktree.ts";

/** What the parts of one review share. The recipe and the baseline are the base's, and the workspace is the branch. */
export interface ReviewJob extends TeamContext, TestWorktree {
  base: string;
  commit: string;
  baseline: TestRun;
  changes: FileChange[];
  diff: string;
  /** What the change is meant to do: the user's brief, or else the messages of its commits. */
  intent: string;
  isTest: PathTest;
  /** False when the user would not have the branch's dependencies installed. Then none of its code runs. */
  mayRun: boolean;
  /** Tests share one worktree, and so take turns. */
  inTurn: LimitFunction;
}

/** What one part of a review brings back. */
export interface ReviewPart {
  checks: TeamCheck[];
  findings: Finding[];
  /** The ids of blocking findings whose proof shows a difference, which the change may intend. */
  debatable?: string[];
  confidential?: boolean;
}

/** The reviewers are no team of a build, but their agents are run as a team's are. */
export function contextForReviewers(
  run: Run,
  { roster: _, ...build }: BuildContext,
  specialists: Prompts,
): TeamContext {
  const team = { name: "review", description: "", takes: [], uses: [], gives: "review", gates: [], specialists };
  return { ...build, run, team, documents: {}, rendered: {}, instruction: "", rework: [], version: 1 };
}
