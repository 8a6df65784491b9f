import { randomUUID } from "node:crypto";
import type { Run } from "../../engine/types.ts";
import { play, type StepResult } from "./play.ts";
import type { TesterSession } from "./session.ts";
import { isExpectation, type Step } from "./steps.ts";
import { describeStep, sentences, shorten } from "./wording.ts";

/** What one tool call did, as the journal keeps it. */
export interface CallFacts {
  /** The log that was open when the call was made. A resumed run opens another. */
  logId: string;
  /** One for each step that was tried. */
  outcomes: StepResult["outcome"][];
  reached: string[];
  crashed: boolean;
}

const RESTARTED =
  "The run was paused, so this is a new instance. Conductor repeated your earlier steps on it; random ids may differ.";

/**
 * Code's own record of what a tester did. It is rebuilt from the journal, so a resumed tester keeps its conversation:
 * its app and browser died with the worker, and `catchUp` brings new ones to the same point.
 */
export class TesterLog {
  readonly steps: { step: Step; outcome: StepResult["outcome"] }[] = [];
  /** Every path that the app really served to the tester. */
  reached: string[] = [];
  crashed = false;
  readonly #id = randomUUID();
  /** Actions that were done on an earlier instance, and not yet on this one. */
  readonly #missed: Step[] = [];

  constructor(readonly session: TesterSession) {}

  async factsOf(outcomes: CallFacts["outcomes"]): Promise<CallFacts> {
    return { logId: this.#id, outcomes, reached: this.session.reached(), crashed: await this.session.hasCrashed() };
  }

  remember(steps: Step[], { logId, outcomes, reached, crashed }: CallFacts): void {
    for (const [index, step] of steps.entries()) {
      const outcome = outcomes[index];
      if (outcome) this.steps.push({ step, outcome });
      if (logId !== this.#id && outcome === "done" && !isExpectation(step)) this.#missed.push(step);
    }
    this.reached = [...new Set([...this.reached, ...reached])];
    this.crashed ||= crashed;
  }

  /** Repeats the actions that this instance has missed, and returns what the tester must be told of that. */
  async catchUp(run: Run): Promise<string> {
    const missed = this.#missed.splice(0);
    const failed: string[] = [];
    for (const step of missed) {
      run.signal.throwIfAborted();
      run.checkTime();
      if ((await play(this.session, step)).outcome === "stuck") failed.push(describeStep(step));
    }
    const lost = failed.length > 0 && `These could not be repeated: ${shorten(failed.join("; "), 1000)}`;
    return sentences(missed.length > 0 && RESTARTED, lost);
  }
}
