// The second runner: the user's own coding agent makes the moves that a model would. The loop, the tools, the gates and
// the journal's steps are the built-in runner's, so either runner can go on from where the other stopped.
import type { Run } from "../../engine/types.ts";
import { messageOf, UsageError } from "../../errors.ts";
import { modelsCalling } from "../../models/models.ts";
import { modelStep } from "../../models/request.ts";
import { estimateTokens } from "../../models/tokens.ts";
import type { Settings } from "../../settings.ts";
import { modelRunner } from "../runner.ts";
import type { AgentOutcome, ProseAgent, Runner } from "../types.ts";
import { TaskBoard } from "./board.ts";
import { listenForHosts } from "./channel.ts";
import { Task } from "./task.ts";

/** Hosts have windows of 200,000 tokens or more, and need room of their own. */
const INPUT_TOKENS = 100_000;
/** A model makes several calls in a turn, where a host makes one. */
const CALLS_PER_TURN = 4;
const LEASE_SECONDS = 600;

/** One for each hold on a run, which its signal stands for. Workflows inside the run share it. */
const boards = new WeakMap<AbortSignal, Promise<TaskBoard>>();

export function hostRunner(settings: Settings): Runner {
  const leaseSeconds = Number(settings.CONDUCTOR_TASK_LEASE ?? LEASE_SECONDS);
  if (!(leaseSeconds >= 1)) throw new UsageError("CONDUCTOR_TASK_LEASE must be a number of seconds, at least 1.");

  async function openBoard(run: Run): Promise<TaskBoard> {
    const board = new TaskBoard(run.root, leaseSeconds * 1000);
    await listenForHosts(run.id, settings, run.signal, (request) => board.answer(request));
    return board;
  }

  async function asTask<Result>(
    run: Run,
    { prompt, mayShareWorker = false }: ProseAgent,
    work: (runner: Runner) => Promise<AgentOutcome<Result>>,
  ): Promise<AgentOutcome<Result>> {
    const task = new Task(run.id, prompt.agent, mayShareWorker);
    let board: TaskBoard | undefined;

    // Journaled turns replay without coming here, so a task is offered only once it has a move to make.
    const models = modelsCalling(INPUT_TOKENS, (parent, key, request) =>
      modelStep(parent, key, request, async (step) => {
        if (!boards.has(run.signal)) boards.set(run.signal, openBoard(run));
        const isFirst = !board;
        board = await (boards.get(run.signal) as Promise<TaskBoard>);
        step.checkOpen();
        step.checkTime();
        if (isFirst) step.progress("task.ready", `Ready for your agent: ${task.agent}`, { task: task.id });
        board.add(task);
        const move = await task.nextMove(step, request);
        step.countHostUsage({ tool_calls: 1 });
        return move;
      }),
    );

    try {
      const outcome = await work(modelRunner({ ...models, repliesPerTurn: CALLS_PER_TURN }, settings));
      const next = board?.nextInBatch(task);
      const verdict = outcome.ok ? "Accepted." : `The task has ended with no result. ${outcome.reason}`;
      task.end(`${verdict} ${next ? `Open your next task now: ${next}` : "Your work is done."}`, !outcome.ok);
      return outcome;
    } catch (error) {
      task.end(`The task was withdrawn, and your work on it is over. ${messageOf(error)}`, true);
      throw error;
    }
  }

  return {
    run: (run, agent) => asTask(run, agent, (runner) => runner.run(run, agent)),
    write: (run, agent) => asTask(run, agent, (runner) => runner.write(run, agent)),
    isHost: true,
    inputLimit: INPUT_TOKENS,
    estimateTokens,
  };
}
