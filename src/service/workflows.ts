// What the service and the faces know of each workflow, so that none of them branches on its kind.
import type { describeGraph } from "../engine/graph.ts";
import type { Workflow } from "../engine/types.ts";
import type { Settings } from "../settings.ts";
import type { ReadAttachment } from "./follow-up.ts";
import type { Permission } from "./keys.ts";
import {
  type FindRun,
  type PreparedRun,
  prepareBuild,
  prepareRecipe,
  prepareResearch,
  prepareReview,
} from "./requests.ts";
import { prepareVerify } from "./verify.ts";

/** How the faces show a run. */
export interface WorkflowView {
  /**
   * `report`: cited, and exported in every format. `check`: someone's report with a verdict on each claim, exported in
   * the same way. `summary`: the work of teams, with their documents. `review`: findings on a branch.
   */
  result: "report" | "check" | "summary" | "review" | "plain";
  /** A conductor chooses the teams, and reads what the user writes meanwhile. */
  has_conductor: boolean;
}

export interface WorkflowDeclaration<Request = never> {
  /** Checks what a user asks for, and resolves it into a run. */
  prepare(request: Request, settings: Settings, find: FindRun, read: ReadAttachment): Promise<PreparedRun>;
  /** What an API key needs in order to start it. */
  permission?: Permission;
  view: WorkflowView;
  /** These two load on first use, so that commands which only read runs never pay for a graph or a model SDK. */
  load(): Promise<Workflow>;
  graph?(): Promise<Parameters<typeof describeGraph>[0]>;
}

export const WORKFLOWS = {
  research: {
    prepare: prepareResearch,
    view: { result: "report", has_conductor: false },
    load: async () => (await import("../research/run.ts")).researchWorkflow,
    graph: async () => (await import("../research/workflow.ts")).researchGraph,
  },
  build: {
    prepare: prepareBuild,
    permission: "build",
    view: { result: "summary", has_conductor: true },
    load: async () => (await import("../build/workflow.ts")).buildWorkflow,
    graph: async () => (await import("../build/workflow.ts")).buildGraph,
  },
  team: {
    prepare: prepareBuild,
    permission: "build",
    view: { result: "summary", has_conductor: false },
    load: async () => (await import("../build/team-workflow.ts")).teamWorkflow,
  },
  recipe: {
    prepare: prepareRecipe,
    permission: "build",
    view: { result: "summary", has_conductor: false },
    load: async () => (await import("../build/recipe/workflow.ts")).recipeWorkflow,
  },
  review: {
    prepare: prepareReview,
    permission: "build",
    view: { result: "review", has_conductor: false },
    load: async () => (await import("../build/review/workflow.ts")).reviewWorkflow,
  },
  verify: {
    prepare: prepareVerify,
    view: { result: "check", has_conductor: false },
    load: async () => (await import("../research/verify/file/workflow.ts")).verifyWorkflow,
  },
} satisfies Record<string, WorkflowDeclaration>;

/** Undefined for a library user's own workflow. */
export function declarationOf(kind: string): WorkflowDeclaration | undefined {
  return Object.entries(WORKFLOWS).find(([name]) => name === kind)?.[1];
}

export function viewFor(kind: string): WorkflowView {
  return declarationOf(kind)?.view ?? { result: "plain", has_conductor: false };
}

/** Even a module that is already loaded takes time to import again, and a worker asks for every run. */
const loaded = new Map<string, Promise<Workflow> | undefined>();

export type WorkflowFinder = (kind: string) => Promise<Workflow | undefined>;

export function workflowFinder(extra: Workflow[]): WorkflowFinder {
  return async (kind) => extra.find((workflow) => workflow.kind === kind) ?? builtIn(kind);
}

function builtIn(kind: string): Promise<Workflow> | undefined {
  if (!loaded.has(kind)) loaded.set(kind, declarationOf(kind)?.load());
  return loaded.get(kind);
}
