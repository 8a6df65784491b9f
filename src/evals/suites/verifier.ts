import type { Verdict } from "../../report/types.ts";
import { checkClaims } from "../../research/verify/check.ts";
import { exhibitOf } from "../../research/verify/exhibits.ts";
import type { EvalCase } from "../data.ts";
import { balancingWeights } from "../statistics.ts";
import { splitCost, trial } from "../trial.ts";
import { type Mark, SHIPPED, type Suite } from "../types.ts";

type Output = Omit<EvalCase<"claims">, "source"> & { verdict: Verdict; reason?: string };

const SCORES = {
  "balanced accuracy": {},
  "claims decided": {},
  "right when it decides": {},
  'precision of "supported"': {},
  'precision of "unsupported"': {},
};
type Name = keyof typeof SCORES;

export const verifierSuite: Suite<Output, Name> = {
  cases: "claims",
  scores: SCORES,

  /** The claims are checked together, as `conductor verify` checks those of one report. */
  async run(run, { cases, context: { runner, prompts } }) {
    const together = await trial(run, { arm: SHIPPED, id: "claims" }, async (run) => {
      const claims = cases.claims.map(({ id, claim, source }) => ({
        text: claim,
        cited: true,
        exhibits: [exhibitOf(id, [], source)],
      }));
      const outcomes = await checkClaims(run, "check", claims, { runner, prompts, against: "documents" });
      return cases.claims.map(({ id, claim, label }, index): Output => {
        return { id, claim, label, verdict: outcomes[index]?.verdict ?? "unchecked", reason: outcomes[index]?.reason };
      });
    });
    return splitCost(together);
  },

  score(_run, trials) {
    const weights = balancingWeights(trials.map(({ output }) => output.label));
    return trials.flatMap(({ arm, id, output: { claim, label, verdict, reason = "" } }): Mark<Name>[] => {
      const note = verdict === label ? undefined : `${claim}\nLabelled ${label}, found ${verdict}. ${reason}`;
      const mark = (score: Name, isRight: boolean) => ({ arm, id, score, value: Number(isRight), note });
      // An unchecked claim is never shown as supported, so it counts as a "no".
      const agrees = (verdict === "supported") === (label === "supported");
      const always = [
        { ...mark("balanced accuracy", agrees), weight: weights.get(label) },
        { ...mark("claims decided", verdict !== "unchecked"), note: undefined },
      ];
      if (verdict === "unchecked") return always;
      return [
        ...always,
        mark("right when it decides", agrees),
        { ...mark(`precision of "${verdict}"`, agrees), note: undefined },
      ];
    });
  },
};
