import { paragraphs } from "../../../text.ts";
import { formatsOf } from "../../../workspace/recipe/parts.ts";
import { type PathTest, testFileMatcher } from "../../../workspace/tests/files.ts";
import type { Brief } from "../../documents.ts";
import { isRefactoring } from "../../gates/refactoring.ts";
import type { Regression, Retirement } from "../../gates/test-report.ts";
import type { SuiteRuns, TestResults } from "../../gates/tests.ts";
import { approvedRecipe } from "../../recipe/recipe.ts";
import { type TestWorktree, testTree } from "../../test-worktree.ts";
import { type TeamContext, TeamStop } from "../types.ts";

/** One turn of the team: a first build, a revised brief, or rework for QA and Security. */
export interface EngineeringJob extends TeamContext, TestWorktree {
  brief: Brief;
  /** This turn must keep all behaviour. Fixing a finding never does, even in a refactoring. */
  refactoring: boolean;
  /** The tree that this turn starts from, and its test results. */
  startTree: string;
  start: TestResults;
  /** The results when the whole build began. */
  baseline: TestResults;
  isTest: PathTest;
}

export interface ChangePlan {
  light: boolean;
  text: string;
  files: string[];
  decisions: string[];
}

/** What the team has so far. The files are in the workspace. */
export interface WorkSoFar {
  plan: ChangePlan;
  runs: SuiteRuns;
  /** The tree that the test author first handed to the engineer. */
  treeBeforeCode: string;
  retirements: Retirement[];
  regressions: Regression[];
  /** No test was written, in the belief that none could see the change. Its diff has to bear that out. */
  untested: boolean;
  /** Each agent's latest report. Other agents read them; no gate does. */
  authorReport: string;
  engineerReport: string;
}

export async function openEngineeringJob(context: TeamContext): Promise<EngineeringJob> {
  const { brief, feature } = context.documents;
  if (!brief) throw new TeamStop("Engineering needs an approved brief.");
  const { recipe, baseline } = await approvedRecipe(context);
  if (feature) await context.workspace.moveTo(feature.commit);
  const startTree = context.workspace.tree;
  const worktree = { workspace: context.workspace, recipe, journal: context.run };
  const start = startTree === baseline.tree ? baseline : await testTree(worktree, startTree);
  const refactoring = isRefactoring(brief) && context.rework.length === 0;
  const isTest = testFileMatcher(formatsOf(recipe), start.tests);
  return { ...context, ...worktree, brief, refactoring, startTree, start, baseline, isTest };
}

/** A step of the flow that the user sees by name, and that may change files. */
export function phase<T>(
  job: EngineeringJob,
  key: string,
  label: string,
  work: (job: EngineeringJob) => Promise<T>,
): Promise<T> {
  return job.workspace.change(job.run, key, (run) => work({ ...job, run }), { kind: "node", label });
}

export function stopEngineering({ workspace, startTree }: EngineeringJob, reason: string, detail?: string): TeamStop {
  const kept = `To see the unfinished work: git diff ${startTree.slice(0, 12)} ${workspace.tree.slice(0, 12)}`;
  return new TeamStop(paragraphs(`Engineering stopped. ${reason}`, detail, workspace.tree !== startTree && kept));
}
