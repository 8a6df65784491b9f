import { useMemo } from "react";
import { sentencesOf } from "../../src/report/citations.ts";
import { labelsOf } from "../../src/report/labels.ts";
import { citationFinder } from "../../src/report/references.ts";
import type { Disagreement, ReportText, Sentence } from "../../src/report/types.ts";
import { useParam } from "../ui/hooks.ts";

export type DisagreementSide = Disagreement["sides"][number];

/** Anything in a report that cites passages or has a reason to show: a sentence, or one side of a disagreement. */
export interface NumberedClaim extends Sentence {
  /** Counts from 1, and names it in the page's address. */
  number: number;
}

export type ReportReading = ReturnType<typeof useReading>;

/** A report's numbered claims, and the one whose evidence is open. */
export function useReading(report: ReportText, disagreements?: Disagreement[]) {
  const claims = useMemo(() => numberClaims(report, disagreements), [report, disagreements]);
  const citationsOf = useMemo(() => citationFinder(report), [report]);
  const [chosen, choose] = useParam("claim");
  return {
    report,
    labels: labelsOf(report),
    claims,
    citationsOf,
    open: [...claims.values()][Number(chosen) - 1],
    /** Without a number, closes the evidence. */
    show: (number?: number) => choose(number ? `${number}` : ""),
  };
}

function numberClaims(
  { sections }: ReportText,
  disagreements: Disagreement[] = [],
): Map<Sentence | DisagreementSide, NumberedClaim> {
  const sides = disagreements.flatMap((disagreement) => disagreement.sides);
  const cited = [...sentencesOf(sections), ...sides].filter(
    (item) => item.passageIds.length > 0 || asSentence(item).reason,
  );
  return new Map(cited.map((item, index) => [item, { ...asSentence(item), number: index + 1 }]));
}

/** The sides come from the outline, which the verifier never sees. */
export function asSentence(item: Sentence | DisagreementSide): Sentence {
  if (!("position" in item)) return item;
  return { text: item.position, passageIds: item.passageIds, evidence: [], verdict: "unchecked" };
}
