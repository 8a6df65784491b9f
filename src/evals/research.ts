// The shipped research nodes, put together in each of the ways that are compared.
import { runGraph } from "../engine/graph.ts";
import type { Run } from "../engine/types.ts";
import type { ResearchContext } from "../research/context.ts";
import { NothingFound } from "../research/errors.ts";
import type { Arrangement } from "../research/input.ts";
import { planner } from "../research/planner.ts";
import { researcher } from "../research/researcher.ts";
import { router } from "../research/router.ts";
import { lookAt } from "../research/sides.ts";
import type { Evidence, ResearchFinding, ResearchPlan, ResearchState } from "../research/state.ts";
import { assignments, synthesizer } from "../research/synthesizer.ts";
import { firstSearch } from "../research/tools/first-search.ts";
import { researchGraph } from "../research/workflow.ts";
import { writer } from "../research/writer.ts";

export function contextFor(context: ResearchContext, topic: string, arrangement?: Arrangement): ResearchContext {
  return { ...context, nested: true, input: { ...context.input, topic, arrangement } };
}

/** Finding nothing is an outcome to score, not a failure of the evaluation. */
export function unlessNothing(error: unknown): undefined {
  if (error instanceof NothingFound) return undefined;
  throw error;
}

export function wholeWorkflow(run: Run, context: ResearchContext): Promise<ResearchState | undefined> {
  return runGraph(researchGraph, {}, run, context).catch(unlessNothing);
}

/** The workflow up to its synthesizer. */
export async function researchRounds(run: Run, context: ResearchContext): Promise<ResearchFinding[]> {
  const { plan } = await planner(run, {}, context);
  const findings: ResearchFinding[] = [];
  for (;;) {
    const next = await router(run, { plan, findings }, context).catch(unlessNothing);
    if (!next?.tasks.length) return findings;
    const round = await Promise.all(next.tasks.map((task) => researcher(run.child(task.id), task, context)));
    findings.push(...round.flatMap((update) => update.findings));
  }
}

/** One search for the topic, and one prompt that reads as much as a whole round of researchers would. */
export async function oneSearch(run: Run, plan: ResearchPlan, context: ResearchContext): Promise<ResearchState> {
  const { effort, input } = context;
  const looking = await lookAt("files", context);
  const room = effort.firstCharacters * effort.questions;
  looking.shown.show(await firstSearch(run, looking, [{ words: input.topic }], room, { agent: "one-search" }));
  const findings = [findingOf(input.topic, looking.shown.evidence())];
  const { outline } = await synthesizer(run, { plan, findings }, context);
  const written = assignments({ plan, findings, outline }, context).map((assignment) =>
    writer(run, { assignment }, context),
  );
  const parts = (await Promise.all(written)).map(({ draft }) => draft);
  return { plan, findings, outline, parts, tasks: [], files: undefined, labels: undefined };
}

/** Evidence that no researcher chose, in the form in which the synthesizer takes it. */
export function findingOf(question: string, { passages, sources }: Evidence): ResearchFinding {
  const retrieval = { read: [], missed: [], failures: [], round: 1, side: "files" as const };
  return { ...retrieval, question, passages, sources, outcome: "ranked", summary: "", missing: [] };
}
