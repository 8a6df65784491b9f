import type { TestCase } from "../../workspace/types.ts";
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
      !findOne(start, test),
      `"${test}" is not the id of exactly one existing test, so it cannot be retired.`,
    ),
    ...objectIf(
      !grounds.includes(because),
      `"${because}" is not a criterion's id or a non-goal of the approved brief.`,
    ),
  ]);
}

export function retiredIds(retirements: Retirement[], start: TestResults): string[] {
  return retirements.flatMap(({ test }) => findOne(start, test)?.id ?? []);
}

/** Each finding needs a test among `failedFirst`. While a file does not load, any name may be inside it. */
export function regressionGate(findings: Finding[], regressions: Regression[], failedFirst: TestCase[]): Objection[] {
  const exists = (name: string) => failedFirst.some(({ id, unloaded }) => unloaded || id.includes(name));
  return findings.flatMap(({ id, title }) => {
    const covered = regressions.some(({ finding, test }) => finding === id && exists(test));
    return objectIf(!covered, `Finding ${id} ("${title}") has no listed regression test that fails without the fix.`);
  });
}

function findOne({ tests }: TestResults, name: string): TestCase | undefined {
  const matches = tests.filter(({ id }) => id.endsWith(name));
  return matches.length === 1 ? matches[0] : matches.find(({ id }) => id === name);
}
