// What code alone can say of a branch: the project's tests and checks on both sides, and whether the app still starts.
import { nameSome, paragraphs, plural } from "../../text.ts";
import { changedTestConfiguration, isProjectFile } from "../../workspace/tests/configuration.ts";
import type { TestCase, TestRun } from "../../workspace/types.ts";
import { sentences, shorten, verbatim } from "../checks/wording.ts";
import type { Finding } from "../documents.ts";
import { endOf } from "../gates/objections.ts";
import { describeFailedChecks, newlyFailingChecks } from "../gates/project-checks.ts";
import { failures, missing, newFailures, newSkips, provenTests, tally } from "../gates/tests.ts";
import { isUnseenFile } from "../gates/unseen.ts";
import { checkTree, startFailure, testTree, testWithOldFiles } from "../test-worktree.ts";
import type { ReviewJob, ReviewPart } from "./job.ts";

const RERUNS = 2;
const MOST_FAILURES_SHOWN = 5;
const MESSAGE_CHARACTERS = 800;
const RUNNER_FRAME = /\n *at .*(node_modules\/|node:).*/g;

export interface SuiteReview extends ReviewPart {
  /** The suite on the branch. Absent when it could not be run. */
  onBranch?: TestRun;
}

const names = (tests: TestCase[]): string => nameSome(tests.map(({ id }) => id));

export async function reviewSuite(job: ReviewJob): Promise<SuiteReview> {
  const tests = await reviewTests(job);
  if (!job.mayRun || job.recipe.checks.length === 0) return tests;
  const { checks, findings } = await reviewProjectChecks(job);
  return { ...tests, checks: [...tests.checks, ...checks], findings: [...tests.findings, ...findings] };
}

/** A check that fails on the base too proves nothing, so its new complaints are a remark. */
async function reviewProjectChecks(job: ReviewJob): Promise<ReviewPart> {
  const { baseline, workspace } = job;
  const now = await checkTree(job, workspace.tree);
  const blamed = await newlyFailingChecks(job, baseline.tree, workspace.tree);
  const before = now.some(({ exitCode }) => exitCode !== 0) ? await checkTree(job, baseline.tree) : [];
  const failedBefore = (name: string) => before.some((check) => check.name === name && check.exitCode !== 0);
  const findings = blamed.map((check, index) => {
    const { name, timedOut } = check;
    const blocking = !failedBefore(name) && !timedOut;
    const title = `The project's check ${name} ${failedBefore(name) ? "has new complaints" : "fails"}`;
    const said = failedBefore(name) ? "It fails on the base too, without these lines:" : "It passes on the base.";
    const more = { check: "checks", severity: blocking ? ("medium" as const) : ("low" as const), blocking };
    return suiteFinding(`check-${index + 1}`, title, paragraphs(said, verbatim(describeFailedChecks([check]))), more);
  });
  const results = now.map(({ name, exitCode, timedOut }) => {
    if (exitCode === 0) return `${name} passes`;
    return `${name} ${timedOut ? "ran out of time" : "fails"}${failedBefore(name) ? ", as on the base" : ""}`;
  });
  const status = blamed.some(({ timedOut }) => timedOut) ? "inconclusive" : "pass";
  return { checks: [{ name: "checks", status, detail: `${results.join("; ")}.` }], findings };
}

