import { z } from "zod";
import { asData } from "../agents/guard.ts";
import { promptNamed } from "../agents/prompts.ts";
import type { Run } from "../engine/types.ts";
import { UsageError } from "../errors.ts";
import { allSettled } from "../lists.ts";
import { parsePreview } from "../models/parse.ts";
import { isDomain } from "../sources/web/filters.ts";
import { numbered, oneLine, paragraphs } from "../text.ts";
import { unlessCapped } from "./caps.ts";
import type { ResearchContext } from "./context.ts";
import { EFFORT, KEPT_AFTER } from "./effort.ts";
import { describeSource } from "./evidence.ts";
import { earlierFor, earlierSources } from "./follow-up.ts";
import { languageTag } from "./language.ts";
import { reviewPlan } from "./plan-review.ts";
import { commission, reportLanguage } from "./prompting.ts";
import { acceptQuestions, literalQuestion, ProposedQuestion } from "./questions.ts";
import { listOf, phrase } from "./schemas.ts";
import { sidesOf } from "./sides.ts";
import type { ResearchPlan, ResearchQuestion, Side } from "./state.ts";
import { listing } from "./tools/files.ts";

const FIRST_RESULTS = 8;
const SHORT_TOPIC = 100;
/** Each search of the web costs a request, and the pages that it opens. */
const MOST_WEB_SEARCHES = 3;

const PlannerReply = z.object({
  kind: z.enum(["fact", "survey", "revision"]),
  language: phrase(20),
  questions: listOf(ProposedQuestion, EFFORT.deep.questions),
  drop: listOf(z.number(), 50).optional(),
});
const PlanSoFar = PlannerReply.pick({ questions: true });

/** Gets the web's questions as far as they have been written. */
export type QuestionListener = (soFar: ResearchQuestion[]) => void;

/** Writes the questions, with a planner for each side. Searching is never a model's choice: no plan means the topic. */
export async function planner(
  run: Run,
  _state: unknown,
  context: ResearchContext,
  onDrafted?: QuestionListener,
): Promise<{ plan: ResearchPlan }> {
  const { input } = context;
  const sides = sidesOf(context);
  await refuseIdleExclusions(context);
  // A person's edits may be read by a model, so they review one plan: the web's, which no file has shaped.
  const planned = input.reviewPlan ? sides.slice(0, 1) : sides;
  const drafts = await allSettled(
    planned.map((side) =>
      run.step(`draft-${side}`, (step) =>
        unlessCapped(
          () =>
            draftPlan(
              step.keeping(KEPT_AFTER.research),
              side,
              context,
              side === "web" && !input.reviewPlan ? onDrafted : undefined,
            ),
          () => literalPlan(side, context),
        ),
      ),
    ),
  );
  const drafted = drafts.flatMap(({ questions }) => questions);
  const plan = {
    ...(drafts.at(-1) ?? literalPlan("files", context)),
    questions: input.reviewPlan ? await reviewed(run, drafted, context) : drafted,
    stopped: drafts.find(({ stopped }) => stopped)?.stopped,
  };
  const questions = [...new Set(plan.questions.map(({ text }) => text))];
  run.show({ research_plan: questions });
  run.emit(
    "plan",
    questions.length > 0 ? `Plan:\n${numbered(questions).replace(/^/gm, "  ")}` : "Revising the report",
    { questions },
  );
  return { plan };
}

/** An exclusion that excludes nothing is a slip, and going on would use what the user meant to keep out. */
async function refuseIdleExclusions({ input, library, web, earlier }: ResearchContext): Promise<void> {
  if (!input.exclude?.length || earlier) return;
  const unused = (await library?.())?.unusedExclusions ?? input.exclude;
  const idle = unused.find((entry) => !isDomain(entry) || (!web && !entry.includes(".")));
  if (idle) throw new UsageError(`Cannot exclude "${idle}": it is no domain, and no file or folder of this run.`);
}

