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
