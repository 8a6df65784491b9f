import type { Cap } from "./types.ts";

/** The engine's own reasons to unwind a workflow. Code that catches errors must let these pass. */
export class Interruption extends Error {}

/** The run waits for a person. */
export class Suspended extends Interruption {}

/** This worker no longer holds the run: it was cancelled, deleted, taken over or handed on. */
export class Released extends Interruption {}

/** A cap was reached. A workflow may catch this one to deliver from what it has. */
export class BudgetStop extends Interruption {
  /** `needed` is the least cap that would have let the call through. */
  constructor(
    readonly cap: Cap,
    readonly needed?: number,
  ) {
    super(`The run reached its ${cap.replace(/s$/, "").replace("_", " ")} cap.`);
  }
}

/** The run fails, and a resume goes on from the step that is committed with the failure. */
export class Halted extends Interruption {
  constructor(
    reason: string,
    readonly step: { id: string; key: string },
  ) {
    super(reason);
  }
}

/** The store could not be written. The step is not committed, so no workflow may carry on from it. */
export class StoreFailure extends Interruption {}

/** The first line of every `catch` in a workflow. */
export function rethrowInterruption(error: unknown): void {
  if (error instanceof Interruption) throw error;
}

/**
 * Fails the run, and forgets the searches and nodes that led here, so that a resume looks again instead of
 * replaying the same emptiness. Model replies and answers are kept.
 */
export class DeadEnd extends Error {}
