import { NothingFound } from "../../../research/errors.ts";
import { reviewQuestions } from "../../../research/plan-review.ts";
import { research } from "../../../research/run.ts";
import { paragraphs } from "../../../text.ts";
import type { Prose } from "../../documents.ts";
import { section } from "../../render.ts";
import { type TeamCode, type TeamContext, TeamStop } from "../types.ts";

export default { run } satisfies TeamCode<Prose | undefined>;

/** A child run that is given the approved questions and nothing else, so no repository text can reach the web. */
async function run(context: TeamContext): Promise<Prose | undefined> {
  const { input, settings } = context;
  const questions = await approvedQuestions(context);
  if (questions.length === 0) return undefined;
  try {
    const request = { topic: questions.join(" "), questions, depth: "quick" as const, docs: [] };
    const child = context.run.child("research");
    const { markdown } = await research(
      child,
      { ...request, model: input.model, providers: input.search ?? [] },
      settings,
    );
    return { text: markdown };
  } catch (error) {
    if (!(error instanceof NothingFound)) throw error;
    context.run.warn(`Research found nothing, so the questions stay open. ${error.message}`);
    return undefined;
  }
}

async function approvedQuestions(context: TeamContext): Promise<string[]> {
  const { run, documents, input } = context;
  const proposed = documents.brief?.openQuestions ?? [];
  // When the team runs alone on a question that the user typed, there is nothing to approve.
  if (proposed.length === 0 && input.idea) return [input.idea];
  if (proposed.length === 0) throw new TeamStop("There is no question to research.");
  return reviewQuestions(run, "questions", proposed, context, (questions) => ({
    kind: "research",
    text: paragraphs(
      section("Questions for the web", questions),
      "Only these words go to the search providers. Approve them, skip them, or write your own, one a line.",
    ),
    options: [
      { value: "approve", label: "Search for these" },
      { value: "skip", label: "Go on without research" },
    ],
    recommended: "approve",
    data: { questions },
  }));
}
