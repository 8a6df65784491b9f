import type { Run } from "../../engine/types.ts";
import { type Check, type CheckSummary, type Finding, Severity, verdictOf } from "../documents.ts";
import { addToLedger } from "../ledger.ts";
import { allOf, fromTheStart } from "./attempts.ts";
import { type Claim, type Confirmed, confirm, fingerprint, isSerious, recheck } from "./confirm.ts";
import { replayAt, type Sighting } from "./replay.ts";
import type { Rig } from "./rig.ts";
import type { Replay } from "./steps.ts";

/** What a check's own work brings back, before Conductor has tried any of it. Plain JSON. */
export interface Examination {
  claims: Claim[];
  /** What was done. */
  detail: string;
  /** Why the lack of findings would prove nothing: a missing tool, or a login wall. */
  inconclusive?: string;
  /** The ids of `standing` findings that no longer apply. */
  withdrawn?: string[];
}

export interface CheckRequest {
  name: string;
  /** The team's previous summary. Its blocking findings from this check are replayed first. */
  previous?: CheckSummary;
  /** Looks at the app. An error makes the check inconclusive. */
  examine(examiner: Examiner): Promise<Examination>;
}

export interface Examiner {
  /** Its keys are this attempt's own. */
  run: Run;
  /** The replayed findings. Each `stuck` one needs a claim with `sameAs`, and steps that fit the app as it is now. */
  earlier: Confirmed[];
  /** The last round's findings that did not block, and that are carried into this one. */
  standing: Finding[];
  /** Tries steps as Conductor will, so that they can be mended before they are handed in. */
  rehearse(replay: Replay): Promise<Sighting>;
}

export interface CheckResult {
  check: Check;
  findings: Finding[];
}

/** One check from start to status: replay what was found before, examine the app, reproduce what is claimed. */
export async function runCheck(parent: Run, rig: Rig, { name, previous, examine }: CheckRequest): Promise<CheckResult> {
  const run = parent.child(name);
  const open = openFindings(previous, name);
  const earlier = await allOf(open.map((finding) => recheck(run, rig, finding)));

  const rehearse = (replay: Replay) => replayAt(run, rig, rig.subject.commit, replay);
  const standing = await stillStanding(previous, name, rehearse);
  const result = await fromTheStart(run, "examine", (attempt) =>
    examine({ run: attempt, earlier, standing, rehearse }),
  );
  const examination: Examination = result.ok ? result.value : { claims: [], detail: "", inconclusive: result.reason };

  const remaining = withOutcome(earlier, "reproduced");
  const claims = newClaims(examination.claims, open, remaining);
  const confirmed = await allOf(claims.map((claim) => confirm(run, rig, name, claim)));
  for (const finding of withOutcome(confirmed, "already there")) await noteOldProblem(run, rig, finding);

  // A new account of an earlier finding settles it either way, if its steps can be followed.
  const settled = withOutcome(confirmed, "reproduced", "absent", "already there");
  const unverified = without(withOutcome(earlier, "stuck"), settled).map((each) => ({ ...each, unverified: true }));
  const unproven = without(withOutcome(confirmed, "absent", "stuck", "not replayed"), open);
  const untried = without(withOutcome(confirmed, "stuck"), open).filter(({ severity }) => isSerious(severity));
  const findings = [...remaining, ...withOutcome(confirmed, "reproduced", "already there"), ...unverified, ...unproven];
  const carried = standing.filter(({ id, replay }) => replay || !examination.withdrawn?.includes(id));
  findings.push(...without(carried, findings));
  const fixed = without(open, findings);

  const doubts = [
    examination.inconclusive,
    ...unverified.map(({ title, evidence }) => `The fix of "${title}" could not be replayed. ${evidence}`),
    ...untried.map(({ title }) => `The steps of "${title}" could not be followed.`),
  ].filter(Boolean);
  const status = findings.some(({ blocking }) => blocking) ? "fail" : doubts.length > 0 ? "inconclusive" : "pass";
  const detail = [...doubts, examination.detail, ...fixed.map(({ title }) => `Replayed and fixed: "${title}".`)];
  await run.step("announce", (step) => step.emit("check", `The ${name} check: ${status}`, { name, status }));
  return { check: { name, status, detail: detail.filter(Boolean).join(" ") }, findings };
}

