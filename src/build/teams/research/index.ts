import { NothingFound } from "../../../research/errors.ts";
import { reviewQuestions } from "../../../research/plan-review.ts";
import { research } from "../../../research/run.ts";
import { paragraphs } from "../../../text.ts";
import { bodyOf, latest } from "../../document-versions.ts";
import type { Prose } from "../../documents.ts";
import { PROSE, section } from "../../render.ts";
import { type TeamCode, type TeamContext, TeamStop } from "../types.ts";

const MOST_TURNS = 2;

export default {
  // Facts do not change with the brief that asked for them.
  document: { schema: PROSE.schema, render: PROSE.render, neverStale: true },
  needsNoRepository: true,
  run,
  obstacle({ documents, turns }, input) {
    if (!bodyOf(documents, "brief")?.openQuestions.length) return "the brief has no open question of fact";
    if (!input.search?.length) return "this build has no search provider";
    if (input.yes) return "only the user can approve questions for the web, and this build runs unattended";
    const earlier = turns.filter(({ team }) => team === "research");
    const asked = earlier.some(({ brief }) => brief === latest(documents, "brief")?.version);
    return asked || earlier.length >= MOST_TURNS ? "its questions have already been put" : undefined;
  },
} satisfies TeamCode<Prose>;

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
