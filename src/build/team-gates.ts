// The gates that a manifest can name. They are applied here, to every team alike, so no team's code can skip one.
//
//   verdict    The document judges the commit under test, and code works the verdict out from its checks.
//   tests      The team's changes to files are kept, if no test fails that did not fail before.
//   render     The document's page is rendered in Chromium, and its faults go back to the team.
//   approval   The user approves the document, or says what to change.
import { z } from "zod";
import { OWN_WORDS } from "../agents/answers.ts";
import { rethrowInterruption } from "../engine/interruptions.ts";
import { CallFailure } from "../engine/retry.ts";
import { messageOf } from "../errors.ts";
import { redactKeys } from "../settings.ts";
import { paragraphs } from "../text.ts";
import { formatsOf } from "../workspace/recipe/parts.ts";
import { changedTestConfiguration } from "../workspace/tests/configuration.ts";
import { testFileMatcher } from "../workspace/tests/files.ts";
import type { TestRun } from "../workspace/types.ts";
import { askForChanges } from "./approval.ts";
import { carriedOver } from "./checks/results.ts";
import { type Body, CheckSummary, verdictOf } from "./documents.ts";
import { type Objection, objectIf, objectionForAgent, objectionForUser, objectTo } from "./gates/objections.ts";
import { describeFailedChecks, newlyFailingChecks } from "./gates/project-checks.ts";
import { newFailures, unusable } from "./gates/tests.ts";
import { seenChanges } from "./gates/unseen.ts";
import { approvedRecipe } from "./recipe/recipe.ts";
import { section } from "./render.ts";
import { renderPages } from "./rendered-pages.ts";
import {
  amendsFeature,
  givesVerdict,
  type ReturnedDraft,
  type Team,
  type TeamContext,
  TeamStop,
} from "./teams/types.ts";
import { testTree } from "./test-worktree.ts";
import { judgedCommit } from "./verdicts.ts";

/** For each of the gates `tests` and `render`. The user can send a document back as often as they like. */
const MOST_RETURNS = 2;

/** Has the team work, and revise, until its document is through every gate of its manifest. */
export async function workThroughGates(team: Team, context: TeamContext): Promise<Body | undefined> {
  const startTree = context.workspace.tree;
  const drafts: ReturnedDraft[] = [];
  const returns = { tests: 0, render: 0 };
  for (;;) {
    const work = () => nextDraft(team, context, drafts);
    const body = await (givesVerdict(team) ? verdictGate(context, work) : work());
    if (!body) return undefined;

    let feedback = "";
    if (team.gates.includes("tests")) {
      feedback = await testsGate(context, startTree, returns.tests === MOST_RETURNS);
      if (feedback) returns.tests++;
    }
    if (!feedback && team.gates.includes("render")) {
      feedback = await renderGate(team, context, body, drafts.length + 1, returns.render === MOST_RETURNS);
      if (feedback) returns.render++;
    }
    if (!feedback && team.gates.includes("approval")) {
      const { edited, changes } = await approvalGate(team, context, body, drafts.length + 1);
      if (edited) return edited;
      feedback = section("The user's feedback on it", changes);
    }
    if (!feedback) return body;
    drafts.push({ body, feedback });
  }
}

async function nextDraft(
  { name, code }: Team,
  context: TeamContext,
  drafts: ReturnedDraft[],
): Promise<Body | undefined> {
  const last = drafts.at(-1);
  const afresh = ({ body }: ReturnedDraft): TeamContext => ({
    ...context,
    run: context.run.child(`draft-${drafts.length + 1}`),
    instruction: paragraphs(
      context.instruction,
      section("Your last draft, which was sent back", code.document.render(body)),
      ...drafts.map(({ feedback }) => feedback),
    ),
  });
  const body = await (last ? (code.revise?.(context, drafts) ?? code.run(afresh(last))) : code.run(context));
  const error = body && code.document.schema.safeParse(body).error;
  if (error) throw new TeamStop(`The document of ${name} does not fit its schema.\n${z.prettifyError(error)}`);
  return body;
}

/** A team that crashes, or looks at another commit, is inconclusive. */
async function verdictGate(context: TeamContext, work: () => Promise<Body | undefined>): Promise<CheckSummary> {
  const commit = judgedCommit(context);
  try {
    const body = await work();
    const summary = CheckSummary.safeParse(body).success ? (body as CheckSummary) : undefined;
    if (summary?.commit !== commit) throw new TeamStop("It did not judge this commit.");
    return { ...summary, verdict: verdictOf(summary) };
  } catch (error) {
    rethrowInterruption(error);
    context.run.signal.throwIfAborted();
    // A bad key or a spent quota is no fact about the app. The run fails, and can be resumed.
    if (error instanceof CallFailure) throw error;
    const detail = redactKeys(messageOf(error), context.settings);
    const checks = [{ name: "all", status: "inconclusive" as const, detail }];
    const earlier = context.documents[context.team.gives] as CheckSummary | undefined;
    const findings = carriedOver(earlier?.findings);
    return { commit, verdict: "inconclusive", summary: "The team could not finish.", checks, findings };
  }
}

