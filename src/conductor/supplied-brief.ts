import { marked, type Token } from "marked";
import { Brief } from "./documents.ts";

const MENTIONS_INTERFACE = /\b(page|screen|button|form|dialog|menu|browser|layout|ui)s?\b/i;

/** A brief in the form that Conductor stores, as a face sends it back after editing. */
export function briefFromJson(text: string): Brief | undefined {
  try {
    return Brief.parse(JSON.parse(text));
  } catch {
    return undefined;
  }
}

/**
 * The user's own brief, with every word kept and no model involved. The list under a heading about acceptance or
 * criteria becomes the criteria. Without one, the text as a whole is the criterion.
 */
export function briefFromText(text: string, idea: string): Brief {
  const stored = briefFromJson(text);
  if (stored) return stored;

  const tokens = marked.lexer(text);
  const heading = tokens[0]?.type === "heading" && tokens[0].depth === 1 ? tokens.shift() : undefined;
  const criteria: string[] = [];
  const rest: Token[] = [];
  let underCriteria = false;
  for (const token of tokens) {
    if (token.type === "heading") underCriteria = /acceptance|criteria/i.test(token.text);
    if (underCriteria && token.type === "list")
      criteria.push(...token.items.map((item: { text: string }) => item.text));
    else if (!(underCriteria && token.type === "heading")) rest.push(token);
  }
  if (criteria.length === 0) criteria.push("The product does all that this brief describes.");
  return {
    title: heading?.type === "heading" ? heading.text : idea.trim().split(/\s+/).slice(0, 8).join(" "),
    problem: rest
      .map(({ raw }) => raw)
      .join("")
      .trim(),
    scenarios: [],
    nonGoals: [],
    criteria: criteria.map((criterion, index) => ({ id: `AC${index + 1}`, text: criterion })),
    assumptions: [],
    hasInterface: MENTIONS_INTERFACE.test(text),
    size: criteria.length <= 3 && text.length < 1000 ? "small" : "medium",
    openQuestions: [],
  };
}
