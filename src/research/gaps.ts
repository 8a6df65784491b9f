import { uniqueBy } from "../lists.ts";
import type { MissedPage } from "../report/types.ts";
import type { Finding } from "./state.ts";

/** Every question of every round, once. */
export function questionsAsked(findings: Finding[]): { text: string; answered: boolean }[] {
  return [...new Set(findings.map(({ question }) => question))].map((text) => ({
    text,
    answered: findings.some(
      ({ question, outcome }) => question === text && (outcome === "answered" || outcome === "ranked"),
    ),
  }));
}

/** The questions left unanswered, without those that a later round put in other words. */
export function openQuestions(findings: Finding[]): string[] {
  const reworded = new Set(findings.map(({ question, raisedBy }) => (raisedBy === question ? undefined : raisedBy)));
  return questionsAsked(findings).flatMap(({ text, answered }) => (answered || reworded.has(text) ? [] : text));
}

/** The ids of the web pages that any researcher read. */
export function pagesRead(findings: Finding[]): Set<string> {
  return new Set(findings.flatMap(({ read }) => read));
}

/** Each page that some researcher could not open. */
export function pagesMissed(findings: Finding[]): MissedPage[] {
  const missed = findings.flatMap((finding) => finding.missed);
  return uniqueBy(missed, ({ url }) => url);
}
