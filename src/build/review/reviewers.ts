// Reviewers read the diff. What they suspect blocks only once code has seen its test fail.
import pLimit from "p-limit";
import { z } from "zod";
import { asData } from "../../agents/guard.ts";
import { defineTool, type Tool } from "../../agents/types.ts";
import { allSettled } from "../../lists.ts";
import { oneLine, paragraphs } from "../../text.ts";
import type { TestRun } from "../../workspace/types.ts";
import { isFirstTime } from "../checks/attempts.ts";
import { shortId } from "../checks/replay.ts";
import { sentences, verbatim } from "../checks/wording.ts";
import { type Finding, Severity } from "../documents.ts";
import { isDocumentation } from "../gates/unseen.ts";
import { section } from "../render.ts";
import { runSpecialist } from "../specialists.ts";
import { readTools, runTool } from "../tools/index.ts";
import { describeFiles, describeIntent, describeSurroundings, describeTestLayout, locate } from "./change.ts";
import type { ReviewJob, ReviewPart } from "./job.ts";
import { type ProofTrial, TestFile, tryTest } from "./proof.ts";
import { describeSuite, type SuiteReview } from "./suite.ts";

const MOST_AT_ONCE = 4;
const SHORTEST_QUOTATION = 10;

const Suspected = z.object({
  title: z.string().min(1).max(200).describe("The fault in one line: what goes wrong, and when."),
  severity: Severity,
  file: z.string().describe("Where the cause is."),
  lineText: z.string().max(500).describe("The line at fault, copied exactly. It may be one that the change removes."),
  detail: z.string().max(1500).describe("An input, what it gives, what it should give, and how to mend it."),
  test: TestFile.optional().describe("The proof. Without one, the finding is a remark."),
  asked: z
    .string()
    .max(500)
    .optional()
    .describe("For a test that cannot pass on the base: the brief's exact words that ask for what it expects."),
});
type Suspected = z.infer<typeof Suspected>;

const Report = z.object({
  summary: z.string().max(500).describe("What you checked, in a sentence."),
  findings: z.array(Suspected).max(10),
});

const REPORTING = `## Reporting

A finding blocks only with a proof: a new test file that Conductor runs with the project's suite. It must fail on the
branch, and either pass on the base or check something that the brief asks for. Test behaviour through the interface
that callers use, one fault to a file, with helpers that the base has too. \`finish\` runs every proof and tells you of
any that does not hold, so you need \`TryTest\` only when you are in doubt.

Give a proof for each fault that a maintainer would want mended before merging. A change of behaviour that the brief
intends is no fault, and nor is a problem that the base has too. The rest are remarks: at most three, and only those
worth an author's time. An empty list is the right report on a sound change.`;

const OUTCOMES: Record<ProofTrial["outcome"], string> = {
  regression: "It fails on the branch and passes on the base.",
  fails: "It fails on the branch, and does not pass on the base either.",
  unproven: "It proves nothing.",
};

/** Each reviewer reads each part of the diff. Documentation alone needs only the first. */
export async function askReviewers(job: ReviewJob, parts: string[], suite: SuiteReview): Promise<ReviewPart[]> {
  const reviewers = job.changes.every(({ path }) => isDocumentation(path, job.recipe))
    ? ["behaviour"]
    : ["behaviour", "safety"];
  const limit = pLimit(MOST_AT_ONCE);
  const reviews = parts.flatMap((part, index) =>
    reviewers.map((reviewer) => {
      const name = parts.length > 1 ? `${reviewer}-${index + 1}` : reviewer;
      const share = parts.length > 1 ? `, part ${index + 1} of ${parts.length}. Others read the rest` : "";
      return limit(() =>
        job.run.step(name, async (run) => {
          const task = paragraphs(
            describeIntent(job),
            section("What Conductor has run", asData("results", describeSuite(suite))),
            describeFiles(job),
            section(`The diff${share}`, asData("git", part)),
            await run.step("surroundings", () => describeSurroundings(job, part)),
          );
          return review({ ...job, run }, { reviewer, name, task, onBranch: suite.onBranch });
        }),
      );
    }),
  );
  return allSettled(reviews);
}

