// A model's first reply can be awaited while tests run, since it changes nothing until its calls are carried out.
import type { Agent, Runner } from "../agents/types.ts";
import { Interruption } from "../engine/interruptions.ts";

class FirstReplyIsIn extends Interruption {}

const earlyRunners = new WeakSet<Runner>();

function stop(): never {
  throw new FirstReplyIsIn();
}

/**
 * Runs `work` as far as its first agent's first reply, and carries out none of the calls in that. The journal names the
 * reply by its request, so the same work, done later under the same keys, finds it there. If the task has changed by
 * then, the reply is never used. Either way the outcome is as it would have been, so a failure is left for then too.
 *
 * Call it inside a step, so that a replay starts nothing. A host gets no head start: its worker could not be kept waiting.
 */
export async function headStart(runner: Runner, work: (runner: Runner) => Promise<unknown>): Promise<void> {
  if (runner.isHost) return;
  const early: Runner = { ...runner, run: (run, agent) => runner.run(run, firstTurnOf(agent)).then(stop) };
  earlyRunners.add(early);
  await work(early).catch(() => {});
}

export const isHeadStart = (runner: Runner): boolean => earlyRunners.has(runner);

/** Each call is made to go through the worktree, which stops the agent before any step is opened for it. */
function firstTurnOf<Result>(agent: Agent<Result>): Agent<Result> {
  const tools = agent.tools?.filter(({ writes }) => agent.worktree || !writes);
  return {
    ...agent,
    tools: tools?.map((tool) => ({ ...tool, writes: true })),
    worktree: { tree: "", change: stop },
    maxTurns: 1,
  };
}
