import type { Run } from "../../engine/types.ts";
import { paragraphs } from "../../text.ts";
import type { Finding, Severity } from "../documents.ts";
import type { AppUnderTest } from "./app-under-test.ts";
import { lastPath, type ReplayResult, replayAt, shortId } from "./replay.ts";
import { matchesAny, shapeOf } from "./routes.ts";
import { isExpectation, type Replay } from "./steps.ts";
import { describeStep, verbatim } from "./wording.ts";

/** What a specialist or a scanner says is wrong. It is a finding's raw material, and blocks nothing by itself. */
export interface Suspicion {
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

export interface ReplayedFinding {
  finding: Finding;
  outcome: ReplayResult["outcome"] | "not replayed" | "already there";
}

export const isSerious = (severity: Severity) => severity === "critical" || severity === "high";

/** Made from where and how the problem shows, never from a model's wording, so that it lasts across rounds. */
export function fingerprint({ replay, title }: Pick<Suspicion, "replay" | "title">): string {
  let identity: unknown = replay ?? title.toLowerCase();
  if (replay && "steps" in replay) {
    const trigger = replay.steps.findLast((step) => !isExpectation(step) && !["look", "sign_in"].includes(step.do));
    const ends = [trigger, replay.steps.at(-1)].map((step) => step && describeStep(step).replace(/\/\d+\b/g, "/:id"));
    identity = [shapeOf(lastPath(replay.steps) ?? ""), ...ends, replay.engine];
  }
  return shortId(identity);
}

/** Turns a suspicion into a finding. It blocks only if it is serious, shows again on a fresh instance, and is the change's. */
export async function confirm(
  run: Run,
  app: AppUnderTest,
  check: string,
  suspicion: Suspicion,
): Promise<ReplayedFinding> {
  const { title, detail, replay } = suspicion;
  const id = suspicion.sameAs ?? fingerprint(suspicion);
  const severity = suspicion.criterion && !isSerious(suspicion.severity) ? "high" : suspicion.severity;
  const found = (outcome: ReplayedFinding["outcome"], evidence: string, seen?: ReplayResult): ReplayedFinding => ({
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

  const { commit } = app.subject;
  const seen = await replayAt(run, app, commit, replay);
  if (seen.outcome !== "reproduced") {
    return found(seen.outcome, paragraphs("Conductor could not reproduce it.", verbatim(seen.evidence)));
  }
  const evidence = reproducedEvidence(app, seen);
  if (!suspicion.criterion && (await wasAlreadyThere(run, app, replay, seen))) {
    return found("already there", paragraphs(evidence, "It was the same before the change."), seen);
  }
  return found("reproduced", evidence, seen);
}

/** Replays a finding of an earlier round on the commit that should have fixed it. */
export async function recheck(run: Run, app: AppUnderTest, earlier: Finding): Promise<ReplayedFinding> {
  const seen = await replayAt(run, app, app.subject.commit, earlier.replay as Replay);
  const evidence =
    seen.outcome === "reproduced" ? paragraphs("It is still there.", reproducedEvidence(app, seen)) : seen.evidence;
  const screenshots = seen.screenshot ? [seen.screenshot] : [];
  return {
    outcome: seen.outcome,
    finding: { ...earlier, evidence, screenshots, blocking: seen.outcome === "reproduced", unverified: undefined },
  };
}

async function wasAlreadyThere(run: Run, app: AppUnderTest, replay: Replay, seen: ReplayResult): Promise<boolean> {
  const { base, routes } = app.subject;
  if (!base) return false;
  // Whoever changes a route answers for how it behaves. What code measures there, such as a shared header's
  // contrast, is the change's only if it differs from before.
  const isMeasured = "measure" in replay || replay.steps.at(-1)?.do === "expect_clean";
  if (!isMeasured && seen.path && matchesAny(routes, seen.path)) return false;
  const before = await replayAt(run, app, base, replay);
  return before.outcome === "reproduced" && before.symptom === seen.symptom;
}

function describeReplay(replay: Replay | undefined): string[] {
  if (!replay) return [];
  if ("measure" in replay) return [`Measure ${replay.measure}: ${replay.subject}`];
  return [...(replay.engine ? [`Use ${replay.engine}`] : []), ...replay.steps.map(describeStep)];
}

function reproducedEvidence({ subject }: AppUnderTest, seen: ReplayResult): string {
  const where = subject.target ? subject.commit : `a fresh copy of ${subject.commit.slice(0, 10)}`;
  return paragraphs(`Reproduced on ${where}:`, verbatim(seen.evidence));
}
