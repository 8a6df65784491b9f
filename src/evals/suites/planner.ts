import { sum } from "../../lists.ts";
import { planner } from "../../research/planner.ts";
import { termsOf } from "../../sources/terms.ts";
import type { EvalCase } from "../data.ts";
import { coverage } from "../judge/coverage.ts";
import { contextFor } from "../research.ts";
import { trial } from "../trial.ts";
import { type Mark, SHIPPED, type Suite } from "../types.ts";

type Output = EvalCase<"topics"> & { questions: string[] };
type Name = "aspects covered" | "overlap between questions";

const RULE =
  "The expected items are aspects of the subject, and the given items are research questions. A question covers an aspect if a good answer to it would have to deal with that aspect.";

export const plannerSuite: Suite<Output, Name> = {
  cases: "topics",
  scores: {
    "aspects covered": { needs: ["model", "judge"] },
    "overlap between questions": { needs: ["model"], better: "lower" },
  },

  run: (run, { cases, context }) =>
    Promise.all(
      (context.runner ? cases.topics : []).map((item) =>
        trial(run, { arm: SHIPPED, id: item.id }, async (run) => {
          const { plan } = await planner(run, {}, contextFor(context, item.topic));
          return { ...item, questions: plan.questions.map(({ text }) => text) };
        }),
      ),
    ),

  async score(run, trials, { judge }) {
    const marks = trials.map(async ({ arm, id, output: { topic, aspects, questions } }): Promise<Mark<Name>[]> => {
      const note = [topic, ...questions].join("\n");
      const overlaps: Mark<Name> = {
        arm,
        id,
        score: "overlap between questions",
        value: overlap(topic, questions),
        note,
      };
      if (!judge) return [overlaps];
      const covered = await coverage(run, judge, { rule: RULE, subject: topic, expected: aspects, given: questions });
      const missed = aspects.filter((_, index) => !covered?.[index]);
      const value = covered ? 1 - missed.length / aspects.length : null;
      return [{ arm, id, score: "aspects covered", value, note: `${note}\nMissed: ${missed.join("; ")}` }, overlaps];
    });
    return (await Promise.all(marks)).flat();
  },
};

/** The mean share of terms that a question has in common with its nearest neighbour, the topic's own words aside. */
function overlap(topic: string, questions: string[]): number {
  const common = new Set(termsOf(topic));
  const terms = questions.map((question) => new Set(termsOf(question).filter((term) => !common.has(term))));
  const likeness = (a: Set<string>, b: Set<string>): number => {
    const all = new Set([...a, ...b]).size;
    return all === 0 ? 1 : (a.size + b.size - all) / all;
  };
  const nearest = terms.map((own) => Math.max(0, ...terms.map((other) => (other === own ? 0 : likeness(own, other)))));
  return sum(nearest) / nearest.length;
}
