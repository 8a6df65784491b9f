import type { Review } from "../build/review/result.ts";
import type { Budget, Workflow } from "../engine/types.ts";
import { UsageError } from "../errors.ts";
import type { BuildRequest, ResearchRequest, ReviewRequest } from "../service/requests.ts";
import type { VerifyFileRequest } from "../service/verify.ts";
import type { RunView } from "../service/view.ts";
import { workflowFinder } from "../service/workflows.ts";
import { loadSettings } from "../settings.ts";
import { checked } from "./fields.ts";
import { handleOf, type RunHandle } from "./handle.ts";

export interface ConductorOptions {
  /** Laid over the environment, under the same names: `CONDUCTOR_HOME`, `CONDUCTOR_MODEL` and so on. */
  settings?: Record<string, string | undefined>;
  /** Your own workflows. Give them again after a restart, so that their runs can go on. */
  workflows?: Workflow[];
}

/** Runs started here are worked on in this process. Other runs in the same store are left alone. */
export interface Conductor {
  research(request: ResearchRequest): Promise<RunHandle>;
  build(request: BuildRequest): Promise<RunHandle>;
  review(request: ReviewRequest): Promise<RunHandle<Review>>;
  verify(request: VerifyFileRequest): Promise<RunHandle>;
  /** Starts one of your `workflows`. Its input and output must be JSON. */
  start<Input, Output>(
    workflow: Workflow<Input, Output>,
    input: Input,
    options?: { title?: string; budget?: Partial<Budget> },
  ): Promise<RunHandle<Output>>;
  /** An earlier run, from any process. One that was cut off goes on from its last step. */
  open<Output = unknown>(id: string): Promise<RunHandle<Output>>;
  /** Unfinished runs keep their steps, and go on when they are opened again. */
  close(): Promise<void>;
}

export async function openConductor({ settings, workflows = [] }: ConductorOptions = {}): Promise<Conductor> {
  await checkWorkflows(workflows);
  const [{ openService }, { withCaps }, { DEFAULT_BUDGETS }] = await Promise.all([
    import("../service.ts"),
    import("../service/requests.ts"),
    import("../research/input.ts"),
  ]);
  const service = await openService({ settings: () => loadSettings({ ...process.env, ...settings }), workflows });
  const closing = new AbortController();
  const follow = <Output>({ id }: RunView) => handleOf<Output>(service, id, closing.signal);
  const here = { here: true };

  return {
    research: async (request) => follow(await service.research(checked.research(request), here)),
    build: async (request) => follow(await service.build(checked.build(request), here)),
    review: async (request) => follow(await service.review(checked.review(request), here)),
    verify: async (request) => follow(await service.verify(checked.verify(request), here)),
    async start(workflow, input, { title = workflow.kind, budget } = {}) {
      if (!workflows.includes(workflow)) throw new UsageError(`Give ${workflow.kind} to openConductor, in workflows.`);
      const caps = withCaps(DEFAULT_BUDGETS.standard, budget);
      return follow(await service.start({ kind: workflow.kind, title, input: input ?? null, caps }, here));
    },
    open: async (id) => follow(await service.get(id)),
    async close() {
      if (closing.signal.aborted) return;
      closing.abort(new UsageError("This Conductor is closed."));
      await service.close();
    },
  };
}

async function checkWorkflows(workflows: Workflow[]): Promise<void> {
  for (const [index, { kind, version, run }] of workflows.entries()) {
    if (!kind || !Number.isInteger(version) || typeof run !== "function") {
      throw new UsageError("A workflow needs a kind, a whole number as its version, and a run function.");
    }
    const taken = await workflowFinder(workflows.slice(0, index))(kind);
    if (taken) throw new UsageError(`There is already a workflow of the kind ${kind}.`);
  }
}
