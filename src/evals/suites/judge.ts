// How far the judge can be trusted: its citation audit, on claims that carry labels.
import { NO_USAGE } from "../../engine/usage.ts";
import { inBatches, sum } from "../../lists.ts";
import type { EvalCase } from "../data.ts";
import { auditStatements } from "../judge/audit.ts";
import { balancingWeights } from "../statistics.ts";
import { type Mark, SHIPPED, type Suite, type Trial } from "../types.ts";

type Labelled = Trial<EvalCase<"claims">>;
type Name = "agreement with labels" | "balanced agreement";

/** About the size of a report with its sources. */
const BATCH = { claims: 15, characters: 24_000 };

export const judgeSuite: Suite<EvalCase<"claims">, Name> = {
  cases: "claims",
  scores: { "agreement with labels": { needs: ["judge"] }, "balanced agreement": { needs: ["judge"] } },

  run: async (_run, { cases }) =>
    cases.claims.map((output) => ({ arm: SHIPPED, id: output.id, output, usage: NO_USAGE, seconds: 0 })),

  async score(run, trials, { judge }) {
    if (!judge) return [];
    const audits = inBatches(trials, fitsOneCall).map((batch) =>
      auditStatements(
        run,
        judge,
        batch.map(({ output }) => ({ text: output.claim, cites: [output.source] })),
      ),
    );
    const audited = (await Promise.all(audits)).flat();
    const weights = balancingWeights(
      trials.flatMap(({ output }, index) => (audited[index]?.verdict ? output.label : [])),
    );
    return trials.flatMap(({ arm, id, output: { claim, label } }, index): Mark<Name>[] => {
      const { verdict, why = "" } = audited[index] ?? {};
      const value = verdict ? Number((verdict === "backed") === (label === "supported")) : null;
      return [
        {
          arm,
          id,
          value,
          score: "agreement with labels",
          note: `${claim}\nLabelled ${label}, found ${verdict}. ${why}`,
        },
        { arm, id, value, score: "balanced agreement", weight: weights.get(label) },
      ];
    });
  },
};

function fitsOneCall(trials: Labelled[]): boolean {
  return trials.length <= BATCH.claims && sum(trials.map(({ output }) => output.source.length)) <= BATCH.characters;
}