async function reviewed(run: Run, drafted: ResearchQuestion[], context: ResearchContext): Promise<ResearchQuestion[]> {
  if (drafted.length === 0) return [];
  const texts = await reviewPlan(
    run,
    drafted.map(({ text }) => text),
    context,
  );
  return sidesOf(context).flatMap((side) =>
    texts.map(
      (text) =>
        drafted.find((question) => question.text === text && question.side === side) ?? literalQuestion(text, side),
    ),
  );
}

async function draftPlan(
  run: Run,
  side: Side,
  context: ResearchContext,
  onDrafted?: QuestionListener,
): Promise<ResearchPlan> {
  const { runner, prompts, input, effort } = context;
  if (!runner || input.questions) return literalPlan(side, context);
  const earlier = earlierFor(side, context);
  const limits = { ...effort, searches: Math.min(effort.searches, side === "web" ? MOST_WEB_SEARCHES : Infinity) };
  const outcome = await runner.run(run, {
    key: "ask",
    prompt: promptNamed(prompts, "planner"),
    task: paragraphs(
      commission(context, side),
      earlier && asData("the earlier report's sources", earlierSources(earlier)),
      await run.step("survey", () => whatIsThere(side, context)),
      sidesOf(context).length > 1 &&
        `You plan for the ${side} only. Another planner has the ${side === "web" ? "user's files" : "web"}.`,
      `Write at most ${limits.questions} questions, with at most ${limits.searches} searches each. The report will be in ${reportLanguage(context)}.`,
    ),
    result: PlannerReply,
    maxOutputTokens: 400 + 300 * effort.questions,
    onText:
      onDrafted &&
      ((soFar) => onDrafted(acceptQuestions(parsePreview(soFar, PlanSoFar)?.questions ?? [], side, limits))),
  });
  const questions = acceptQuestions(outcome.ok ? outcome.value.questions : [], side, limits);
  const isRevision = outcome.ok && outcome.value.kind === "revision" && context.earlier !== undefined;
  if (!outcome.ok || (questions.length === 0 && !isRevision)) {
    run.warn(
      `The planner gave no usable question, so the topic itself was searched. ${outcome.ok ? "" : outcome.reason}`.trim(),
    );
    return literalPlan(side, context);
  }
  const { kind, language, drop = [] } = outcome.value;
  return {
    kind: kind === "revision" && !isRevision ? "survey" : kind,
    language: languageTag([input.language, language], input.topic),
    questions: questions.map((question, index) => (index === 0 ? withTopic(question, input.topic) : question)),
    dropped: earlier?.sources.filter(({ number }) => number && drop.includes(number)).map(({ id }) => id),
  };
}

/** A weak planner strays from the topic. The web's side has searched for it already. */
function withTopic(question: ResearchQuestion, topic: string): ResearchQuestion {
  const isNew =
    question.side === "files" && topic.length <= SHORT_TOPIC && question.searches.every(({ words }) => words !== topic);
  return isNew ? { ...question, searches: [...question.searches, { words: topic }] } : question;
}

/** The folder's map, or the web's first results. */
async function whatIsThere(side: Side, { library, scout, input }: ResearchContext): Promise<string> {
  if (side === "web") {
    const hits = input.reviewPlan ? [] : (await scout.start()).slice(0, FIRST_RESULTS);
    const lines = hits.map(
      ({ url, title, snippet }) => `${new URL(url).hostname}: ${oneLine(`${title}. ${snippet}`).slice(0, 200)}`,
    );
    return lines.length > 0 ? asData("first results on the web", lines.join("\n")) : "";
  }
  const opened = await library?.();
  if (!opened) return "";
  const map = listing("", opened.files);
  const best = opened.search(input.topic, FIRST_RESULTS).filter(({ source }) => !map.includes(source.path ?? ""));
  const matching = best.map(({ source }) => describeSource(source)).join("\n");
  return asData("the user's files", paragraphs(map, matching && `Some that match the topic:\n${matching}`));
}

function literalPlan(side: Side, { input }: ResearchContext): ResearchPlan {
  return {
    kind: "survey",
    language: languageTag([input.language], input.topic),
    questions: (input.questions ?? [input.topic]).map((text) => literalQuestion(text, side)),
  };
}