async function reviewTests(job: ReviewJob): Promise<SuiteReview> {
  const { baseline, workspace } = job;
  const unknown = (detail: string): SuiteReview => ({
    checks: [{ name: "tests", status: "inconclusive", detail }],
    findings: [],
  });
  if (!job.mayRun) return unknown("The branch's dependencies were not installed, so none of its code was run.");
  const onBranch = await testTree(job, workspace.tree, "Tests on the branch");
  if (onBranch.outcome === "broken") {
    return unknown(`They ran on the base, but not on the branch. ${onBranch.problem} ${onBranch.output.slice(-600)}`);
  }

  const { failing, unsteady } = await steadyFailures(job, onBranch);
  const weakened = await weakenedTests(job, onBranch, failing);
  const findings = [
    ...(failing.length > 0 ? [failureFinding(failing, onBranch)] : []),
    ...weakened.findings,
    ...(await startFindings(job)),
  ];
  const detail = sentences(
    `On the base: ${tally(baseline)}. On the branch: ${tally(onBranch)}.`,
    failures(baseline).length > 0 && `Failing on the base: ${names(failures(baseline))}.`,
    failing.length > 0 && `Newly failing: ${names(failing)}.`,
    unsteady.length > 0 && `Flaky, with different results on the same code: ${names(unsteady)}.`,
    weakened.detail,
    await describeNewTests(job, onBranch),
  );
  const hasTests = baseline.tests.length + onBranch.tests.length > 0;
  return {
    onBranch,
    checks: [{ name: "tests", status: hasTests ? "pass" : "not_applicable", detail }],
    findings,
    debatable: weakened.findings.map(({ id }) => id),
  };
}

/**
 * A test that fails now and then is not the branch's doing. The two sides run in turn, so that a test which watches the
 * clock meets a busy machine on both.
 */
async function steadyFailures(job: ReviewJob, onBranch: TestRun) {
  const first = newFailures(job.baseline, onBranch);
  const sides = [
    { tree: job.baseline.tree, label: "Tests on the base, once more", clears: "failed" },
    { tree: onBranch.tree, label: "Tests on the branch, once more", clears: "passed" },
  ];
  let failing = first;
  for (let round = 1; round <= RERUNS; round++) {
    for (const { tree, label, clears } of sides) {
      if (failing.length === 0) break;
      const { tests } = await testTree({ ...job, journal: job.journal.child(`again-${round}`) }, tree, label);
      failing = failing.filter(({ id }) => !tests.some((test) => test.id === id && test.status === clears));
    }
  }
  return { failing, unsteady: first.filter((test) => !failing.includes(test)) };
}

export function describeFailures(tests: TestCase[], { output }: TestRun): string {
  const shown = tests.slice(0, MOST_FAILURES_SHOWN);
  const messages = shown.map(
    ({ id, message = "" }) => `${id}\n${shorten(endOf(message.replace(RUNNER_FRAME, "")), MESSAGE_CHARACTERS)}`,
  );
  const isExplained = shown.every(({ message, unloaded }) => message && !unloaded);
  return paragraphs(...messages, !isExplained && output.slice(-2 * MESSAGE_CHARACTERS));
}

function suiteFinding(id: string, title: string, evidence: string, more: Partial<Finding> = {}): Finding {
  return { id, check: "tests", title, severity: "high", steps: [], evidence, screenshots: [], blocking: true, ...more };
}

function failureFinding(failing: TestCase[], onBranch: TestRun): Finding {
  const evidence = paragraphs(
    `Conductor ran the tests ${RERUNS + 1} times on each side. These always failed on the branch, and never on the base:`,
    verbatim(describeFailures(failing, onBranch)),
  );
  return suiteFinding("failing-tests", `The branch has ${plural(failing.length, "failing test")}`, evidence);
}

