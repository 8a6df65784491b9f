import type { TestCase, TestRun } from "../../workspace/types.ts";
import { type Objection, objectIf, objectTo } from "./objections.ts";

export type TestResults = Pick<TestRun, "outcome" | "problem" | "tests">;

/** Runs that Conductor made itself. Nothing that an agent says about tests enters a gate. */
export interface SuiteRuns {
  /** The suite before this job touched anything. */
  start: TestResults;
  /** The new suite on the old code. */
  red: TestResults;
  /** Ids of tests that the test author retired for the brief. */
  retired: string[];
  /** The job must keep all behaviour, so no test fails first. */
  refactoring: boolean;
}

/** The test author's gate: something new fails, and nothing was dropped or skipped to get there. */
export function failFirstGate(runs: SuiteRuns): Objection[] {
  const { start, red } = runs;
  if (red.outcome === "broken") return [unusable(red)];
  return [
    ...objectIf(newFailures(start, red).length === 0, "No new test fails without the change, so none proves anything."),
    ...nothingLostGate(runs),
  ];
}

export function nothingLostGate({ start, red, retired }: SuiteRuns): Objection[] {
  // A file that does not load yet hides its tests. The next gate looks for them again.
  const hiding = newFailures(start, red).filter((test) => test.unloaded);
  const lost = missing(start, red, retired).filter((test) => !isHiddenBy(hiding, test));
  return [
    ...objectTo(lost, "These tests were removed or renamed, and not retired."),
    ...objectTo(newSkips(start, red, retired), "These tests are newly skipped."),
  ];
}

/** The engineer's gate: what failed first passes now, and the rest of the suite is no worse. */
export function passGate(runs: SuiteRuns, green: TestResults): Objection[] {
  const { start, red, retired, refactoring } = runs;
  if (green.outcome === "broken") return [unusable(green)];
  if (green.tests.length === 0) return [{ rule: "No tests ran, and no build ends without tests." }];
  const failing = newFailures(start, green);
  if (failing.length > 0) return objectTo(failing, "These tests fail.");

  const lost = new Map([...missing(start, green, retired), ...missing(red, green, [])].map((test) => [test.id, test]));
  const provesNothing = !refactoring && provenTests(runs, green).length === 0;
  return [
    ...objectTo([...lost.values()], "These tests no longer run."),
    ...objectTo(newSkips(start, green, retired), "These tests are newly skipped."),
    ...objectTo(silentFiles(runs, green), "These files load now, but none of their tests ran."),
    ...objectIf(provesNothing, "No new test failed without the change and passes with it."),
  ];
}

/** Tests that pass now and did not on the old code: they failed, or their file did not import or compile. */
export function provenTests({ start, red }: SuiteRuns, green: TestResults): TestCase[] {
  const [atStart, atRed] = [byId(start), byId(red)];
  const hiding = red.tests.filter((test) => test.unloaded);
  return green.tests.filter((test) => {
    const first = atRed.get(test.id);
    if (test.status !== "passed") return false;
    return first ? first.status === "failed" && !first.unloaded : isHiddenBy(hiding, test) && !atStart.has(test.id);
  });
}

/**
 * Old tests that the author changed so that they pass with the change and without it, though as they were they
 * fail with it. `oldTests` is the run of the old test files on the new code.
 */
export function loosenedTests({ start, red, retired }: SuiteRuns, oldTests: TestResults): TestCase[] {
  const atRed = byId(red);
  return newFailures(start, oldTests).filter(({ id }) => atRed.get(id)?.status === "passed" && !retired.includes(id));
}

/** Whether a test may be inside one of the files or packages that did not load. */
function isHiddenBy(unloaded: TestCase[], test: TestCase): boolean {
  return unloaded.some(({ file }) => !file || !test.file || test.file.startsWith(file));
}

/** Such as "23 passed, 21 failed". */
export function tally({ outcome, problem, tests }: TestResults): string {
  if (outcome === "broken") return `did not run properly (${problem})`;
  const counts = ["passed", "failed", "skipped"].flatMap((status) => {
    const count = tests.filter((test) => test.status === status).length;
    return count > 0 ? `${count} ${status}` : [];
  });
  return counts.join(", ") || "none yet";
}

export function failures({ tests }: TestResults): TestCase[] {
  return tests.filter(({ status }) => status === "failed");
}

/** Failures that were there at the start are reported, and blamed on no one. */
export function newFailures(start: TestResults, now: TestResults): TestCase[] {
  const before = byId(start);
  return failures(now).filter(({ id }) => before.get(id)?.status !== "failed");
}

export function newSkips(start: TestResults, now: TestResults, retired: string[]): TestCase[] {
  const before = byId(start);
  return now.tests.filter(
    ({ id, status }) => status === "skipped" && before.get(id)?.status !== "skipped" && !retired.includes(id),
  );
}

export function missing(before: TestResults, now: TestResults, retired: string[]): TestCase[] {
  const present = byId(now);
  return before.tests.filter(({ id, unloaded }) => !unloaded && !present.has(id) && !retired.includes(id));
}

/** Code that exits while it is imported makes a test file "pass" with nothing run. */
function silentFiles({ start, red }: SuiteRuns, green: TestResults): TestCase[] {
  const hadTests = ({ id, file }: TestCase) => green.tests.some((test) => test.file === file && test.id !== id);
  const isSuite = ({ file }: TestCase) => file !== undefined && /[._](test|spec)\.\w+$|(^|\/)test_\w+\.py$/.test(file);
  return newFailures(start, red).filter((entry) => entry.unloaded && isSuite(entry) && !hadTests(entry));
}

const byId = ({ tests }: TestResults) => new Map(tests.map((test) => [test.id, test]));
export const unusable = ({ problem }: TestResults): Objection => ({
  rule: `The test run cannot be trusted: ${problem}`,
});
