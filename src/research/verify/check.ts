// The check of a claim: code first, then a model for whatever code cannot settle.
import { setImmediate as letOthersRun } from "node:timers/promises";
import type { Run } from "../../engine/types.ts";
import type { Models } from "../../models/types.ts";
import { excerptFor } from "./excerpt.ts";
import { type Finding, hasFigures, type Inspection, inspect } from "./inspect.ts";
import { judge } from "./judge.ts";
import type { Case } from "./prompt.ts";
import type { Claim, Outcome } from "./types.ts";
import { refersBack } from "./wording.ts";

export interface CheckOptions {
  models: Models | null;
  /** Asks the model to rewrite each claim that fails. */
  repair?: boolean;
  /** With no model, calls a claim unsupported on a `likely` fault. Only for a caller that removes nothing. */
  flagLikely?: boolean;
  /** The characters of source text that the model reads for one claim. */
  room: number;
}

/** One outcome for each claim, in order. A cap on the budget leaves claims `unchecked`, and is named on them. */
export async function checkClaims(run: Run, key: string, claims: Claim[], options: CheckOptions): Promise<Outcome[]> {
  const { models, repair = false, room } = options;
  const outcomes = new Map<Claim, Outcome>();
  const cases: Case[] = [];
  for (const claim of claims) {
    const inspection = inspect(claim);
    const outcome = byCode(claim, inspection, options);
    outcomes.set(claim, outcome);
    if (models && needsModel(outcome, repair)) {
      cases.push({ claim, inspection, excerpt: excerptFor(claim, inspection, claim.cited ? room : room / 2) });
    }
    // A long report must not keep the worker from renewing its lease.
    await letOthersRun();
  }
  const judged = models ? await judge(run, key, cases, { models, repair }) : [];
  for (const [index, { claim }] of cases.entries()) {
    outcomes.set(claim, combined(outcomes.get(claim) as Outcome, judged[index] as Outcome));
  }
  return [...outcomes.values()];
}

function byCode(claim: Claim, { findings, repeated }: Inspection, { models, flagLikely }: CheckOptions): Outcome {
  const reasons = (weight: Finding["weight"]): string =>
    findings.flatMap((finding) => (finding.weight === weight ? finding.reason : [])).join(" ");
  const fault = reasons("fault") || (flagLikely && !models ? reasons("likely") : "");
  if (fault) return { verdict: "unsupported", lines: [], reason: fault };
  // The same words can mean something else after another sentence, under another header or in a longer sentence.
  const standsAlone = !refersBack(claim.text) && !claim.header;
  const lines = standsAlone ? [...repeated.whole, ...(models ? [] : repeated.part)] : [];
  const firstOfEach = lines.filter((line, index) => lines.findIndex((l) => l.exhibit === line.exhibit) === index);
  if (lines.length > 0) return { verdict: "supported", lines: firstOfEach };
  if (!claim.cited && !hasFigures(claim.text)) return { lines: [] };
  const reason = reasons("likely") || reasons("doubt") || "Only a model can judge whether the source says this.";
  return { verdict: "unchecked", lines: [], reason };
}

function needsModel({ verdict }: Outcome, repair: boolean): boolean {
  return verdict === "unsupported" ? repair : verdict !== "supported";
}

/** No model can overrule a fault that code found. A sentence that may claim nothing is not marked `unchecked`. */
function combined(code: Outcome, model: Outcome): Outcome {
  const stands = code.verdict === "unsupported" || (!code.verdict && model.verdict === "unchecked");
  return stands ? { ...code, fix: model.fix, stopped: model.stopped } : model;
}
