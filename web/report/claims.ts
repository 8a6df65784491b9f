import { sentencesOf } from "../../src/report/citations.ts";
import type { Disagreement, Report, Sentence } from "../../src/report/types.ts";

type Side = Disagreement["sides"][number];

/** Anything in a report that cites passages: a sentence, or one side of a disagreement. */
export interface Claim extends Sentence {
  /** Counts from 1, and names it in the page's address. */
  number: number;
}

export function numberClaims(report: Report): Map<Sentence | Side, Claim> {
  const sides = report.disagreements.flatMap((disagreement) => disagreement.sides);
  const cited = [...sentencesOf(report.sections), ...sides].filter(({ passageIds }) => passageIds.length > 0);
  return new Map(
    cited.map((item, index) => {
      const sentence = "position" in item ? asSentence(item) : item;
      return [item, { ...sentence, number: index + 1 }];
    }),
  );
}

/** The sides come from the outline, which the verifier never sees. */
function asSentence({ position, passageIds }: Side): Sentence {
  return { text: position, passageIds, evidence: [], verdict: "unchecked" };
}
