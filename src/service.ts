// The one service behind every face: the command line, the HTTP API, MCP and the library.
import { type FeedOptions, pollingDispatcher } from "./engine/dispatch.ts";
import type { Placement } from "./engine/lifecycle.ts";
import { endDeadLeases, unheldRuns } from "./engine/ownership.ts";
import * as queries from "./engine/store/queries.ts";
import { openStore } from "./engine/store/store.ts";
import type { Attachment, Workflow } from "./engine/types.ts";
import { type Attempt, createWorker } from "./engine/worker.ts";
import { NotFoundError } from "./errors.ts";
import { type Context, requireRun } from "./service/context.ts";
import { type AnswerOptions, answer, cancel, remove, resume, tell } from "./service/control.ts";
import type { BuildRequest, Limits, PreparedRun, ResearchRequest } from "./service/requests.ts";
import { prepareBuild, prepareResearch } from "./service/requests.ts";
import { type StartOptions, startRun } from "./service/start.ts";
import { prepareVerify, type VerifyFileRequest } from "./service/verify.ts";
import { type RunView, viewOf } from "./service/view.ts";
import { type WatchOptions, watchRun } from "./service/watch.ts";
import { workflowFinder } from "./service/workflows.ts";
import { loadSettings, type Settings } from "./settings.ts";

export interface ServiceOptions {
  /** Called for each request and run, so that a key saved meanwhile takes effect. */
  settings?: () => Settings;
  /** Workflows to run beside the built-in ones. */
  workflows?: Workflow[];
}

export type Service = Awaited<ReturnType<typeof openService>>;

export async function openService({ settings = () => loadSettings(), workflows = [] }: ServiceOptions = {}) {
  const store = await openStore(settings());
  const workflowFor = workflowFinder(workflows);
  const worker = createWorker({ store, workflowFor, settings });
  const dispatcher = pollingDispatcher(store);
  const context: Context = { store, dispatcher, worker, workflowFor, settings };

  const find = (id: string) => requireRun(context, id);
  const get = async (id: string): Promise<RunView> => viewOf(await find(id));
  const start = async (run: PreparedRun, options: StartOptions = {}) => get(await startRun(context, run, options));

  async function attachment(id: string, name: string): Promise<Attachment> {
    const file = await queries.readAttachment(store, (await find(id)).id, name.replaceAll("\0", ""));
    if (!file) throw new NotFoundError(`Run ${id} has no file ${JSON.stringify(name.slice(0, 200))}.`);
    return file;
  }

  async function step(id: string, stepId: string): Promise<queries.StepDetails & { result: unknown }> {
    const saved = await queries.readStep(store, (await find(id)).id, stepId.replaceAll("\0", ""));
    if (!saved) throw new NotFoundError(`Run ${id} has no such step.`);
    return { ...JSON.parse(saved.details), result: queries.decodeResult(saved.result) ?? null };
  }

  /** Works on one run in this process, until it ends or waits. */
  async function work(id: string): Promise<Attempt> {
    await endDeadLeases(store);
    return worker.work(id);
  }

  return {
    settings,
    start,
    research: async (request: ResearchRequest, options?: StartOptions) =>
      start(await prepareResearch(request, settings(), find), options),
    build: async (request: BuildRequest, options?: StartOptions) =>
      start(await prepareBuild(request, settings(), find), options),
    verify: async (request: VerifyFileRequest, options?: StartOptions) =>
      start(await prepareVerify(request, settings()), options),

    get,
    list: async (filter: queries.RunFilter) => (await queries.listRuns(store, filter)).map(viewOf),
    watch: (id: string, options?: WatchOptions) => watchRun(store, id, options),
    lastEvent: async (id: string) => (await find(id)).eventCount,
    output: async (id: string) => queries.readOutput(store, (await find(id)).id),
    steps: async (id: string) => queries.listSteps(store, (await find(id)).id),
    step,
    attachments: async (id: string) => queries.listAttachments(store, (await find(id)).id),
    attachment,

    answer: (id: string, text: string, options: AnswerOptions = {}) =>
      answer(context, id, text, options).then(() => get(id)),
    tell: (id: string, text: string) => tell(context, id, text).then(() => get(id)),
    cancel: (id: string) => cancel(context, id).then(() => get(id)),
    resume: (id: string, limits: Limits = {}, placement: Placement = {}) =>
      resume(context, id, limits, placement).then(() => get(id)),
    delete: (id: string) => remove(context, id),

    work,
    /** Works on every queued run until `close`. */
    startWorker: (options: FeedOptions) => dispatcher.feed(worker, options),
    /** Takes no more runs from the queue, and finishes those that were queued while it still looked alive. */
    async retireWorker(): Promise<void> {
      await dispatcher.close();
      await Promise.all((await unheldRuns(store, 100)).map(work));
    },
    heldRuns: worker.heldRuns,
    hasWorker: dispatcher.hasWorker,
    /** Hands this process's runs back to the queue. */
    async close(): Promise<void> {
      await worker.stop();
      await dispatcher.close();
      await store.close();
    },
  };
}
