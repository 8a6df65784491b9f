import { uniqueBy } from "../../lists.ts";
import { type CheckSummary, type Finding, type TeamCheck, verdictOf } from "../documents.ts";
import { blockingFirst } from "./ranking.ts";

export interface CheckResult {
  check: TeamCheck;
  findings: Finding[];
  summary?: string;
}

/** A team's document, less its prose. */
export type CheckResults = Omit<CheckSummary, "summary">;

/** Blocking findings come first. Two checks that met one problem report it once. */
export function combineResults(commit: string, results: CheckResult[]): CheckResults {
  const checks = results.map(({ check }) => check);
  const all = results.flatMap(({ findings }) => findings);
  all.sort(blockingFirst);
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

/** A check that could not run. What it found before is carried along. */
export function notRun(check: TeamCheck, previous?: CheckResults): CheckResult {
  return { check, findings: carriedOver(findingsOf(previous, check.name)) };
}

/** Findings that could not be replayed on this commit. Those that blocked stay open, to be replayed in the next turn. */
export function carriedOver(findings: Finding[] = []): Finding[] {
  return findings.map((finding) => ({ ...finding, blocking: false, unverified: isOpen(finding) || undefined }));
}

export function findingsOf(results: CheckResults | undefined, checkName: string): Finding[] {
  return results?.findings.filter(({ check }) => check === checkName) ?? [];
}

/** It blocked once, and no replay has shown it fixed. */
export const isOpen = ({ replay, blocking, unverified }: Finding): boolean =>
  Boolean(replay && (blocking || unverified));
