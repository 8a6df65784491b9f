// The check of a claim: code looks first, and a model judges with code's notes before it.
import { setImmediate as letOthersRun } from "node:timers/promises";
import type { Runner } from "../../agents/types.ts";
import type { Run } from "../../engine/types.ts";
import { excerptFor, passagesFor, widened } from "./excerpt.ts";
import { hasFigures, type Inspection, inspect } from "./inspect.ts";
import { type Judging, judge } from "./judge.ts";
import type { Case } from "./prompt.ts";
import { repeatedLines } from "./repeats.ts";
import type { Claim, ClaimNote, Outcome } from "./types.ts";

export interface CheckOptions extends Omit<Judging, "runner"> {
  /** Null leaves the checks to code. */
  runner: Runner | null;
}

/** One outcome for each claim, in order. A cap on the budget leaves claims `unchecked`, and is named on them. */
export async function checkClaims(run: Run, key: string, claims: Claim[], options: CheckOptions): Promise<Outcome[]> {
  const { runner, against } = options;
  const cases: Case[] = [];
  for (const claim of claims) {
    const inspection = inspect(claim);
    const excerpt = !runner ? [] : (against === "passages" ? passagesFor : excerptFor)(claim, inspection);
    cases.push({ claim, inspection, excerpt });
    // A long report must not keep the worker from renewing its lease.
    await letOthersRun();
  }
  const judged = runner ? await judgeAndLookAgain(run, key, cases, { ...options, runner }) : [];
  return cases.map(({ claim, inspection }, index) => {
    const model = judged[index];
    const fault = reasonsOf(inspection, "fault");
    // A pass with lines has been through code again, against the sources that the model pointed to.
    if (fault && !model?.lines.length) {
      return {
        verdict: "unsupported",
        lines: [],
        reason: fault,
        fix: model?.fix,
        search: model?.search,
        partProof: model?.partProof,
        stopped: model?.stopped,
      };
    }
    if (!model) return byCode(claim, inspection, options);
    const mayBeLink = against === "passages" && model.verdict === "unchecked" && claimsNothingKnown(claim);
    return mayBeLink ? { ...model, verdict: undefined } : model;
  });
}

/** An excerpt is chosen by the claim's words. Where the source has other words for it, the model can name them, once. */
async function judgeAndLookAgain(run: Run, key: string, cases: Case[], judging: Judging): Promise<Outcome[]> {
  const first = await judge(run, key, cases, judging);
  const wider = cases.flatMap((one, index) => {
    const search = judging.against === "documents" && first[index]?.search;
    const excerpt = search ? widened(one.excerpt, one.claim, search) : [];
    return excerpt.length > one.excerpt.length ? { ...one, excerpt, index } : [];
  });
  const second = await judge(run, `${key}-again`, wider, judging);
  const revised = new Map(wider.map(({ index }, position) => [index, second[position]]));
  return first.map((outcome, index) => revised.get(index) ?? outcome);
}

/** A claim about documents is only flagged, never removed, so a `conflict` is enough to fail it. */
function byCode(claim: Claim, inspection: Inspection, { against }: CheckOptions): Outcome {
  const conflict = reasonsOf(inspection, "conflict");
  if (conflict && against === "documents") return { verdict: "unsupported", lines: [], reason: conflict };
  const lines = claim.basis === "reasoned" ? [] : repeatedLines(claim, inspection.ranked);
  if (lines.length > 0) return { verdict: "supported", lines };
  if (against === "passages" && claimsNothingKnown(claim)) return { lines: [] };
  const reason = conflict || reasonsOf(inspection, "doubt") || "Only a model can judge whether the source says this.";
  return { verdict: "unchecked", lines: [], reason };
}

/** Without a model, nothing tells such a sentence from one that only links others. */
function claimsNothingKnown({ cited, basis, code, text }: Claim): boolean {
  return !cited && !basis && !code && !hasFigures(text);
}

function reasonsOf({ findings }: Inspection, weight: ClaimNote["weight"]): string {
  return findings.flatMap((finding) => (finding.weight === weight ? finding.reason : [])).join(" ");
}
