// Findings as a reader gets them: the worst first, and one for each cause. The web page loads this too.
import { uniqueBy } from "../../lists.ts";
import type { Finding, Severity } from "../documents.ts";

const RANKS: Record<Severity, number> = { critical: 0, high: 1, medium: 2, low: 3 };

/** For sorting. */
export function worstFirst(one: { severity: Severity }, other: { severity: Severity }): number {
  return RANKS[one.severity] - RANKS[other.severity];
}

export function blockingFirst(one: Finding, other: Finding): number {
  return Number(other.blocking) - Number(one.blocking) || worstFirst(one, other);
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
