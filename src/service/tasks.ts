// What a host can do: list a run's tasks, open one and call its tools. None of it can answer the user's questions.
import { setTimeout as sleep } from "node:timers/promises";
import { askHolder } from "../agents/host/channel.ts";
import {
  type CallReply,
  HOST_AWAY,
  type HostRequest,
  type OpenedTask,
  runOf,
  TASK_OPENED,
  type TaskList,
} from "../agents/host/types.ts";
import { answerRun } from "../engine/lifecycle.ts";
import { type RunRecord, readEvents } from "../engine/store/queries.ts";
import { ACTIVE } from "../engine/types.ts";
import { ConflictError, NotFoundError, UsageError } from "../errors.ts";
import { isHost } from "../models/choice.ts";
import { commandHint } from "../package.ts";
import { dispatch, requireRun, type ServiceContext } from "./context.ts";
import { modelOf } from "./view.ts";

export interface ListOptions {
  /** How long to wait for a task, while the run is at work. */
  waitSeconds?: number;
  /** Called when the run needs a worker to hold it. Without it, listing changes nothing. */
  keepWorking?(): Promise<void>;
  signal?: AbortSignal;
}

const POLL_MS = 200;
const NO_TASKS: TaskList = { ready: [], held: [], kept: [] };

export function taskService(context: ServiceContext) {
  const { store, settings } = context;

  async function list(id: string, { waitSeconds = 0, keepWorking, signal }: ListOptions = {}): Promise<TaskList> {
    const deadline = Date.now() + waitSeconds * 1000;
    const run = await requireRun(context, id);
    if (!isHost(modelOf(run))) {
      throw new UsageError(
        `Run ${id} has no tasks for a host. To give it some: ${commandHint(`resume ${id} --model host`)}`,
      );
    }
    if (keepWorking) await takeUp(run);
    for (let seen = 0, polls = 0; ; polls++) {
      if (!ACTIVE.includes((await requireRun(context, id)).status)) return NO_TASKS;
      if (polls === 0) await keepWorking?.();
      const tasks = (await askHolder<TaskList>(id, settings(), { do: "list" })) ?? NO_TASKS;
      // Parallel tasks become ready moments apart, and should be handed out together.
      const found = tasks.ready.length + tasks.kept.length;
      if ((seen > 0 && found === seen) || Date.now() >= deadline || signal?.aborted) return tasks;
      seen = found;
      await sleep(POLL_MS);
    }
  }

  /** A run that waits only for a host goes on when one asks for its tasks. */
  async function takeUp(run: RunRecord): Promise<void> {
    const { question } = run;
    if (!question?.key.startsWith(HOST_AWAY)) return;
    if (await answerRun(store, { ...run, question }, "continue")) dispatch(context, run.id, {});
  }

  /** `worker` comes from the client, never from its model. */
  async function open(id: string, worker?: string): Promise<OpenedTask> {
    const opened = worker ? await readEvents(store, runOf(checked(id, "task")), 0, TASK_OPENED) : [];
    const batch = opened.find(({ data }) => data.worker === worker)?.data.batch as string | undefined;
    return send(checked(id, "task"), { do: "open", id, worker: worker ? { name: worker, batch } : undefined });
  }

  function call(lease: string, tool: string, input: unknown): Promise<CallReply> {
    return send(checked(lease, "lease"), { do: "call", lease, tool, input });
  }

  async function send<Reply>(taskOrLease: string, request: HostRequest): Promise<Reply> {
    const run = await requireRun(context, runOf(taskOrLease));
    const reply = run.status === "running" && (await askHolder<Reply>(run.id, settings(), request));
    if (reply) return reply;
    throw new ConflictError("That task is no longer on offer. Stop here. The run's list has whatever is left to do.");
  }

  return { list, open, call };
}

function checked(id: string, what: "task" | "lease"): string {
  const digits = { task: 6, lease: 12 }[what];
  if (new RegExp(`^[0-9a-f]{16}-[0-9a-f]{${digits}}$`).test(id)) return id;
  const from = what === "task" ? "the list of tasks" : "opening a task";
  throw new NotFoundError(`${JSON.stringify(id.slice(0, 80))} is no ${what}. One comes from ${from}.`);
}
