import { z } from "zod";
import { uniqueBy } from "../lists.ts";
import { plainText, shorten } from "../report/plain.ts";
import { hasWords, oneLine } from "../text.ts";
import { listOf, phrase } from "./schemas.ts";
import type { Question } from "./state.ts";

/** Below every provider's limit. A longer text is a brief, not a query. */
export const MAX_QUERY_LENGTH = 300;
const MAX_QUERIES = 2;

/** A question as a model proposes it. */
export const proposedQuestion = z.object({ question: phrase(), queries: listOf(phrase(150), MAX_QUERIES) });

/** A person's words, searched as they stand. */
export function literalQuestion(text: string): Question {
  const line = shorten(oneLine(text), MAX_QUERY_LENGTH);
  return { text: line, queries: [line.replace(/…$/, "")] };
}

export function acceptQuestions(proposed: z.infer<typeof proposedQuestion>[], limit: number): Question[] {
  const clean = (text: string): string => shorten(plainText(text), MAX_QUERY_LENGTH);
  const questions = proposed.map(({ question, queries }) => {
    const usable = [...new Set(queries.map(clean).filter(hasWords))].slice(0, MAX_QUERIES);
    return { text: clean(question), queries: usable.length > 0 ? usable : [clean(question)] };
  });
  return uniqueBy(questions, ({ text }) => text.toLowerCase())
    .filter(({ text }) => hasWords(text))
    .slice(0, limit);
}

/** Equal for two questions that would search for the same words. */
export function searchOf({ queries }: Question): string {
  const words = queries.join(" ").toLowerCase().split(/\s+/);
  return [...new Set(words)].sort().join(" ");
}