/** Runs the base's tests, as they were, on the branch's code. That shows what deleting, skipping or editing them hid. */
async function weakenedTests(job: ReviewJob, onBranch: TestRun, failing: TestCase[]) {
  const { baseline, workspace, recipe, changes, isTest } = job;
  // A file that does not load hides its tests, and is reported as a failure already.
  const deleted = failing.some(({ unloaded }) => unloaded) ? [] : missing(baseline, onBranch, []);
  const wasRun = new Set(baseline.tests.map(({ id }) => id));
  const skipped = newSkips(baseline, onBranch, []).filter(({ id }) => wasRun.has(id));
  const configuration = await changedTestConfiguration(workspace, recipe, baseline.tree, onBranch.tree);
  const oldFiles = changes.filter(({ path, status }) => status !== "added" && isTest(path)).map(({ path }) => path);
  const asTheyWere = await testWithOldFiles(job, baseline.tree, [...oldFiles, ...configuration], "The base's tests");

  const failsAnyway = new Set(failures(onBranch).map(({ id }) => id));
  const broken = newFailures(baseline, asTheyWere).filter(({ id }) => !failsAnyway.has(id));
  const lost = [...deleted, ...skipped];
  const hidden = broken.filter(({ id }) => lost.some((test) => test.id === id));
  const edited = broken.filter((test) => !hidden.includes(test) && !test.unloaded);
  const findings: Finding[] = [];
  if (hidden.length > 0) {
    const evidence = paragraphs(
      "They pass on the base. Put back as they were, they fail on the branch:",
      verbatim(describeFailures(hidden, asTheyWere)),
    );
    const title = `The branch deletes or skips ${plural(hidden.length, "test")} that it would fail`;
    findings.push(suiteFinding("hidden-failures", title, evidence, { file: hidden[0]?.file }));
  } else if (lost.length > 0) {
    const title = `The branch deletes, renames or skips ${plural(lost.length, "test")}`;
    const remark = { severity: "low" as const, blocking: false, file: lost[0]?.file };
    findings.push(suiteFinding("lost-tests", title, names(lost), remark));
  }
  const detail = sentences(
    deleted.length > 0 && `Deleted or renamed: ${names(deleted)}.`,
    skipped.length > 0 && `Newly skipped: ${names(skipped)}.`,
    edited.length > 0 && `Edited, and failing on the branch as they were: ${names(edited)}.`,
    configuration.length > 0 && `The branch changes how tests are run, in ${nameSome(configuration)}.`,
  );
  return { findings, detail };
}

async function describeNewTests(job: ReviewJob, onBranch: TestRun): Promise<string> {
  const { baseline, changes, isTest, recipe } = job;
  const paths = changes.map(({ path }) => path);
  const code = paths.filter((path) => !isTest(path) && !isProjectFile(path, recipe));
  if (code.every((path) => isUnseenFile(path, recipe))) return "";
  const old = new Set(baseline.tests.map(({ id }) => id));
  const added = onBranch.tests.filter(({ id }) => !old.has(id));
  if (added.length === 0 && !paths.some(isTest)) return "The branch changes code, and no test.";

  const red = await testWithOldFiles(job, baseline.tree, code, "The branch's tests without its change");
  if (red.outcome === "broken") return `Without the change, the branch's tests do not run. ${red.problem}`;
  const proven = provenTests({ start: baseline, red, retired: [], refactoring: false }, onBranch);
  const idle = added.filter((test) => test.status === "passed" && !proven.includes(test));
  // An old test that was edited to call new code is hidden with the rest of its file or package.
  const needing = proven.length > 0 ? proven : newFailures(onBranch, red).filter(({ unloaded }) => unloaded);
  const how = proven.length > 0 ? "Failing" : "Not loading or compiling";
  return sentences(
    needing.length > 0 ? `${how} without the change: ${names(needing)}.` : "No test fails without the change.",
    idle.length > 0 && `New, and passing without it too: ${names(idle)}.`,
  );
}

/** The recipe was proved on the base, so the app starts there. */
async function startFindings(job: ReviewJob): Promise<Finding[]> {
  const failure = await startFailure(job);
  if (!failure) return [];
  const evidence = paragraphs("It starts on the base. On the branch:", verbatim(failure));
  return [suiteFinding("no-start", "The app does not start", evidence, { severity: "critical" })];
}

/** For the reviewers. */
export function describeSuite({ checks, findings }: SuiteReview): string {
  return paragraphs(
    ...checks.map(({ name, detail }) => `${name}: ${detail}`),
    ...findings.map(
      ({ title, evidence }) => `Already recorded: ${title}.\n${shorten(evidence, 2 * MESSAGE_CHARACTERS)}`,
    ),
  );
}
