import type { Run } from "../../engine/types.ts";
import { paragraphs } from "../../text.ts";
import type { Finding, Severity } from "../documents.ts";
import { lastPath, replayAt, type Sighting, shortId } from "./replay.ts";
import type { Rig } from "./rig.ts";
import { matchesAny, shapeOf } from "./routes.ts";
import { isExpectation, type Replay } from "./steps.ts";
import { describeStep, verbatim } from "./wording.ts";

/** What a specialist or a scanner says is wrong. It is a finding's raw material, and blocks nothing by itself. */
export interface Claim {
  title: string;
  severity: Severity;
  /** What is wrong and why it matters. */
  detail: string;
  /** Absent for a matter of judgement, which stays in the summary. */
  replay?: Replay;
  /** The acceptance criterion that it breaks. That makes it at least `high`, and never an old problem. */
  criterion?: string;
  /** The id of an earlier finding of which this is a new account. */
  sameAs?: string;
}

export interface Confirmed {
  finding: Finding;
  outcome: Sighting["outcome"] | "not replayed" | "already there";
}

export const isSerious = (severity: Severity) => severity === "critical" || severity === "high";

/** Made from where and how the problem shows, never from a model's wording, so that it lasts across rounds. */
export function fingerprint({ replay, title }: Pick<Claim, "replay" | "title">): string {
  let identity: unknown = replay ?? title.toLowerCase();
  if (replay && "steps" in replay) {
    const trigger = replay.steps.findLast((step) => !isExpectation(step) && !["look", "sign_in"].includes(step.do));
    const ends = [trigger, replay.steps.at(-1)].map((step) => step && describeStep(step).replace(/\/\d+\b/g, "/:id"));
    identity = [shapeOf(lastPath(replay.steps) ?? ""), ...ends, replay.engine];
  }
  return shortId(identity);
}

/** Turns a claim into a finding. It blocks only if it is serious, shows again on a fresh instance, and is the change's. */
export async function confirm(run: Run, rig: Rig, check: string, claim: Claim): Promise<Confirmed> {
  const { title, detail, replay } = claim;
  const id = claim.sameAs ?? fingerprint(claim);
  const severity = claim.criterion && !isSerious(claim.severity) ? "high" : claim.severity;
  const found = (outcome: Confirmed["outcome"], evidence: string, seen?: Sighting): Confirmed => ({
    outcome,
    finding: {
      id,
      check,
      title,
      severity,
      steps: describeReplay(replay),
      evidence: paragraphs(detail, evidence),
      screenshots: seen?.screenshot ? [seen.screenshot] : [],
      blocking: outcome === "reproduced" && isSerious(severity),
      replay: seen?.onNotFoundPage ? { ...replay, onNotFoundPage: true } : replay,
    },
  });
  if (!replay) return found("not replayed", "This is a judgement, which Conductor cannot replay.");

  const { commit } = rig.subject;
  const seen = await replayAt(run, rig, commit, replay);
  if (seen.outcome !== "reproduced") {
    return found(seen.outcome, paragraphs("Conductor could not reproduce it.", verbatim(seen.evidence)));
  }
  const evidence = reproducedEvidence(rig, seen);
  if (!claim.criterion && (await wasAlreadyThere(run, rig, replay, seen))) {
    return found("already there", paragraphs(evidence, "It was the same before the change."), seen);
  }
  return found("reproduced", evidence, seen);
}

/** Replays a finding of an earlier round on the commit that should have fixed it. */
export async function recheck(run: Run, rig: Rig, earlier: Finding): Promise<Confirmed> {
  const seen = await replayAt(run, rig, rig.subject.commit, earlier.replay as Replay);
  const evidence =
    seen.outcome === "reproduced" ? paragraphs("It is still there.", reproducedEvidence(rig, seen)) : seen.evidence;
  const screenshots = seen.screenshot ? [seen.screenshot] : [];
  return {
    outcome: seen.outcome,
    finding: { ...earlier, evidence, screenshots, blocking: seen.outcome === "reproduced", unverified: undefined },
  };
}

async function wasAlreadyThere(run: Run, rig: Rig, replay: Replay, seen: Sighting): Promise<boolean> {
  const { base, routes } = rig.subject;
  if (!base) return false;
  // Whoever changes a route answers for how it behaves. What code measures there, such as a shared header's
  // contrast, is the change's only if it differs from before.
  const isMeasured = "measure" in replay || replay.steps.at(-1)?.do === "expect_clean";
  if (!isMeasured && seen.path && matchesAny(routes, seen.path)) return false;
  const before = await replayAt(run, rig, base, replay);
  return before.outcome === "reproduced" && before.symptom === seen.symptom;
}

function describeReplay(replay: Replay | undefined): string[] {
  if (!replay) return [];
  if ("measure" in replay) return [`Measure ${replay.measure}: ${replay.subject}`];
  return [...(replay.engine ? [`Use ${replay.engine}`] : []), ...replay.steps.map(describeStep)];
}

function reproducedEvidence({ subject }: Rig, seen: Sighting): string {
  const where = subject.target ? subject.commit : `a fresh copy of ${subject.commit.slice(0, 10)}`;
  return paragraphs(`Reproduced on ${where}:`, verbatim(seen.evidence));
}
