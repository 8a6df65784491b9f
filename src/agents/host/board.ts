import { awakeNow } from "../../engine/suspension.ts";
import type { Run } from "../../engine/types.ts";
import { ConflictError } from "../../errors.ts";
import { inBatches, sum } from "../../lists.ts";
import { commandHint } from "../../package.ts";
import { LEASE_ENDED, type Task } from "./task.ts";
import { HOST_AWAY, type HostRequest, type NamedWorker, type OpenedTask, TASK_OPENED, type TaskList } from "./types.ts";

const TICK_MS = 250;
/** As shares of a lease: the silence after which the run's clock stops, and after which it waits with no worker. */
const SILENCE = { stopsClock: 0.2, endsHold: 1.5 };
/** How long, as a share of a lease, a batch's next task is kept for the worker that did the last. */
const KEPT_FOR_WORKER = 0.1;
const BATCH = { tasks: 8, characters: 200_000 };

/** Tasks for one worker. All were ready when the first was opened, so none holds another's output. */
interface Batch {
  id: string;
  tasks: Task[];
  hasUnnamedWorker?: boolean;
}

/** The tasks of one run, while this process holds it. Nothing here needs to outlive a crash: the journal has every turn. */
export class TaskBoard {
  private readonly tasks = new Set<Task>();
  private readonly batches = new Map<Task, Batch>();
  private tickedAt = awakeNow();

  constructor(
    private readonly run: Run,
    private readonly leaseMs: number,
  ) {
    const timer = setInterval(() => this.tick(), TICK_MS);
    run.signal.addEventListener("abort", () => {
      clearInterval(timer);
      this.interruptAll(run.signal.reason);
    });
  }

  add(task: Task): void {
    this.tasks.add(task);
  }

  /** The id of the task that the worker of this one should go on to. */
  nextInBatch(task: Task): string | undefined {
    const next = this.batches.get(task)?.tasks.find((other) => other !== task && isReady(other));
    return next?.turn?.request.system === task.instructions ? next?.followOnId : next?.id;
  }

  async answer(request: HostRequest): Promise<unknown> {
    if (request.do === "list") return this.list();
    if (request.do === "open") return this.open(request.id, request.worker);
    const task = [...this.tasks].find(({ lease }) => lease?.id === request.lease);
    if (!task) throw new ConflictError(LEASE_ENDED);
    return task.call(request.tool, request.input);
  }

  private list(): TaskList {
    const live = [...this.tasks].filter(({ hasEnded }) => !hasEnded);
    const unheld = this.allBatches().filter(({ tasks }) => tasks.every(({ hasEnded, lease }) => hasEnded || !lease));
    const isKept = ({ tasks }: Batch) =>
      tasks.some((task) => task.hasEnded && silence(task) <= this.leaseMs * KEPT_FOR_WORKER);
    const nextOf = (batches: Batch[]) =>
      batches.flatMap(({ tasks }) => tasks.find(isReady) ?? []).map(({ id, agent }) => ({ id, agent }));
    return {
      ready: nextOf(unheld.filter((batch) => !isKept(batch))),
      kept: nextOf(unheld.filter(isKept)),
      held: live
        .filter(({ lease }) => lease)
        .map((task) => ({ id: task.id, agent: task.agent, silent_seconds: Math.round(silence(task) / 1000) })),
    };
  }

  /** Those that were begun, and those that the other ready tasks would make now. */
  private allBatches(): Batch[] {
    const fresh = [...this.tasks].filter((task) => isReady(task) && !this.batches.has(task));
    const groups = fresh.flatMap((task) => {
      const peers = task.mayShareWorker ? fresh.filter((it) => it.mayShareWorker && it.agent === task.agent) : [task];
      return peers[0] === task ? inBatches(peers, fitsOneWorker) : [];
    });
    return [...new Set(this.batches.values()), ...groups.map((tasks) => ({ id: tasks[0]?.id ?? "", tasks }))];
  }

  private open(id: string, worker?: NamedWorker): OpenedTask {
    const isMeant = (task: Task) => task.id === id || task.followOnId === id;
    const batch = this.allBatches().find(({ tasks }) => tasks.some(isMeant));
    const task = batch?.tasks.find(isMeant);
    if (!batch || !task || task.hasEnded) throw new ConflictError(`Task ${id} is no longer on offer. Stop here.`);
    if (worker?.batch && worker.batch !== batch.id) {
      throw new ConflictError("You have worked on another task, and this one needs a fresh worker. Stop here.");
    }
    // A worker with no name is taken to be new, unless it goes on with a batch that one with no name began.
    const isNew = worker ? !worker.batch : !(batch.hasUnnamedWorker && batch.tasks.some(({ hasEnded }) => hasEnded));
    const usage = { tasks: 1, workers: Number(isNew), unnamed_workers: Number(isNew && !worker) };
    const opened = task.open(usage, !isNew && id === task.followOnId);
    batch.hasUnnamedWorker ||= !worker;
    for (const member of batch.tasks) this.batches.set(member, batch);
    this.run.progress(TASK_OPENED, "", { task: task.id, agent: task.agent, batch: batch.id, worker: worker?.name });
    return opened;
  }

  private tick(): void {
    const sinceLastTick = awakeNow() - this.tickedAt;
    this.tickedAt += sinceLastTick;
    const waiting = [...this.tasks].filter(({ turn }) => turn);
    if (waiting.length === 0) return;

    const quietMs = Math.min(...[...this.tasks].map(silence));
    if (quietMs > this.leaseMs * SILENCE.stopsClock) this.run.refundTime(sinceLastTick);
    if (quietMs > this.leaseMs * SILENCE.endsHold) this.waitForHost();
    for (const task of waiting) {
      if (task.lease && silence(task) > this.leaseMs) {
        task.lease = undefined;
        this.run.progress("task.expired", `The worker of ${task.agent} went silent. Its task is offered again.`);
      }
      try {
        task.turn?.step.checkTime();
        // A run that is winding down still takes the move that a worker is making, and offers no other.
        if (!task.lease) task.turn?.step.checkOpen();
      } catch (reason) {
        task.interrupt(reason);
      }
    }
  }

  /** Lets go of the run, with its process, its browser and its apps, until a host lists its tasks again. */
  private waitForHost(): void {
    const question = {
      kind: "host",
      text:
        "No coding agent is working on this run. Its work is kept. Ask your agent to go on with it, or give it a " +
        `model: \`${commandHint(`resume ${this.run.id} --model NAME`)}\``,
      options: [{ value: "continue", label: "Offer its tasks again" }],
    };
    this.run.ask(`${HOST_AWAY}${Date.now()}`, question).catch((reason) => this.interruptAll(reason));
  }

  private interruptAll(reason: unknown): void {
    for (const task of this.tasks) task.interrupt(reason);
  }
}

const isReady = ({ turn, lease }: Task): boolean => Boolean(turn && !lease);
const silence = ({ activeAt }: Task): number => awakeNow() - activeAt;

function fitsOneWorker(tasks: Task[]): boolean {
  const characters = sum(tasks.map(({ turn }) => JSON.stringify(turn?.request.messages).length));
  return tasks.length <= BATCH.tasks && characters <= BATCH.characters;
}
