import { z } from "zod";
import { uniqueBy } from "../lists.ts";
import { shorten } from "../report/plain.ts";
import { hasWords, oneLine } from "../text.ts";
import { EFFORT } from "./effort.ts";
import { listOf, phrase } from "./schemas.ts";
import type { ResearchQuestion, Side } from "./state.ts";

export const MAX_QUERY_LENGTH = 300;
const MAX_QUESTION_LENGTH = 500;

export const ProposedQuestion = z.object({
  question: phrase(MAX_QUESTION_LENGTH),
  searches: listOf(z.object({ words: phrase(MAX_QUERY_LENGTH), within: phrase(150).optional() }), EFFORT.deep.searches),
});

/** A person's words, searched as they stand. A search provider takes only their start. */
export function literalQuestion(text: string, side: Side): ResearchQuestion {
  const words = side === "web" ? shorten(oneLine(text), MAX_QUERY_LENGTH).replace(/…$/, "") : text;
  return { text: shorten(oneLine(text), MAX_QUESTION_LENGTH), side, searches: [{ words }] };
}

export function acceptQuestions(
  proposed: z.infer<typeof ProposedQuestion>[],
  side: Side,
  limits: { questions: number; searches: number },
): ResearchQuestion[] {
  const questions = proposed.map(({ question, searches }) => {
    const literal = literalQuestion(question, side);
    // Searches of one place share an entry, which makes a plan quicker to write.
    const separate = searches.flatMap(({ words, within }) =>
      words.split(";").map((one) => ({ words: one.trim(), within })),
    );
    const usable = uniqueBy(separate, ({ words, within }) => `${words} ${within}`)
      .filter(({ words }) => hasWords(words))
      .map(({ words, within }) => ({ words: oneLine(words).slice(0, MAX_QUERY_LENGTH), ...(within && { within }) }));
    return usable.length > 0 ? { ...literal, searches: usable.slice(0, limits.searches) } : literal;
  });
  return uniqueBy(questions, ({ text }) => text.toLowerCase())
    .filter(({ text }) => hasWords(text))
    .slice(0, limits.questions);
}
