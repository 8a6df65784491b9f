import type { TestCase } from "../../workspace/types.ts";
import { pageOf } from "../checks/steps.ts";
import type { Brief, Finding } from "../documents.ts";
import { type Objection, objectIf } from "./objections.ts";
import type { TestResults } from "./tests.ts";

// The test author says which tests it retired and which cover a finding. These gates check what it says.

export interface Retirement {
  test: string;
  /** The id of a criterion, or the text of a non-goal. */
  because: string;
}

export interface Regression {
  finding: string;
  test: string;
}

/** A retirement must name one existing test, and a part of the approved brief. */
export function retirementGate(retirements: Retirement[], start: TestResults, brief: Brief): Objection[] {
  const grounds = [...brief.criteria.map(({ id }) => id), ...brief.nonGoals];
  return retirements.flatMap(({ test, because }) => [
    ...objectIf(
      !findTest(start.tests, test),
      `"${test}" is not the id of exactly one existing test, so it cannot be retired.`,
    ),
    ...objectIf(
      !grounds.includes(because),
      `"${because}" is not a criterion's id or a non-goal of the approved brief.`,
    ),
  ]);
}

export function retiredIds(retirements: Retirement[], start: TestResults): string[] {
  return retirements.flatMap(({ test }) => findTest(start.tests, test)?.id ?? []);
}

/**
 * Each finding needs a test among `failedFirst`. While a file does not load, any name may be inside it.
 * Findings on one page may be one fault that two testers met, so only they can share a test.
 */
export function regressionGate(findings: Finding[], regressions: Regression[], failedFirst: TestCase[]): Objection[] {
  const mayBeHidden = failedFirst.some(({ unloaded }) => unloaded);
  const pageCoveredBy = new Map<string, string>();
  return findings.flatMap((finding) => {
    const page = pageOf(finding) ?? finding.id;
    const test = regressions
      .filter((listed) => listed.finding === finding.id)
      .flatMap(({ test: name }) => findTest(failedFirst, name)?.id ?? (mayBeHidden ? name : []))
      .find((id) => (pageCoveredBy.get(id) ?? page) === page);
    if (test) {
      pageCoveredBy.set(test, page);
      return [];
    }
    const rule =
      `Finding ${finding.id} ("${finding.title}") has no regression test of its own that fails without the fix. ` +
      "List one by its whole name.";
    return [{ rule, tests: failedFirst }];
  });
}

/** The one test that has this id, or whose id ends with this whole name. */
function findTest(tests: TestCase[], name: string): TestCase | undefined {
  const named = tests.filter(({ id }) => id.endsWith(` > ${name}`));
  return tests.find(({ id }) => id === name) ?? (named.length === 1 ? named[0] : undefined);
}
