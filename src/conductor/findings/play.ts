import { rethrowInterruption } from "../../engine/interruptions.ts";
import { firstLine } from "../../workspace/browser/browser.ts";
import { perform } from "./actions.ts";
import { observe } from "./expectations.ts";
import type { Session } from "./session.ts";
import { isExpectation, type Step } from "./steps.ts";

export interface Played {
  /** `broken`: an expectation was not met. `stuck`: the step could not be done, which says nothing about a fault. */
  outcome: "done" | "broken" | "stuck";
  symptom?: string;
  /** A reply, a page, timings, or why the step is stuck. */
  detail: string;
}

export async function play(session: Session, written: Step): Promise<Played> {
  const step = withKeptValues(written, session.kept);
  try {
    if (!isExpectation(step)) return { outcome: "done", detail: await perform(session, step) };
    const { symptom, detail = "" } = await observe(session, step);
    return { outcome: symptom ? "broken" : "done", symptom, detail };
  } catch (error) {
    rethrowInterruption(error);
    return { outcome: "stuck", detail: firstLine(error) };
  }
}

/** Other double braces stay as they are: a tester may be typing them on purpose. */
function withKeptValues(step: Step, kept: Map<string, string>): Step {
  return JSON.parse(JSON.stringify(step), (_, value) =>
    typeof value === "string" ? value.replace(/\{\{(\w+)\}\}/g, (whole, name) => kept.get(name) ?? whole) : value,
  );
}
