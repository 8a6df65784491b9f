import { z } from "zod";
import { modelRunner } from "../agents/runner.ts";
import type { Run } from "../engine/types.ts";
import { paragraphs } from "../text.ts";
import { unlessCapped } from "./caps.ts";
import type { Context } from "./context.ts";
import { EFFORT, KEPT_AFTER } from "./effort.ts";
import { languageTag } from "./language.ts";
import { reviewPlan } from "./plan-review.ts";
import { commission, reportLanguage } from "./prompting.ts";
import { acceptQuestions, literalQuestion, proposedQuestion } from "./questions.ts";
import { listOf, phrase } from "./schemas.ts";
import type { Plan } from "./state.ts";

const reply = z.object({
  kind: z.enum(["fact", "survey"]),
  language: phrase(20),
  questions: listOf(proposedQuestion, EFFORT.deep.questions),
});

const SYSTEM = `You plan research. Researchers will search for each of your questions at once, and the report can say only what they find. Do not answer from memory.

kind: "fact" if the topic asks for one short answer, such as a name, a date, a figure or which of two; otherwise "survey".
language: the BCP 47 tag of the report's language.
questions:
- For a survey, the questions that an expert would insist on: first the topic itself, as it was asked and in its own terms, then the other sides it needs, such as how it works, the evidence and figures, the alternatives, the limits and criticism, what changed lately. Cover everything the topic asks for, with no overlap.
- For a fact, one question for each thing the topic names or describes that can be looked up now. Leave out a step that needs another's answer, and never guess that answer: a later round will ask it.
- Each question has at most twelve words, names its subject, and is in the report's language.
queries: for each question, one search of three to seven keywords as a good source would word them, with no operators. Add a year only where recency matters. If that search is not in English, add a second one in English.

Reply with compact JSON only.`;

/** The scout has the topic's pages already, so restating it would cost the planner's time and one more search. */
const TOPIC_AS_IT_STANDS = `For a survey, give the first question as {"question":"","queries":[]}, which researches the topic as it stands.`;
/** A bare subject or a long topic needs the planner's own question, and one outside ASCII its search in English. */
const SHORT_QUESTION = /^[!-~]+( [!-~]+){0,11}\?$/;

/** Writes the questions. Whatever the model says, there is at least one, so searching is never its choice. */
export async function planner(run: Run, _state: unknown, context: Context): Promise<{ plan: Plan }> {
  const { input } = context;
  // Indexing the files and searching for the topic need no plan. A failure surfaces where the result is awaited.
  context.library?.().catch(() => {});
  if (!input.reviewPlan) context.scout.start();

  const drafted = await run.step("draft", (step) =>
    unlessCapped(
      () => draftPlan(step.keeping(KEPT_AFTER.research), context),
      () => literalPlan(context),
    ),
  );
  const plan = input.reviewPlan ? { ...drafted, questions: await reviewed(run, drafted, context) } : drafted;
  const questions = plan.questions.map(({ text }) => text);
  run.show({ research_plan: questions });
  run.emit("plan", ["Plan:", ...questions.map((text, index) => `  ${index + 1}. ${text}`)].join("\n"), { questions });
  return { plan };
}

async function reviewed(run: Run, { questions }: Plan, { models, settings }: Context): Promise<Plan["questions"]> {
  const reader = { runner: models && modelRunner(models, settings), settings };
  const texts = await reviewPlan(
    run,
    questions.map(({ text }) => text),
    reader,
  );
  return texts.map((text) => questions.find((question) => question.text === text) ?? literalQuestion(text));
}

async function draftPlan(run: Run, context: Context): Promise<Plan> {
  const { models, input, effort } = context;
  if (!models || input.questions) return literalPlan(context);
  const isQuestionAlready = SHORT_QUESTION.test(input.topic) && !input.followUp;
  const answer = await models.object(run, "ask", {
    name: "plan",
    schema: reply,
    system: SYSTEM,
    prompt: paragraphs(
      commission(context, { reachesWeb: context.web !== null }),
      `Write at most ${effort.questions} questions. The report will be in ${reportLanguage(context)}.`,
      isQuestionAlready && TOPIC_AS_IT_STANDS,
    ),
    maxOutputTokens: 300 + 150 * effort.questions,
  });
  const proposed = answer.ok ? answer.value.questions : [];
  if (isQuestionAlready && proposed[0]?.question === "") proposed[0] = { question: input.topic, queries: [] };
  const questions = acceptQuestions(proposed, effort.questions);
  if (!answer.ok || questions.length === 0) {
    run.warn(
      `The planner gave no usable question, so the topic itself was searched. ${answer.ok ? "" : answer.detail}`.trim(),
    );
    return literalPlan(context);
  }
  return {
    kind: answer.value.kind,
    language: languageTag([input.language, answer.value.language], input.topic),
    questions,
  };
}

function literalPlan({ input }: Context): Plan {
  return {
    kind: "survey",
    language: languageTag([input.language], input.topic),
    questions: (input.questions ?? [input.topic]).map(literalQuestion),
  };
}
