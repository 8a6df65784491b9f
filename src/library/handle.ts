import type { Attachment, Question, RunEvent } from "../engine/types.ts";
import type { ExportFormat } from "../service/export.ts";
import type { Limits } from "../service/requests.ts";
import { workUntilSettled } from "../service/settle.ts";
import type { RunView } from "../service/view.ts";
import type { Service } from "../service.ts";

/** Gives an option's `value`, or free text. */
export type Answerer = (question: Question) => string | Promise<string>;

export interface RunHandle<Output = unknown> {
  readonly id: string;
  get(): Promise<RunView>;
  /** The events after that number, past and then live, until the run ends. They go on across a wait for an answer. */
  events(after?: number): AsyncGenerator<RunEvent>;
  /** The run, once it has ended or waits for an answer. */
  settled(): Promise<RunView>;
  /** The complete run, with what its workflow returned. Any other ending, or a question with no answerer, throws `RunError`. */
  result(answerer?: Answerer): Promise<RunView & { output: Output }>;
  /** Answers the open question. A working build takes the text as a message. */
  answer(text: string): Promise<void>;
  cancel(): Promise<void>;
  /** Continues a failed, cancelled or capped run. Each cap is the new total. */
  resume(limits?: Limits): Promise<void>;
  /** The report, or a build's summary, as a file. */
  export(format: ExportFormat): Promise<Attachment>;
  attachment(name: string): Promise<Attachment>;
  /** Posts a finished review to its pull request, and gives the comment's address. Safe to repeat. */
  postReview(): Promise<string>;
  /** Pushes a complete build's branch and opens its pull request. Safe to repeat. */
  openPullRequest(): Promise<{ url: string; warnings: string[] }>;
  delete(): Promise<void>;
}

/** A run did not complete. `run.status` says whether it failed, was cancelled or waits. */
export class RunError extends Error {
  constructor(readonly run: RunView) {
    super(`Run ${run.id} is ${run.status}. ${run.error_message ?? run.question?.text ?? ""}`.trim());
  }
}

/**
 * Sets to work on the run at once, and again whenever it is answered or resumed.
 * @internal
 */
export function handleOf<Output>(service: Service, id: string, closed: AbortSignal): RunHandle<Output> {
  let stuck = new AbortController();

  function work(): void {
    if (stuck.signal.aborted) stuck = new AbortController();
    workUntilSettled(service, id, closed).catch((error) => stuck.abort(error));
  }

  /** A run that this process cannot work on would be watched for ever, so the watcher gets the reason. */
  async function* watch(after: number, untilWaiting: boolean): AsyncGenerator<RunEvent> {
    const signal = AbortSignal.any([closed, stuck.signal]);
    yield* service.watch(id, { after, untilWaiting, signal });
    signal.throwIfAborted();
  }

  async function settled(): Promise<RunView> {
    for await (const _event of watch(await service.lastEvent(id), true));
    return service.get(id);
  }

  async function answer(text: string, questionId?: string): Promise<void> {
    await service.answer(id, text, { here: true, questionId });
    work();
  }

  async function result(answerer?: Answerer): Promise<RunView & { output: Output }> {
    let run = await settled();
    while (run.question && answerer) {
      await answer(await answerer(run.question), run.question.id);
      run = await settled();
    }
    if (run.status !== "complete") throw new RunError(run);
    return { ...run, output: (await service.output(id)) as Output };
  }

  work();
  return {
    id,
    get: () => service.get(id),
    events: (after = 0) => watch(after, false),
    settled,
    result,
    answer: (text) => answer(text),
    cancel: async () => void (await service.cancel(id)),
    resume: (limits) => service.resume(id, limits, { here: true }).then(work),
    export: async (format) => (await import("../service/export.ts")).exportRun(service, id, format),
    attachment: (name) => service.attachment(id, name),
    postReview: () => service.postReview(id),
    openPullRequest: () => service.openPullRequest(id),
    delete: () => service.delete(id),
  };
}
