import type { Workflow } from "../engine/types.ts";

/** Each loads on first use, so that commands which only read runs never pay for a graph or a model SDK. */
const BUILT_IN: Record<string, () => Promise<Workflow>> = {
  research: async () => (await import("../research/run.ts")).researchWorkflow,
  build: async () => (await import("../build/workflow.ts")).buildWorkflow,
  team: async () => (await import("../build/team-workflow.ts")).teamWorkflow,
  verify: async () => (await import("../research/verify/file/workflow.ts")).verifyWorkflow,
};

/** Even a module that is already loaded takes time to import again, and a worker asks for every run. */
const loaded = new Map<string, Promise<Workflow> | undefined>();

export type WorkflowFinder = (kind: string) => Promise<Workflow | undefined>;

export function workflowFinder(extra: Workflow[]): WorkflowFinder {
  return async (kind) => extra.find((workflow) => workflow.kind === kind) ?? builtIn(kind);
}

function builtIn(kind: string): Promise<Workflow> | undefined {
  if (!loaded.has(kind)) loaded.set(kind, BUILT_IN[kind]?.());
  return loaded.get(kind);
}
