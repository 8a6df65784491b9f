import { corpusId } from "../corpus.ts";
import type { EvalCase } from "../data.ts";
import { trial } from "../trial.ts";
import { type Sample, SHIPPED, type Suite, type Trial } from "../types.ts";

type Output = Pick<EvalCase<"questions">, "question" | "gold_ids"> & { found: string[] };

export const retrievalSuite: Suite<Output, "recall@5"> = {
  cases: "questions",
  field: "gold_ids",
  needsCorpus: true,
  scores: { "recall@5": {} },

  async run(run, { cases, context }) {
    const library = await context.library?.();
    const trials: Trial<Output>[] = [];
    for (const { id, question, gold_ids } of cases.questions) {
      const search = () => (library?.search(question, 5, { widen: true }) ?? []).map(({ source }) => corpusId(source));
      trials.push(await trial(run, { arm: SHIPPED, id }, () => ({ question, gold_ids, found: search() })));
    }
    return trials;
  },

  score: (_run, trials) => trials.map(({ arm, id, output }) => ({ arm, id, score: "recall@5", ...goldRecall(output) })),
};

export function goldRecall({ question, gold_ids, found }: Output): Pick<Sample, "value" | "note"> {
  const missed = gold_ids.filter((id) => !found.includes(id));
  return {
    value: 1 - missed.length / gold_ids.length,
    note: missed.length > 0 ? `${question}\nMissed: ${missed.join(", ")}` : undefined,
  };
}
