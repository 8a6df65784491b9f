import { marked, type Token, type Tokens } from "marked";
import { wordList } from "../text.ts";
import { Brief } from "./documents.ts";

const TITLE_WORDS = 8;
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
 * The user's own brief, with every word kept and no model involved. The lists under a heading about acceptance or
 * criteria become the criteria. Without one, the text as a whole is the criterion.
 */
export function briefFromText(text: string, idea: string): Brief {
  const stored = briefFromJson(text);
  if (stored) return stored;

  const tokens = marked.lexer(text);
  const [first] = tokens;
  const title = first?.type === "heading" && first.depth === 1 ? first.text : undefined;
  const { criteria, rest } = takeCriteria(tokens.slice(title === undefined ? 0 : 1));
  if (criteria.length === 0) criteria.push("The product does all that this brief describes.");
  const hasInterface = MENTIONS_INTERFACE.test(text);
  return {
    title: title || wordList(idea).slice(0, TITLE_WORDS).join(" "),
    problem: rest.trim(),
    scenarios: [],
    nonGoals: [],
    criteria: criteria.map((criterion, index) => ({ id: `AC${index + 1}`, text: criterion })),
    assumptions: [],
    hasInterface,
    // Whether an interface needs a design is for the conductor to judge.
    size: criteria.length <= 3 && text.length < 1000 && !hasInterface ? "small" : "medium",
    openQuestions: [],
  };
}

/** Criteria can be grouped under subheadings, and each then starts with its group's name. */
function takeCriteria(tokens: Token[]): { criteria: string[]; rest: string } {
  const criteria: string[] = [];
  let rest = "";
  let open: { depth: number; group: string } | undefined;
  for (const token of tokens) {
    if (token.type === "heading") {
      if (open && token.depth > open.depth) open.group = `${token.text}: `;
      else open = /acceptance|criteria/i.test(token.text) ? { depth: token.depth, group: "" } : undefined;
      if (!open) rest += token.raw;
    } else if (open && token.type === "list") {
      for (const item of (token as Tokens.List).items) criteria.push(open.group + item.text);
    } else {
      rest += token.raw;
    }
  }
  return { criteria, rest };
}
