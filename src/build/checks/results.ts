import { uniqueBy } from "../../lists.ts";
import { type Check, type CheckSummary, type Finding, Severity, verdictOf } from "../documents.ts";

export interface CheckResult {
  check: Check;
  findings: Finding[];
}

/** A team's document, less its prose. */
export type CheckResults = Omit<CheckSummary, "summary">;

/** For sorting. */
export function worstFirst(one: { severity: Severity }, other: { severity: Severity }): number {
  return Severity.options.indexOf(one.severity) - Severity.options.indexOf(other.severity);
}

/** Blocking findings come first. Two checks that met one problem report it once. */
export function gather(commit: string, results: CheckResult[]): CheckResults {
  const checks = results.map(({ check }) => check);
  const all = results.flatMap(({ findings }) => findings);
  all.sort((one, other) => Number(other.blocking) - Number(one.blocking) || worstFirst(one, other));
  const findings = uniqueBy(all, ({ id }) => id);
  return { commit, verdict: verdictOf({ checks, findings }), checks, findings };
}

/** When an inconclusive turn is tried again on the same commit, the checks that passed need not run twice. */
export function passedBefore(
  previous: CheckResults | undefined,
  commit: string,
  name: string,
): CheckResult | undefined {
  if (previous?.commit !== commit || previous.verdict !== "inconclusive") return undefined;
  const check = previous.checks.find((each) => each.name === name && each.status === "pass");
  return check && { check, findings: findingsOf(previous, name) };
}

/** A check that did not run. What it found before is carried along, to be replayed once it can. */
export function notRun(check: Check, previous?: CheckResults): CheckResult {
  const open = findingsOf(previous, check.name).filter(isOpen);
  return { check, findings: open.map((finding) => ({ ...finding, blocking: false, unverified: true })) };
}

export function findingsOf(results: CheckResults | undefined, checkName: string): Finding[] {
  return results?.findings.filter(({ check }) => check === checkName) ?? [];
}

/** It blocked once, and no replay has shown it fixed. */
export const isOpen = ({ replay, blocking, unverified }: Finding): boolean =>
  Boolean(replay && (blocking || unverified));
