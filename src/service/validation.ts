// Checks what a caller sent, and words what is wrong with it.
import type { z } from "zod";
import { UsageError } from "../errors.ts";

export const MAX_TEXT_LENGTH = 100_000;
const ISSUES_SHOWN = 10;

export function checkedText(text: string, what: string): string {
  if (text.trim() === "") throw new UsageError(`The ${what} is empty.`);
  if (text.length > MAX_TEXT_LENGTH) throw new UsageError(`The ${what} is longer than ${MAX_TEXT_LENGTH} characters.`);
  return text.trim();
}

export function describeIssues({ issues }: { issues: z.core.$ZodIssue[] }): string {
  const rest = issues.length > ISSUES_SHOWN ? [`and ${issues.length - ISSUES_SHOWN} more`] : [];
  return [...issues.slice(0, ISSUES_SHOWN).map(describeIssue), ...rest].join("; ");
}

function describeIssue(issue: z.core.$ZodIssue): string {
  // Guesses which of a union's forms was meant: the one with the fewest unknown keys, then the fewest errors.
  const closest =
    issue.code === "invalid_union" &&
    issue.errors.toSorted((a, b) => unknownKeys(a) - unknownKeys(b) || a.length - b.length)[0];
  if (closest) return describeIssues({ issues: closest });
  return issue.path.length > 0 ? `${issue.path.join(".")}: ${issue.message}` : issue.message;
}

function unknownKeys(issues: z.core.$ZodIssue[]): number {
  return issues.flatMap((issue) => (issue.code === "unrecognized_keys" ? issue.keys : [])).length;
}

export function parseRequest<T>(schema: z.ZodType<T>, value: unknown): T {
  const result = schema.safeParse(value);
  if (!result.success) throw new UsageError(describeIssues(result.error));
  return result.data;
}
