// What the functional tester did about the acceptance criteria, by code's own log. Its word counts for nothing.
import type { CheckContext } from "../../checks/check.ts";
import type { Suspicion } from "../../checks/confirm.ts";
import { play } from "../../checks/play.ts";
import { isExpectation } from "../../checks/steps.ts";
import type { TesterLog } from "../../checks/tester-log.ts";

/** For each criterion, whether its latest expectation was met. */
function criteriaMet({ steps }: TesterLog): Map<string | undefined, boolean> {
  const met = new Map<string | undefined, boolean>();
  for (const { step, outcome } of steps) {
    if (isExpectation(step) && outcome !== "stuck") met.set(step.criterion, outcome === "done");
  }
  return met;
}

/** The tester cannot finish with a criterion untried, or with one broken and unreported. */
export function criteriaGate(ids: string[], { earlier }: CheckContext, log: TesterLog, suspicions: Suspicion[]) {
  const met = criteriaMet(log);
  if (met.size === 0) return "You have checked nothing yet. Use the app, with expect_ steps.";
  const skipped = ids.filter((id) => !met.has(id));
  if (skipped.length > 0) {
    return `No expectation has run for ${skipped.join(", ")}. Try each, with an expect_ step that names it in \`criterion\`.`;
  }
  // A fault that is still open fails the check anyway, and must not be reported twice.
  if (earlier.some(({ outcome }) => outcome === "reproduced")) return undefined;
  const isReported = (id: string) => suspicions.some(({ criterion, replay }) => criterion === id && replay);
  const unreported = ids.filter((id) => met.get(id) === false && !isReported(id));
  if (unreported.length === 0) return undefined;
  return `Your last expectation for ${unreported.join(", ")} was broken. Report it with steps and \`criterion\`, or run a corrected one if the mistake was yours.`;
}

/** A criterion that was last seen broken is not met just because the steps reported for it show no fault. */
export async function whyCriteriaUnsettled(
  ids: string[],
  check: CheckContext,
  log: TesterLog,
  suspicions: Suspicion[],
) {
  const met = criteriaMet(log);
  const broken = ids.filter((id) => met.get(id) === false);
  if (broken.length === 0 || check.earlier.some(({ outcome }) => outcome === "reproduced")) return undefined;
  for (const { criterion, replay, sameAs } of suspicions) {
    // One reproduced fault fails the check, so the rest need no doubt of their own.
    if (criterion && replay && (await check.rehearse(replay, sameAs)).outcome === "reproduced") return undefined;
  }
  return `The last expectation for ${broken.join(", ")} was broken, and no finding's steps reproduce that.`;
}

/** Like a new test, a walk of the criteria must fail without the change. One that does not shows nothing about it. */
export async function whyWalkIsIdle(ids: string[], { run, app }: CheckContext, log: TesterLog) {
  const { base } = app.subject;
  const met = criteriaMet(log);
  if (!base || ids.length === 0 || !ids.every((id) => met.get(id))) return undefined;
  const walk = log.steps
    .filter(({ step, outcome }) => outcome === "done" && (!isExpectation(step) || ids.includes(step.criterion ?? "")))
    .map(({ step }) => step);
  const steps = walk.slice(0, walk.findLastIndex(isExpectation) + 1);

  const passesOnBase = () =>
    app.withSession(
      async (session) => {
        for (const step of steps) if ((await play(session, step)).outcome !== "done") return false;
        return true;
      },
      { commit: base },
    );
  if (!(await run.step("walk-on-base", passesOnBase, { kind: "tool", input: steps }))) return undefined;
  return "Every expectation for the criteria is met without the change too, so none of them shows that it works.";
}

export function describeWalk(ids: string[], log: TesterLog): string {
  const met = criteriaMet(log);
  return ids.length > 0 ? `Walked ${ids.filter((id) => met.has(id)).length} of ${ids.length} acceptance criteria.` : "";
}
