// Everything that a caller can do with runs.
import type { BuildInput } from "../build/input.ts";
import { readLedger } from "../build/ledger.ts";
import type { Placement } from "../engine/lifecycle.ts";
import { listRuns, type RunFilter } from "../engine/store/listing.ts";
import * as queries from "../engine/store/queries.ts";
import type { Attachment, RunEvent } from "../engine/types.ts";
import { NotFoundError, UsageError } from "../errors.ts";
import { isHost } from "../models/choice.ts";
import { requirePermission } from "./admission.ts";
import { hostCaps } from "./caps.ts";
import { completeId, requireRun, type ServiceContext } from "./context.ts";
import { type AnswerOptions, answer, cancel, otherModel, remove, resume, tell } from "./control.ts";
import { isRevoked } from "./keys.ts";
import type { Limits, PreparedRun } from "./requests.ts";
import { type StartOptions, startRun } from "./start.ts";
import { hasTeams, isBuild, modelOf, type RunView, viewOf } from "./view.ts";
import { type WatchOptions, watchRun } from "./watch.ts";
import { WORKFLOWS, type WorkflowDeclaration } from "./workflows.ts";

const RECHECK_KEY_MS = 1_000;

/** The service as one caller sees it. */
export type RunService = ReturnType<typeof runService>;

export function runService(context: ServiceContext) {
  const { store, settings, caller } = context;
  const find = (id: string) => requireRun(context, id);
  async function get(id: string): Promise<RunView> {
    const run = await find(id);
    const other_model = otherModel(context, run);
    return { ...viewOf(run), ...(other_model && { other_model }) };
  }
  const start = async (prepare: () => Promise<PreparedRun> | PreparedRun, options: StartOptions = {}) =>
    get(await startRun(context, prepare, options));

  /** The problems outside its scope that a build or a team noticed, and the input that names their repository. */
  async function noted(id: string) {
    const run = await find(id);
    if (!isBuild(run)) throw new UsageError(`Run ${run.id} is not a build or a team's run.`);
    const files = { attachment: (name: string) => queries.readAttachment(store, run.id, name) };
    return { input: run.input as BuildInput, notes: await readLedger(files, "notes") };
  }

  /** Returns the address of the comment. */
  async function postReview(id: string): Promise<string> {
    const run = await find(id);
    requirePermission(caller.key, WORKFLOWS.review.permission);
    const { review } = viewOf(run);
    if (!review) throw new UsageError(`Run ${run.id} is not a finished review.`);
    const posting = await import("../build/review/post.ts");
    return posting.postReview(run, review, (run.input as BuildInput).repo, settings());
  }

  /** Pushes a complete build's branch and opens its pull request, or finds the one that is open. */
  async function openPullRequest(id: string): Promise<{ url: string; warnings: string[] }> {
    const run = await find(id);
    requirePermission(caller.key, WORKFLOWS.build.permission);
    if (run.kind !== "build" || run.status !== "complete") {
      throw new UsageError(`Run ${run.id} is not a complete build, so its work has not passed every check.`);
    }
    const { openPullRequestFor } = await import("../build/github/afterwards.ts");
    const build = {
      id: run.id,
      repo: (run.input as BuildInput).repo,
      files: (await queries.listAttachments(store, run.id)).map(({ name }) => name),
      attachment: (name: string) => queries.readAttachment(store, run.id, name),
    };
    return openPullRequestFor(build, settings());
  }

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

  async function* watch(id: string, options?: WatchOptions): AsyncGenerator<RunEvent> {
    const { key } = caller;
    if (!key) return yield* watchRun(store, id, options);
    await find(id);
    let checkedAt = Date.now();
    for await (const event of watchRun(store, id, options)) {
      // A stream can outlive the key that opened it.
      if (Date.now() - checkedAt > RECHECK_KEY_MS) {
        if (await isRevoked(store, key.id)) return;
        checkedAt = Date.now();
      }
      yield event;
    }
  }

  function starter<Request extends Limits>({ prepare, permission }: WorkflowDeclaration<Request>) {
    return async (request: Request, options?: StartOptions): Promise<RunView> => {
      // Checked first, because preparing a request can read a repository.
      requirePermission(caller.key, permission);
      return start(async () => {
        const run = await prepare(request, settings(), find, attachment);
        return isHost(modelOf(run)) ? { ...run, caps: hostCaps(run.caps, hasTeams(run), request.budget) } : run;
      }, options);
    };
  }

  return {
    settings,
    start: (run: PreparedRun, options?: StartOptions) => start(() => run, options),
    research: starter(WORKFLOWS.research),
    build: starter(WORKFLOWS.build),
    recipe: starter(WORKFLOWS.recipe),
    review: starter(WORKFLOWS.review),
    verify: starter(WORKFLOWS.verify),

    get,
    completeId: (start: string) => completeId(context, start),
    list: async (filter: RunFilter) => (await listRuns(store, filter, caller.key?.id)).map(viewOf),
    watch,
    lastEvent: async (id: string) => (await find(id)).eventCount,
    input: async (id: string) => (await find(id)).input,
    output: async (id: string) => queries.readOutput(store, (await find(id)).id),
    steps: async (id: string) => queries.listSteps(store, (await find(id)).id),
    step,
    attachments: async (id: string) => queries.listAttachments(store, (await find(id)).id),
    attachment,
    noted,
    postReview,
    openPullRequest,

    answer: (id: string, text: string, options: AnswerOptions = {}) =>
      answer(context, id, text, options).then(() => get(id)),
    tell: (id: string, text: string) => tell(context, id, text).then(() => get(id)),
    cancel: (id: string) => cancel(context, id).then(() => get(id)),
    resume: (id: string, limits: Limits = {}, placement: Placement = {}) =>
      resume(context, id, limits, placement).then(() => get(id)),
    delete: (id: string) => remove(context, id),
  };
}
