import type { Run } from "../../engine/types.ts";
import { allSettled } from "../../lists.ts";
import type { CheckSummary, Finding, TeamCheck } from "../documents.ts";
import { addToLedger } from "../ledger.ts";
import type { AppUnderTest } from "./app-under-test.ts";
import { attempt } from "./attempts.ts";
import {
  confirm,
  fingerprint,
  isSerious,
  type ReplayedFinding,
  recheck,
  replayRestated,
  restate,
  type Suspicion,
} from "./confirm.ts";
import { type ReplayResult, replayAt } from "./replay.ts";
import { type CheckResult, findingsOf, isOpen, passedBefore } from "./results.ts";
import type { Replay } from "./steps.ts";
import { sentences } from "./wording.ts";

/** What a check's own work brings back, before Conductor has tried any of it. Plain JSON. */
export interface Examination {
  suspicions: Suspicion[];
  /** What was done. */
  detail: string;
  /** For a team with one check, the prose of its document. */
  summary?: string;
  /** Why the lack of findings would prove nothing: a missing tool, or a login wall. */
  inconclusive?: string;
  /** What the recipe would have to supply. */
  lacks?: string;
  /** The ids of `standing` findings that no longer apply. */
  withdrawn?: string[];
}

interface CheckRequest {
  name: string;
  /** The team's previous summary. Its blocking findings from this check are replayed first. */
  previous?: CheckSummary;
  /** Why there is nothing to examine. What the check found before must still be seen to be fixed. */
  notApplicable?: string;
  /** Looks at the app. An error makes the check inconclusive. */
  examine(check: CheckContext): Promise<Examination>;
}

export interface CheckContext {
  /** Journal in it all that a tester's first message is made from, so that a resume finds the same conversation. */
  run: Run;
  app: AppUnderTest;
  /** The replayed findings. Each `stuck` one needs a suspicion with `sameAs`, and steps that fit the app now. */
  earlier: ReplayedFinding[];
  /** The last round's findings that did not block, and that are carried into this one. */
  standing: Finding[];
  /** Tries a proof as Conductor will, so that it can be mended before it is handed in. */
  rehearse(replay: Replay, sameAs?: string): Promise<ReplayResult>;
}

/** One check from start to status: replay what was found before, examine the app, reproduce what is suspected. */
export async function runCheck(parent: Run, app: AppUnderTest, request: CheckRequest): Promise<CheckResult> {
  const { name, previous, notApplicable, examine } = request;
  const { commit } = app.subject;
  const passed = passedBefore(previous, commit, name);
  if (passed) return passed;

  const lastRound = findingsOf(previous, name);
  const open = lastRound.filter(isOpen).map((finding) => withOrigin(finding, previous?.commit ?? commit));
  if (notApplicable && open.length === 0) {
    return { check: { name, status: "not_applicable", detail: notApplicable }, findings: [] };
  }

  const run = parent.child(name);
  const earlier = await allSettled(open.map((finding) => recheck(run, app, finding)));
  const stuck = (id?: string) => withOutcome(earlier, "stuck").find((finding) => finding.id === id);
  const rehearse: CheckContext["rehearse"] = (replay, sameAs) => {
    const restated = stuck(sameAs);
    return restated ? replayRestated(run, app, restated, replay) : replayAt(run, app, commit, replay);
  };
  const standing = await stillStanding(lastRound, rehearse);

  const result = await attempt(run, "examine", async (step) =>
    notApplicable
      ? { suspicions: [], detail: notApplicable }
      : examine({ run: step, app, earlier, standing, rehearse }),
  );
  const examination: Examination = result.ok
    ? result.value
    : { suspicions: [], detail: "", inconclusive: result.reason };

  const confirmed = await allSettled(
    newSuspicions(examination.suspicions, open, withOutcome(earlier, "reproduced")).map((suspicion) => {
      const restated = stuck(suspicion.sameAs);
      const { replay } = suspicion;
      return restated && replay ? restate(run, app, restated, replay) : confirm(run, app, name, suspicion);
    }),
  );
  for (const finding of withOutcome(confirmed, "already there")) await noteOldProblem(run, app, finding);

  const carried = standing.filter(({ id, replay }) => replay || !examination.withdrawn?.includes(id));
  const { findings, status, detail } = weigh(examination, earlier, confirmed, carried);
  await run.step("announce", (step) => step.emit("check", `The ${name} check: ${status}`, { name, status }));
  return { check: { name, status, detail, lacks: examination.lacks }, findings, summary: examination.summary };
}

