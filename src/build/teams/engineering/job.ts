import { paragraphs } from "../../../text.ts";
import type { Brief } from "../../documents.ts";
import type { Regression, Retirement } from "../../gates/claims.ts";
import { isRefactoring } from "../../gates/refactoring.ts";
import type { Evidence, Results } from "../../gates/tests.ts";
import { type TeamContext, TeamStop } from "../types.ts";
import { type Bench, testTree } from "./bench.ts";
import { approvedRecipe } from "./recipe.ts";

/** One turn of the team: a first build, a revised brief, or rework for QA and Security. */
export interface Job extends TeamContext, Bench {
  brief: Brief;
  /** This turn must keep all behaviour. Fixing a finding never does, even in a refactoring. */
  refactoring: boolean;
  /** The tree that this turn starts from, and its test results. */
  startTree: string;
  start: Results;
  /** The results when the whole build began. */
  baseline: Results;
}

export interface Plan {
  light: boolean;
  text: string;
  files: string[];
  decisions: string[];
}

/** What the team has so far. The files are in the workspace. */
export interface Work {
  plan: Plan;
  evidence: Evidence;
  retirements: Retirement[];
  regressions: Regression[];
  /** The last word of each. Colleagues read them; no gate does. */
  authorReport: string;
  engineerReport: string;
}

export async function openJob(context: TeamContext): Promise<Job> {
  const { brief, feature } = context.documents;
  if (!brief) throw new TeamStop("Engineering needs an approved brief.");
  const { recipe, baseline } = await approvedRecipe(context);
  if (feature) await context.workspace.moveTo(feature.commit);
  const startTree = context.workspace.tree;
  const bench = { workspace: context.workspace, recipe, journal: context.run };
  const start = startTree === baseline.tree ? baseline : await testTree(bench, startTree);
  const refactoring = isRefactoring(brief) && context.rework.length === 0;
  return { ...context, ...bench, brief, refactoring, startTree, start, baseline };
}

/** A step of the flow that the user sees by name, and that may change files. */
export function phase<T>(job: Job, key: string, label: string, work: (job: Job) => Promise<T>): Promise<T> {
  return job.workspace.change(job.run, key, (run) => work({ ...job, run }), { kind: "node", label });
}

export function stop({ workspace, startTree }: Job, reason: string, detail?: string): TeamStop {
  const kept = `To see the unfinished work: git diff ${startTree.slice(0, 12)} ${workspace.tree.slice(0, 12)}`;
  return new TeamStop(paragraphs(`Engineering stopped. ${reason}`, detail, workspace.tree !== startTree && kept));
}
