// An evaluation is two runs. The first does the work, and the second scores it, or scores any other stored run.

import { parseAttachment } from "../engine/attachments.ts";
import type { Run } from "../engine/types.ts";
import type { ModelChoice } from "../models/choice.ts";
import { commandHint } from "../package.ts";
import { withContext } from "../research/context.ts";
import type { Settings } from "../settings.ts";
import { ONE_AGENT } from "./arms.ts";
import { type Cases, casesFor } from "./data.ts";
import { openJudge } from "./judge/ask.ts";
import { costsOf, type Measured, seriesOf } from "./result.ts";
import { SUITES } from "./suites/index.ts";
import type { Batch, EvalInput } from "./types.ts";

/** The attachment that holds a run's cases, or the batches to score. */
export const MATERIAL = "material.json";

export interface ScoreInput {
  /** The judge. */
  model: ModelChoice | null;
  runs: string[];
}

export async function evaluate(run: Run, input: EvalInput, settings: Settings): Promise<Batch[]> {
  const all = parseAttachment<Cases>(await run.attachment(MATERIAL));
  const { model, data, depth, words, corpus } = input;
  // With no provider, no node can reach the web.
  const research = { topic: "", model, depth, words, docs: corpus ? [corpus] : [], providers: [] };
  return withContext(run, research, settings, async (context) => {
    // Indexing is no part of any case's time. The one agent has no use for an index.
    if (input.arms?.join() !== ONE_AGENT) await context.library?.();
    const batches: Batch[] = [];
    for (const suite of input.suites) {
      const cases = casesFor(SUITES[suite], all, input.count);
      const work = (step: Run) => SUITES[suite].run(step, { input, cases, context, settings });
      batches.push({ suite, data, model: model?.model ?? null, trials: await run.step(suite, work, { kind: "node" }) });
    }
    return batches;
  });
}

export async function score(run: Run, { model, runs }: ScoreInput, settings: Settings): Promise<Measured> {
  const batches = parseAttachment<Batch[]>(await run.attachment(MATERIAL));
  const judge = model && openJudge(model, settings);
  const scores = batches.map(async (batch, index) => {
    const suite = SUITES[batch.suite];
    const marks = await suite.score(run.child(`${batch.suite}-${index + 1}`), batch.trials, { judge, settings });
    return seriesOf(batch, suite.scores, marks, judge !== null);
  });
  const measured = {
    runs,
    models: batches.flatMap((batch) => batch.model ?? []),
    judges: model ? [model.model] : [],
    scores: (await Promise.all(scores)).flat(),
    costs: batches.filter(({ suite }) => suite !== "judge").flatMap(costsOf),
  };
  run.progress("scored", `Scored. See it again with: ${commandHint(`eval show ${run.id}`)}`);
  return { ...measured, judging: run.budget().usage };
}
