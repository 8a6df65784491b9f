// Builds are scored by tests that no agent saw, and QA and Security by the planted faults that they report.
import type { Run } from "../../engine/types.ts";
import { isChosen, ONE_AGENT } from "../arms.ts";
import { type Built, runHiddenTests } from "../build/hidden-tests.ts";
import { oneAgent } from "../build/one-agent.ts";
import type { EvalCase } from "../data.ts";
import type { Judge } from "../judge/ask.ts";
import { coverage } from "../judge/coverage.ts";
import { trial } from "../trial.ts";
import type { Mark, Suite, Trial } from "../types.ts";

/** What a team reported about an app, and the faults that it should have found. */
export interface Inspected {
  faults: EvalCase<"faults">[];
  findings: string[];
}

type Name = "hidden tests passed" | "planted faults found";

const RULE =
  "The expected items are faults that were planted in an app, and the given items are a tester's findings. A finding covers a fault only if it reports that same defect, so that fixing the finding would remove the fault.";

export const buildSuite: Suite<Built | Inspected, Name> = {
  cases: "tasks",
  scores: { "hidden tests passed": { needs: ["model"] }, "planted faults found": { needs: ["model", "judge"] } },

  /** The shipped arm is an ordinary build, with a run of its own that may ask its user. It is scored once stored. */
  run(run, setup) {
    const { runner } = setup.context;
    if (!runner || !isChosen(ONE_AGENT, setup.input.arms)) return Promise.resolve([]);
    return Promise.all(
      setup.cases.tasks.map((task) =>
        trial(run, { arm: ONE_AGENT, id: task.id }, (run) => oneAgent(run, task, runner, setup)),
      ),
    );
  },

  async score(run, trials, { judge, settings }) {
    const marks: Mark<Name>[] = [];
    // One at a time, since tests that share a machine may time out.
    for (const { output, ...about } of trials) {
      const { arm, id } = about;
      if ("faults" in output) {
        if (judge) marks.push(...(await faultsFound(run, judge, { ...about, output })));
      } else {
        const tested = await run.step(`${id}/${arm}`, (step) => runHiddenTests(step, output, settings));
        marks.push({ arm, id, score: "hidden tests passed", ...tested });
      }
    }
    return marks;
  },
};

async function faultsFound(run: Run, judge: Judge, { arm, output }: Trial<Inspected>): Promise<Mark<Name>[]> {
  const expected = output.faults.map(({ answer }) => answer);
  const found = await coverage(run, judge, {
    rule: RULE,
    subject: "A test of an app",
    expected,
    given: output.findings,
  });
  return output.faults.map(({ id, answer }, index) => {
    return { arm, id, score: "planted faults found", value: found ? Number(found[index]) : null, note: answer };
  });
}
