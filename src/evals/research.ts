// The shipped research nodes, put together in each of the ways that are compared.
import { runGraph } from "../engine/graph.ts";
import type { Run } from "../engine/types.ts";
import type { Context } from "../research/context.ts";
import { NothingFound } from "../research/errors.ts";
import type { Arrangement } from "../research/input.ts";
import { planner } from "../research/planner.ts";
import { literalQuestion } from "../research/questions.ts";
import { researcher } from "../research/researcher.ts";
import { gather } from "../research/retrieval/gather.ts";
import { router } from "../research/router.ts";
import type { Evidence, Finding, Plan, State, Task } from "../research/state.ts";
import { assignments, synthesizer } from "../research/synthesizer.ts";
import { researchGraph } from "../research/workflow.ts";
import { writer } from "../research/writer.ts";

export function contextFor(context: Context, topic: string, arrangement?: Arrangement): Context {
  return { ...context, nested: true, input: { ...context.input, topic, arrangement } };
}

/** Finding nothing is an outcome to score, not a failure of the evaluation. */
export function unlessNothing(error: unknown): undefined {
  if (error instanceof NothingFound) return undefined;
  throw error;
}

export function wholeWorkflow(run: Run, context: Context): Promise<State | undefined> {
  return runGraph(researchGraph, {}, run, context).catch(unlessNothing);
}

/** The workflow up to its synthesizer. */
export async function researchRounds(run: Run, context: Context): Promise<Finding[]> {
  const { plan } = await planner(run, {}, context);
  const findings: Finding[] = [];
  for (;;) {
    const next = await router(run, { plan, findings }, context).catch(unlessNothing);
    if (!next?.tasks.length) return findings;
    const round = await Promise.all(next.tasks.map((task) => researcher(run.child(task.id), task, context)));
    findings.push(...round.flatMap((update) => update.findings));
  }
}

/** One search for the topic, and one prompt that reads as much as a whole round of researchers would. */
export async function oneSearch(run: Run, plan: Plan, context: Context): Promise<State> {
  const { effort, input } = context;
  const question = { ...literalQuestion(input.topic), queries: [input.topic] };
  const task: Task = { id: "search", round: 1, lane: "local", kind: "survey", known: [], question };
  const wide = {
    ...effort,
    readingTokens: effort.readingTokens * effort.questions,
    kept: effort.kept * effort.questions,
  };
  const findings = [findingOf(input.topic, await gather(run, task, { ...context, effort: wide }))];
  const { outline } = await synthesizer(run, { plan, findings }, context);
  const written = assignments({ plan, findings, outline }).map((assignment) => writer(run, { assignment }, context));
  const parts = (await Promise.all(written)).map(({ draft }) => draft);
  return { plan, findings, outline, parts, tasks: [], files: undefined, labels: undefined };
}

/** Evidence that no researcher chose, in the form in which the synthesizer takes it. */
export function findingOf(question: string, { passages, sources }: Evidence): Finding {
  const retrieval = { read: [], missed: [], failures: [], searched: question, round: 1, lane: "local" as const };
  return { ...retrieval, question, passages, sources, outcome: "ranked", summary: "", next: [] };
}