/** Runs are journaled by tree, so one that the team has made already is not made again. */
export async function testResults(context: TeamContext, tree: string): Promise<TestRun> {
  const { recipe, baseline } = await approvedRecipe(context);
  if (tree === baseline.tree) return baseline;
  return testTree({ workspace: context.workspace, recipe, journal: context.run }, tree);
}

async function testsGate(context: TeamContext, startTree: string, isLastChance: boolean): Promise<string> {
  const { workspace, team } = context;
  const { tree } = workspace;
  if (tree === startTree) return "";
  const [before, now] = [await testResults(context, startTree), await testResults(context, tree)];
  const objections =
    now.outcome === "broken" && !(await needsNoRunner(context, before, tree))
      ? [unusable(now)]
      : [
          ...objectTo(newFailures(before, now), "These tests fail."),
          ...(amendsFeature(team) ? await weakenedTests(context, before, now) : []),
        ];
  const worktree = { workspace, recipe: (await approvedRecipe(context)).recipe, journal: context.run };
  // The team that builds the feature has been held to these already.
  const failing =
    objections.length === 0 && amendsFeature(team) ? await newlyFailingChecks(worktree, startTree, tree) : [];
  objections.push(...failing.map(({ name }) => ({ rule: `The project's own check ${name} fails.` })));
  if (objections.length > 0 && isLastChance) {
    throw new TeamStop(paragraphs(`The changes of ${team.name} were not kept.`, objectionForUser(objections)));
  }
  return section("Mend these", objectionForAgent(objections, describeFailedChecks(failing) || now.output));
}

/** A project that has no test runner yet needs none for a change that no test could see. */
async function needsNoRunner(context: TeamContext, before: TestRun, tree: string): Promise<boolean> {
  const worktree = { workspace: context.workspace, recipe: (await approvedRecipe(context)).recipe };
  return before.outcome === "broken" && (await seenChanges(worktree, before.tree, tree)).length === 0;
}

/** Only the team that builds the feature has its tests reviewed, so no other may change or drop one. */
async function weakenedTests(context: TeamContext, before: TestRun, now: TestRun): Promise<Objection[]> {
  const { workspace } = context;
  const { recipe } = await approvedRecipe(context);
  const ran = new Set(now.tests.filter(({ status }) => status !== "skipped").map(({ id }) => id));
  const lost = before.tests.filter(({ id, status }) => status === "passed" && !ran.has(id));
  const isTest = testFileMatcher(formatsOf(recipe), before.tests);
  const changed = (await workspace.changedFiles(before.tree, now.tree)).filter(({ status }) => status !== "added");
  const locked = [
    ...changed.map(({ path }) => path).filter(isTest),
    ...(await changedTestConfiguration(workspace, recipe, before.tree, now.tree)),
  ];
  return [
    ...objectTo(lost, "These tests no longer run."),
    ...objectIf(locked.length > 0, `The tests and their configuration must stay as they were: ${locked.join(", ")}.`),
  ];
}

async function renderGate(team: Team, context: TeamContext, body: Body, draft: number, isLastChance: boolean) {
  const [page] = await renderPages(context, { [`${team.gives}-${draft}`]: team.code.document.page?.(body) ?? "" });
  if (!page?.faults) context.run.warn(`The ${team.gives} was not rendered: there is no Chromium.`);
  else if (!isLastChance) return section("Mend these", page.faults);
  else if (page.faults.length > 0) context.run.warn(`The ${team.gives} still has faults: ${page.faults.join(" ")}`);
  return "";
}

async function approvalGate({ code, gives }: Team, context: TeamContext, body: Body, draft: number) {
  const { assumption, edited, ...question } = (await code.approvalQuestion?.(context, body, draft)) ?? {
    kind: "approval",
    text: paragraphs(code.document.render(body), "Approve this, or say what to change."),
    label: "Approve",
    assumption: `The ${gives} is approved as written.`,
  };
  const parse = (words: string) => edited?.(words) && { choice: OWN_WORDS, words };
  const changes = await askForChanges(context, `approval-${draft}`, question, assumption, parse);
  return { changes, edited: edited?.(changes) };
}
