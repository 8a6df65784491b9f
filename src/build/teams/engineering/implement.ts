import { z } from "zod";
import { paragraphs } from "../../../text.ts";
import { objectIf, objectionForAgent, objectionForUser } from "../../gates/objections.ts";
import { describeFailedChecks, newlyFailingChecks } from "../../gates/project-checks.ts";
import { regressionGate } from "../../gates/test-report.ts";
import { passGate, provenTests } from "../../gates/tests.ts";
import { noWorseGate } from "../../gates/unseen.ts";
import { headStart } from "../../head-start.ts";
import { section } from "../../render.ts";
import { proofGate } from "../../review/mend.ts";
import { runSpecialist } from "../../specialists.ts";
import { startFailure, testTree } from "../../test-worktree.ts";
import { readTools, writeTools } from "../../tools/index.ts";
import { changesInContext, describeRequest, describeSuite, groundwork } from "./briefing.ts";
import { type EngineeringJob, phase, stopEngineering, type WorkSoFar } from "./job.ts";
import { engineerLock, isUnseen } from "./locks.ts";
import { reviseTests } from "./test-author.ts";

const MOST_DISPUTES = 2;
const BUILD = "Build this job.";
const NEEDS_TESTS = "This job has no test yet, and it changes more than documentation and comments, so it needs one.";

const CodeReport = z.object({
  report: z.string().describe("What you changed and why, in a few sentences."),
  wrongTest: z
    .string()
    .nullish()
    .describe("Only if a test is at fault: which one, and the evidence. It goes to the test author."),
});

const IntegrationReport = z.object({ report: z.string().describe("What you checked, and what you mended.") });

/** What the engineer is told of the work so far. */
type Handed = Pick<WorkSoFar, "plan" | "authorReport">;

/** The engineer works until the gate is passed. A test that it calls wrong goes to the test author. */
export async function implement(
  job: EngineeringJob,
  key: string,
  before: WorkSoFar,
  { findings, meanwhile }: { findings?: string; meanwhile?(): void },
): Promise<WorkSoFar> {
  const label = findings ? "Fixing review findings" : "Writing the code";
  const task = findings ? paragraphs("Fix these blocking review findings.", findings) : BUILD;
  let work = before;
  for (let disputes = 0; ; disputes++) {
    const { report, wrongTest } = await phase(job, `${key}-${disputes + 1}`, label, (job) =>
      engineer(job, work, task, disputes === 0 ? meanwhile : undefined),
    );
    if (!wrongTest && (await lacksTests(job, work))) {
      work = await reviseTests(job, `${key}-late-tests`, work, NEEDS_TESTS);
      if (await objection(job, work)) continue;
    }
    if (!wrongTest) return { ...work, engineerReport: report };
    if (disputes >= MOST_DISPUTES)
      throw stopEngineering(job, "The engineer and the test author cannot agree.", wrongTest);
    const dispute = section("The engineer says that a test is wrong", wrongTest);
    work = await reviseTests(job, `${key}-dispute-${disputes + 1}`, work, dispute);
  }
}

/** Asks for the first reply that `implement` will need under `key`. */
export function startEngineer(job: EngineeringJob, key: string, work: Handed): Promise<void> {
  return headStart(job.runner, async (runner) =>
    runSpecialist({ ...job, runner, run: job.run.child(`${key}-1`) }, await briefEngineer(job, work, BUILD)),
  );
}

async function briefEngineer(job: EngineeringJob, { plan, authorReport }: Handed, task: string) {
  return {
    specialist: "engineer",
    task: paragraphs(task, await groundwork(job, plan), section("From the test author", authorReport)),
    ...withTestsLocked(job),
    result: CodeReport,
  };
}

/** `meanwhile` may go on while its first try is tested. Nobody waits for it. */
async function engineer(job: EngineeringJob, work: WorkSoFar, task: string, meanwhile?: () => void) {
  let tries = 0;
  const outcome = await runSpecialist(job, {
    ...(await briefEngineer(job, work, task)),
    async check({ wrongTest }) {
      if (wrongTest || (await lacksTests(job, work))) return undefined;
      if (tries++ === 0) meanwhile?.();
      return objection(job, work);
    },
  });
  if (outcome.ok) return outcome.value;
  throw await unfinished(job, work, `The engineer did not finish. ${outcome.reason}`);
}

const lacksTests = async (job: EngineeringJob, { untested }: WorkSoFar) => untested && !(await isUnseen(job));

export function integrate(job: EngineeringJob, work: WorkSoFar): Promise<void> {
  return phase(job, "integrate", "Integrating", async (job) => {
    const outcome = await runSpecialist(job, {
      specialist: "integrator",
      task: paragraphs(
        "Check that this change is wired in.",
        describeRequest(job),
        describeSuite(job),
        await changesInContext(job),
      ),
      ...withTestsLocked(job),
      result: IntegrationReport,
      check: () => objection(job, work),
    });
    if (!outcome.ok) throw await unfinished(job, work, `The integrator did not finish. ${outcome.reason}`);
  });
}

function withTestsLocked(job: EngineeringJob) {
  const { workspace } = job;
  return { tools: [...readTools(workspace), ...writeTools(workspace, engineerLock(job))], canWrite: true };
}

/** The gate on the workspace's tree: the suite, a regression test for each finding, the project's checks, and an app that starts. */
export async function runCodeGate(job: EngineeringJob, { runs, regressions, treeBeforeCode, untested }: WorkSoFar) {
  const green = await testTree(job, job.workspace.tree);
  const proven = provenTests(runs, green);
  const needsNoTest = untested && (await isUnseen(job));
  const objections = needsNoTest ? noWorseGate(runs.start, green) : passGate(runs, green);
  if (objections.length === 0 && !needsNoTest) objections.push(...regressionGate(job.rework, regressions, proven));
  if (objections.length === 0) objections.push(...(await proofGate(job, green)));
  const isUntouched = job.workspace.tree === treeBeforeCode;
  objections.push(...objectIf(isUntouched && job.refactoring, "No code has changed, so nothing is refactored yet."));
  objections.push(...objectIf(isUntouched && needsNoTest, "No file has changed yet."));
  const failing = objections.length === 0 ? await newlyFailingChecks(job, job.startTree, job.workspace.tree) : [];
  if (failing.length > 0) {
    const rule = `The tests pass, but the project's own checks fail: ${failing.map(({ name }) => name).join(", ")}. A fault in a test file is the test author's to mend: report it as a wrong test.`;
    return { green, proven, objections: [{ rule }], output: describeFailedChecks(failing) };
  }
  const failure = objections.length === 0 ? await startFailure(job) : null;
  objections.push(...objectIf(failure !== null, "The tests pass, but the app does not start with the recipe."));
  return { green, proven, objections, output: failure ?? green.output };
}

async function objection(job: EngineeringJob, work: WorkSoFar): Promise<string | undefined> {
  const { objections, output } = await runCodeGate(job, work);
  return objectionForAgent(objections, output);
}

async function unfinished(job: EngineeringJob, work: WorkSoFar, reason: string) {
  return stopEngineering(job, reason, objectionForUser((await runCodeGate(job, work)).objections));
}
