import type { Budget, Cap } from "../../src/engine/types.ts";
import type { RunView } from "../../src/service/view.ts";

const CAPS: Record<Cap, { name: string; field: keyof Budget }> = {
  cost: { name: "cost", field: "cost_usd" },
  tokens: { name: "token", field: "tokens" },
  time: { name: "time", field: "seconds" },
  tasks: { name: "task", field: "tasks" },
  tool_calls: { name: "tool call", field: "tool_calls" },
};

/** The least cap that lets a waiting run make its next call. */
export const capNeeded = ({ question }: RunView): number => Number(question?.data?.needed ?? 0);

/** The cap that cut the run short, or at which it waits. */
export function capReached({ status, stopped_by, question }: RunView): (typeof CAPS)[Cap] | undefined {
  if (question?.kind === "budget") return CAPS[question.data?.cap as Cap];
  return status === "complete" && stopped_by ? CAPS[stopped_by] : undefined;
}