/** One with steps stands while they reproduce it. A judgement stands until its specialist withdraws it. */
async function stillStanding(previous: CheckSummary | undefined, name: string, rehearse: Examiner["rehearse"]) {
  const minor = previous?.findings.filter((each) => each.check === name && !each.blocking && !each.unverified) ?? [];
  const seen = await allOf(minor.map(async ({ replay }) => (replay ? rehearse(replay as Replay) : undefined)));
  return minor.filter((_, index) => !seen[index] || seen[index].outcome === "reproduced");
}

function withOutcome(list: Confirmed[], ...outcomes: Confirmed["outcome"][]): Finding[] {
  return list.filter(({ outcome }) => outcomes.includes(outcome)).map(({ finding }) => finding);
}

function without(findings: Finding[], others: Finding[]): Finding[] {
  return findings.filter(({ id }) => !others.some((other) => other.id === id));
}

function newClaims(claims: Claim[], open: Finding[], remaining: Finding[]): Claim[] {
  const byId = new Map<string, Claim>();
  for (const claim of claims) {
    const earlier = open.find(({ id }) => id === claim.sameAs);
    const id = earlier?.id ?? fingerprint(claim);
    if (byId.has(id) || remaining.some((finding) => finding.id === id)) continue;
    // A finding that blocked once cannot be talked down.
    byId.set(id, { ...claim, sameAs: id, severity: earlier?.severity ?? claim.severity });
  }
  return [...byId.values()];
}

function noteOldProblem(run: Run, { noteKind = "bug" }: Rig, { id, title, steps, evidence, check }: Finding) {
  const note = { title, detail: [...steps, evidence].join("\n").slice(0, 4000), kind: noteKind, by: check };
  return addToLedger(run.root, `old-problem-${id}`, "notes", note, `Noted, as older than the change: ${title}`);
}

/** The team's document, less its prose. Two checks that met one problem report it once. */
export function gather(commit: string, results: CheckResult[]): Omit<CheckSummary, "summary"> {
  const checks = results.map(({ check }) => check);
  const rank = ({ blocking, severity }: Finding) => (blocking ? 0 : 4) + Severity.options.indexOf(severity);
  const sorted = results.flatMap(({ findings }) => findings).sort((a, b) => rank(a) - rank(b));
  const findings = sorted.filter(({ id }, index) => sorted.findIndex((other) => other.id === id) === index);
  return { commit, verdict: verdictOf({ checks, findings }), checks, findings };
}

/** When an inconclusive turn is tried again on the same commit, the checks that passed need not run twice. */
export function passedBefore(
  previous: CheckSummary | undefined,
  commit: string,
  name: string,
): CheckResult | undefined {
  if (previous?.commit !== commit || previous.verdict !== "inconclusive") return undefined;
  const check = previous.checks.find((each) => each.name === name && each.status === "pass");
  return check && { check, findings: previous.findings.filter((finding) => finding.check === name) };
}

/** A check that did not run. What it found before is carried along, to be replayed once it can. */
export function notRun(check: Check, previous?: CheckSummary): CheckResult {
  const findings = openFindings(previous, check.name).map((each) => ({ ...each, blocking: false, unverified: true }));
  return { check, findings };
}

function openFindings(previous: CheckSummary | undefined, name: string): Finding[] {
  const own = previous?.findings.filter(({ check }) => check === name) ?? [];
  return own.filter(({ replay, blocking, unverified }) => replay && (blocking || unverified));
}
