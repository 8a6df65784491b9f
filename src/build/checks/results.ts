import { uniqueBy } from "../../lists.ts";
import { type Check, type CheckSummary, type Finding, Severity, verdictOf } from "../documents.ts";

export interface CheckResult {
  check: Check;
  findings: Finding[];
  summary?: string;
}

/** A team's document, less its prose. */
export type CheckResults = Omit<CheckSummary, "summary">;

/** For sorting. */
export function worstFirst(one: { severity: Severity }, other: { severity: Severity }): number {
  return Severity.options.indexOf(one.severity) - Severity.options.indexOf(other.severity);
}

export function blockingFirst(one: Finding, other: Finding): number {
  return Number(other.blocking) - Number(one.blocking) || worstFirst(one, other);
}

/** Blocking findings come first. Two checks that met one problem report it once. */
export function combineResults(commit: string, results: CheckResult[]): CheckResults {
  const checks = results.map(({ check }) => check);
  const all = results.flatMap(({ findings }) => findings);
  all.sort(blockingFirst);
  const findings = uniqueBy(all, ({ id }) => id);
  return { commit, verdict: verdictOf({ checks, findings }), checks, findings };
}

/** Sorts the findings, the worst first. In each group the worst stands for the others. */
export function markDuplicates(findings: Finding[], groups: string[][]): Finding[] {
  const leaders = new Map<string, string>();
  for (const ids of groups) {
    const free = ids.filter((id) => !leaders.has(id));
    const members = free.flatMap((id) => findings.filter((finding) => finding.id === id)).sort(blockingFirst);
    for (const { id } of members) leaders.set(id, members[0]?.id ?? id);
  }
  return findings.toSorted(blockingFirst).map((finding) => {
    const leader = leaders.get(finding.id);
    return { ...finding, duplicateOf: leader === finding.id ? undefined : leader };
  });
}

/** One finding for each cause, which names the other checks that met it. */
export function distinct(findings: Finding[]): Finding[] {
  const isShown = ({ duplicateOf }: Finding) => !findings.some(({ id }) => id === duplicateOf);
  return uniqueBy(findings.filter(isShown), ({ id }) => id).map((finding) => {
    const same = findings.filter(({ id, duplicateOf }) => id === finding.id || duplicateOf === finding.id);
    const finders = new Set(same.flatMap(({ check, alsoFoundBy = [] }) => [check, ...alsoFoundBy]));
    finders.delete(finding.check);
    return finders.size > 0 ? { ...finding, alsoFoundBy: [...finders] } : finding;
  });
}

/** One list from several teams' findings, given the groups that share a cause. */
export const byCause = (findings: Finding[], groups: string[][] = []): Finding[] =>
  distinct(markDuplicates(distinct(findings), groups));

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
export function notRun(check: Check, previous?: CheckResults): CheckResult {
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
