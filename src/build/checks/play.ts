import { rethrowInterruption } from "../../engine/interruptions.ts";
import { firstLine } from "../../workspace/browser/browser.ts";
import { perform } from "./actions.ts";
import { observe } from "./expectations.ts";
import type { TesterSession } from "./session.ts";
import { isExpectation, type Step } from "./steps.ts";

export interface StepResult {
  /** `broken`: an expectation was not met. `stuck`: the step could not be done, which says nothing about a fault. */
  outcome: "done" | "broken" | "stuck";
  symptom?: string;
  /** A reply, a page, timings, or why the step is stuck. */
  detail: string;
}

const LONGEST_REPEAT = 200_000;

export function play(session: TesterSession, step: Step): Promise<StepResult> {
  return step.do === "expect_load" ? tryStep(session, step) : session.timing.busy(() => tryStep(session, step));
}

async function tryStep(session: TesterSession, written: Step): Promise<StepResult> {
  try {
    const step = expand(written, session.kept);
    if (!isExpectation(step)) return { outcome: "done", detail: await perform(session, step) };
    const { symptom, detail = "" } = await observe(session, step);
    return { outcome: symptom ? "broken" : "done", symptom, detail };
  } catch (error) {
    rethrowInterruption(error);
    return { outcome: "stuck", detail: firstLine(error) };
  }
}

/** Fills in `{{name}}` and `{{repeat 500 x}}`. Other double braces stay: a tester may be typing them on purpose. */
function expand(step: Step, kept: Map<string, string>): Step {
  let repeated = 0;
  const repeat = (_: string, times: string, part: string) => {
    repeated += Number(times) * part.length;
    if (repeated > LONGEST_REPEAT) throw new Error(`A step may repeat text to ${LONGEST_REPEAT} characters at most.`);
    return part.repeat(Number(times));
  };
  const fillIn = (text: string) =>
    text
      .replace(/\{\{repeat (\d+) ([^{}]+)\}\}/g, repeat)
      .replace(/\{\{(\w+)\}\}/g, (whole, name) => kept.get(name) ?? whole);
  return JSON.parse(JSON.stringify(step), (_, value) => (typeof value === "string" ? fillIn(value) : value));
}
