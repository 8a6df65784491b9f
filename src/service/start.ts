import { createRun, type Placement } from "../engine/lifecycle.ts";
import { UsageError } from "../errors.ts";
import type { Context } from "./context.ts";
import type { PreparedRun } from "./requests.ts";

export interface StartOptions extends Placement {
  /** Another machine will do the work, so this one's keys and programs say nothing about whether it can. */
  elsewhere?: boolean;
}

/** Stores the run and queues it. A run that this machine could never do is refused now, not left pending. */
export async function startRun(context: Context, prepared: PreparedRun, options: StartOptions): Promise<string> {
  const workflow = await context.workflowFor(prepared.kind);
  if (!workflow) throw new UsageError(`There is no workflow named ${prepared.kind}.`);
  if (prepared.title.includes("\0")) throw new UsageError("The text contains a NUL character.");
  const refusal = options.elsewhere ? undefined : await workflow.refusal?.(prepared.input, context.settings());
  if (refusal) throw new UsageError(refusal);
  const id = await createRun(context.store, { ...prepared, workflow, here: options.here });
  if (!options.here) await context.dispatcher.notify(id);
  return id;
}