/** A stored finding that does not say where it was found was found on the commit of its summary. */
function withOrigin(finding: Finding, commit: string): Finding {
  return { ...finding, replay: { found: { commit }, ...(finding.replay as Replay) } };
}

/** Decides a check from the replays of its `earlier` findings and of its new suspicions. */
function weigh(examination: Examination, earlier: ReplayedFinding[], confirmed: ReplayedFinding[], carried: Finding[]) {
  const open = earlier.map(({ finding }) => finding);
  // New steps for an earlier finding settle it either way.
  const settled = withOutcome(confirmed, "reproduced", "absent");
  const unverified = without(withOutcome(earlier, "stuck"), settled).map((each) => ({ ...each, unverified: true }));
  const unproven = without(withOutcome(confirmed, "absent", "stuck", "not replayed"), open);
  const untried = without(withOutcome(confirmed, "stuck"), open).filter(({ severity }) => isSerious(severity));
  const findings = [
    ...withOutcome(earlier, "reproduced"),
    ...withOutcome(confirmed, "reproduced", "already there"),
    ...unverified,
    ...unproven,
  ];
  findings.push(...without(carried, findings));

  const doubts = [
    examination.inconclusive,
    ...unverified.map(({ title, evidence }) => `The fix of "${title}" could not be replayed. ${evidence}`),
    ...untried.map(({ title }) => `The steps of "${title}" could not be followed.`),
  ].filter(Boolean);
  const unblocked: TeamCheck["status"] = doubts.length > 0 ? "inconclusive" : "pass";
  const status: TeamCheck["status"] = findings.some(({ blocking }) => blocking) ? "fail" : unblocked;
  const fixes = without(open, findings).map(({ title }) => `Replayed and fixed: "${title}".`);
  return { findings, status, detail: sentences(...doubts, examination.detail, ...fixes) };
}

/** One with steps stands while they reproduce it. A judgement stands until its specialist withdraws it. */
async function stillStanding(lastRound: Finding[], rehearse: CheckContext["rehearse"]) {
  const minor = lastRound.filter(({ blocking, unverified }) => !blocking && !unverified);
  const seen = await allSettled(minor.map(async ({ replay }) => (replay ? rehearse(replay as Replay) : undefined)));
  return minor.filter((_, index) => !seen[index] || seen[index].outcome === "reproduced");
}

function withOutcome(list: ReplayedFinding[], ...outcomes: ReplayedFinding["outcome"][]): Finding[] {
  return list.filter(({ outcome }) => outcomes.includes(outcome)).map(({ finding }) => finding);
}

function without(findings: Finding[], others: Finding[]): Finding[] {
  const ids = new Set(others.map(({ id }) => id));
  return findings.filter(({ id }) => !ids.has(id));
}

function newSuspicions(suspicions: Suspicion[], open: Finding[], remaining: Finding[]): Suspicion[] {
  const byId = new Map<string, Suspicion>();
  for (const suspicion of suspicions) {
    const earlier = open.find(({ id }) => id === suspicion.sameAs);
    const id = earlier?.id ?? fingerprint(suspicion);
    if (byId.has(id) || remaining.some((finding) => finding.id === id)) continue;
    // A finding that blocked once keeps its severity.
    byId.set(id, { ...suspicion, sameAs: id, severity: earlier?.severity ?? suspicion.severity });
  }
  return [...byId.values()];
}

function noteOldProblem(run: Run, { noteKind = "bug" }: AppUnderTest, { id, title, steps, evidence, check }: Finding) {
  const note = { title, detail: [...steps, evidence].join("\n").slice(0, 4000), kind: noteKind, by: check };
  return addToLedger(run.root, `old-problem-${id}`, "notes", note, `Noted, as older than the change: ${title}`);
}
