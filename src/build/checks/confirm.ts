import type { Run } from "../../engine/types.ts";
import { paragraphs } from "../../text.ts";
import type { Finding, Severity } from "../documents.ts";
import { shortCommit } from "../render.ts";
import type { AppUnderTest } from "./app-under-test.ts";
import { type ReplayResult, replayAt, shortId } from "./replay.ts";
import { matchesAny, shapeOf } from "./routes.ts";
import { type FaultOrigin, isExpectation, pathsIn, type Replay } from "./steps.ts";
import { describeStep, sentences, verbatim } from "./wording.ts";

/** What a tester or a measurement says is wrong. It blocks nothing until Conductor has reproduced it. */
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
    identity = [shapeOf(pathsIn(replay.steps).at(-1) ?? ""), ...ends, replay.engine];
  }
  return shortId(identity);
}

/** Makes a finding, which blocks only if it is serious, shows again on a fresh instance, and is the change's. */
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
      replay: replay && seen ? { ...replay, found: foundAt(app.subject.commit, seen) } : replay,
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
  return afterReplay(app, earlier, await replayAt(run, app, app.subject.commit, earlier.replay as Replay));
}

function afterReplay(app: AppUnderTest, earlier: Finding, seen: ReplayResult): ReplayedFinding {
  const evidence =
    seen.outcome === "reproduced" ? paragraphs("It is still there.", reproducedEvidence(app, seen)) : seen.evidence;
  const screenshots = seen.screenshot ? [seen.screenshot] : [];
  return {
    outcome: seen.outcome,
    finding: { ...earlier, evidence, screenshots, blocking: seen.outcome === "reproduced", unverified: undefined },
  };
}

/**
 * Tries new steps for an earlier finding whose own no longer run. They must show a fault at the same place: now, or
 * else on the commit where it was found. Only then does their passing show a fix.
 */
export async function replayRestated(run: Run, app: AppUnderTest, earlier: Finding, replay: Replay) {
  const original = earlier.replay as Replay & { found: FaultOrigin };
  const paths = [...("steps" in original ? pathsIn(original.steps) : []), original.found.path ?? []].flat();
  const isSamePlace = ({ path }: ReplayResult) =>
    paths.length === 0 || (path !== undefined && paths.map(shapeOf).includes(shapeOf(path)));
  const unproven = (evidence: string): ReplayResult => ({ outcome: "stuck", evidence });
  const elsewhere = unproven(`The new steps must end where the fault was: ${paths.at(-1)}.`);

  const now = await replayAt(run, app, app.subject.commit, replay);
  if (now.outcome === "stuck") return now;
  if (now.outcome === "reproduced") return isSamePlace(now) ? now : elsewhere;

  const { commit } = original.found;
  const before = await replayAt(run, app, commit, replay);
  if (before.outcome !== "reproduced") {
    const rule = `The new steps must fail at their last expectation on ${shortCommit(commit)}, where the fault was found.`;
    return unproven(sentences(rule, before.evidence || "They pass there too."));
  }
  if (!isSamePlace(before)) return elsewhere;
  return replayAt(run, app, app.subject.commit, { ...replay, found: foundAt(commit, before) });
}

/** Settles an earlier finding by new steps. It keeps its id and severity, so it cannot be talked down. */
export async function restate(run: Run, app: AppUnderTest, earlier: Finding, replay: Replay): Promise<ReplayedFinding> {
  const seen = await replayRestated(run, app, earlier, replay);
  if (seen.outcome !== "reproduced") return afterReplay(app, earlier, seen);
  const proof = { ...replay, found: foundAt(app.subject.commit, seen) };
  return afterReplay(app, { ...earlier, steps: describeReplay(replay), replay: proof }, seen);
}

const foundAt = (commit: string, { path, status }: ReplayResult): FaultOrigin => ({ commit, path, status });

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
  const where = subject.target ? subject.commit : `a fresh copy of ${shortCommit(subject.commit)}`;
  return paragraphs(`Reproduced on ${where}:`, verbatim(seen.evidence));
}
