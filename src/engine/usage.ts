import { plural } from "../text.ts";
import type { HostUsage, Usage } from "./types.ts";

export const NO_USAGE: Usage = { model_calls: 0, input_tokens: 0, output_tokens: 0, cost_usd: 0 };
export const NO_HOST_USAGE: HostUsage = { tasks: 0, tool_calls: 0, workers: 0, unnamed_workers: 0 };

export function addUsage(a: Usage, b: Usage): Usage {
  return {
    model_calls: a.model_calls + b.model_calls,
    input_tokens: a.input_tokens + b.input_tokens,
    output_tokens: a.output_tokens + b.output_tokens,
    cost_usd: a.cost_usd === null || b.cost_usd === null ? null : a.cost_usd + b.cost_usd,
    ...((a.host || b.host) && { host: addHostUsage(a.host, b.host) }),
  };
}

function addHostUsage(a = NO_HOST_USAGE, b = NO_HOST_USAGE): HostUsage {
  return {
    tasks: a.tasks + b.tasks,
    tool_calls: a.tool_calls + b.tool_calls,
    workers: a.workers + b.workers,
    unnamed_workers: a.unnamed_workers + b.unnamed_workers,
  };
}

export function describeUsage({ model_calls, input_tokens, output_tokens, cost_usd, host }: Usage): string {
  const tokens = (input_tokens + output_tokens).toLocaleString("en-US");
  const cost = cost_usd === null ? "price unknown" : `$${cost_usd.toFixed(cost_usd > 0 && cost_usd < 0.1 ? 4 : 2)}`;
  const byModel = `${plural(model_calls, "model call")}, ${tokens} tokens`;
  if (!host) return `${byModel}, ${cost}`;
  const byHost = `${plural(host.tasks, "task")}, ${plural(host.tool_calls, "tool call")}`;
  return model_calls > 0 ? `${byHost}, ${byModel}` : byHost;
}

/** What a reader must know of work that a host did. Empty for any other. */
export function hostNotice({ host }: Usage): string {
  if (!host?.workers) return "";
  const separation =
    host.unnamed_workers > 0
      ? "Reviewers were not known to be separate from authors: the client did not say who took each task."
      : `Reviewers were separate from authors: the client named ${plural(host.workers, "worker")}, and each kept to one task or batch.`;
  return (
    "Your coding agent did the work, so its dollars and tokens were not counted. " +
    `The caps were on tasks, tool calls and working time. ${separation}`
  );
}