interface Assignment {
  reviewer: string;
  /** Of its check. */
  name: string;
  task: string;
  onBranch?: TestRun;
}

async function review(job: ReviewJob, { reviewer, name, task, onBranch }: Assignment): Promise<ReviewPart> {
  const { run, workspace } = job;
  const prove = (suspected: Suspected) => proofOf(job, onBranch, suspected);

  // A reviewer gets one chance to mend its proofs. After that, what is unproven is a remark.
  async function objectTo({ findings }: z.infer<typeof Report>): Promise<string | undefined> {
    const proofs = await allSettled(findings.map(prove));
    const problems = proofs.flatMap((proof, index) =>
      proof?.holds === false ? `"${findings[index]?.title}": ${proof.evidence}` : [],
    );
    if (problems.length === 0 || !(await isFirstTime(run, "rehearsal"))) return undefined;
    const advice = "These proofs do not hold. Mend or drop them, and finish again with all your findings.";
    return paragraphs(advice, asData("tests", paragraphs(...problems)));
  }

  const outcome = await runSpecialist(job, {
    specialist: reviewer,
    task: onBranch
      ? paragraphs(task, await describeTestLayout(job), REPORTING)
      : paragraphs(task, "No test can be run on this branch, so give none. Report what you find by reading."),
    tools: [...readTools(workspace), ...(onBranch ? [runTool(workspace), tryTool(job, onBranch)] : [])],
    result: Report,
    check: objectTo,
  });
  if (!outcome.ok) {
    const detail = `The reviewer stopped. ${outcome.reason}`;
    return { checks: [{ name, status: "inconclusive", detail }], findings: [] };
  }

  const findings = await allSettled(
    outcome.value.findings.map(async (suspected): Promise<Finding> => {
      const { title, severity, file, lineText, detail, test } = suspected;
      const proof = await prove(suspected);
      return {
        id: shortId([name, suspected]),
        check: name,
        title,
        severity,
        ...(await locate(job, file, lineText)),
        steps: [],
        evidence: paragraphs(detail, proof && (proof.holds ? proof.evidence : "Its test proved nothing.")),
        screenshots: [],
        blocking: proof?.holds === true && severity !== "low",
        test: proof?.holds ? test : undefined,
      };
    }),
  );
  return {
    checks: [{ name, status: "pass", detail: outcome.value.summary }],
    findings,
    debatable: findings.map(({ id }) => id),
    confidential: reviewer === "safety",
  };
}

async function proofOf(job: ReviewJob, onBranch: TestRun | undefined, { test, asked = "" }: Suspected) {
  if (!test || !onBranch) return undefined;
  const { outcome, detail } = await tryTest(job, onBranch, test);
  const words = oneLine(asked);
  const isAsked = words.length >= SHORTEST_QUOTATION && oneLine(job.intent).toLowerCase().includes(words.toLowerCase());
  if (outcome === "regression" || (outcome === "fails" && isAsked)) {
    const ground = outcome === "fails" && `The brief asks for it: "${words}".`;
    const ran = sentences("Conductor ran the test.", OUTCOMES[outcome], ground);
    return { holds: true, evidence: paragraphs(ran, verbatim(detail)) };
  }
  const lacking = outcome === "fails" && "So it needs, in `asked`, the brief's exact words that ask for this.";
  return { holds: false, evidence: paragraphs(sentences(OUTCOMES[outcome], lacking), detail) };
}

function tryTool(job: ReviewJob, onBranch: TestRun): Tool {
  return defineTool({
    name: "TryTest",
    description: "Runs a new test file on the branch and, if it fails there, on the base. The file is not kept.",
    input: TestFile,
    async execute(file) {
      const { outcome, detail } = await tryTest(job, onBranch, file);
      return paragraphs(OUTCOMES[outcome], detail);
    },
  });
}
