// A team that is only files proves a finding with a quotation or a command. From there on it is a check like QA's.

import { z } from "zod";
import { asData } from "../../../agents/guard.ts";
import type { Tool } from "../../../agents/types.ts";
import { maskWithLabels } from "../../../credentials/mask.ts";
import { allSettled } from "../../../lists.ts";
import { paragraphs, plural } from "../../../text.ts";
import { type AppUnderTest, type Measure, withAppUnderTest } from "../../checks/app-under-test.ts";
import { isFirstTime } from "../../checks/attempts.ts";
import { type CheckContext, type Examination, runCheck } from "../../checks/check.ts";
import { isSerious, type Suspicion } from "../../checks/confirm.ts";
import { describeChange } from "../../checks/orchestrator.ts";
import { inEmptyFolder } from "../../checks/program-use.ts";
import { combineResults } from "../../checks/results.ts";
import type { Replay } from "../../checks/steps.ts";
import { NOT_RUN } from "../../checks/still-works.ts";
import { baseOf, type Subject } from "../../checks/subject.ts";
import { describeLastRound } from "../../checks/tester.ts";
import { sentences } from "../../checks/wording.ts";
import { type CheckSummary, Severity } from "../../documents.ts";
import { requireSpecialist } from "../../specialists.ts";
import { judgedCommit } from "../../verdicts.ts";
import type { TeamContext } from "../types.ts";

const ReportedFinding = z.object({
  title: z.string().min(1),
  severity: Severity.describe("A critical or high finding blocks, but only if its proof holds."),
  problem: z.string().describe("What is wrong, and what should be true instead."),
  file: z.string().optional().describe("With `quote`, one kind of proof."),
  quote: z
    .string()
    .optional()
    .describe("The offending code, copied exactly: the change added it, and a fix removes it."),
  command: z.string().optional().describe("The other kind of proof: it fails now, and will pass after a fix."),
  sameAs: z.string().optional().describe("The id of the earlier finding that this is, if any."),
});
type ReportedFinding = z.infer<typeof ReportedFinding>;

const Judgement = z.object({
  summary: z.string(),
  findings: z.array(ReportedFinding).max(30),
  withdrawn: z.array(z.string()).optional().describe("The ids of carried findings that no longer apply."),
});

interface JudgementRequest {
  key: string;
  task: string;
  tools: Tool[];
  /** Why a lack of findings would prove nothing, such as a specialist that gave no report. */
  inconclusive?: string;
  /** Who looked, besides the orchestrator. */
  detail?: string;
}

/** The orchestrator reports findings, and code gives the verdict from those that it can reproduce. */
export function judgeCommit(context: TeamContext, request: JudgementRequest): Promise<CheckSummary> {
  const { run, team, documents, workspace, settings } = context;
  const subject: Subject = { commit: judgedCommit(context), base: baseOf(context), surface: "cli", routes: [] };
  return withAppUnderTest({ subject, workspace, settings, signal: run.signal }, async (app) => {
    app.measures = { quotation: measureQuotation(app) };
    const result = await runCheck(run.child(request.key), app, {
      name: team.name,
      previous: documents[team.gives] as CheckSummary | undefined,
      examine: (check) => examine({ ...context, run: check.run }, check, request),
    });
    return { ...combineResults(subject.commit, [result]), summary: result.summary ?? "" };
  });
}

async function examine(context: TeamContext, check: CheckContext, request: JudgementRequest): Promise<Examination> {
  const { base, commit } = check.app.subject;
  const diff = base && (await describeChange(context, await context.workspace.diff(base, commit)));
  const { summary, findings, withdrawn } = await requireSpecialist(context, {
    specialist: "orchestrator",
    task: paragraphs(diff, describeLastRound(check), request.task),
    tools: request.tools,
    result: Judgement,
    check: async ({ findings }) =>
      (await isFirstTime(check.run, "rehearsal")) ? objectToProofs(check, findings) : undefined,
  });
  const suspicions = await allSettled(
    findings.map(async (finding): Promise<Suspicion> => {
      const { title, severity, problem, sameAs } = finding;
      const flaw = await flawInProof(check, finding);
      return {
        title,
        severity,
        sameAs,
        detail: paragraphs(problem, flaw),
        replay: flaw ? undefined : proofOf(finding),
      };
    }),
  );
  const detail = sentences(`It reported ${plural(findings.length, "finding")}.`, request.detail);
  return { suspicions, summary, withdrawn, detail, inconclusive: request.inconclusive };
}

async function objectToProofs(check: CheckContext, findings: ReportedFinding[]): Promise<string | undefined> {
  const serious = findings.filter(({ severity }) => isSerious(severity));
  const flaws = await allSettled(serious.map((finding) => flawInProof(check, finding)));
  const lines = serious.flatMap(({ title }, index) => (flaws[index] ? `"${title}": ${flaws[index]}` : []));
  if (lines.length === 0) return undefined;
  const advice = "These proofs do not hold. Mend or withdraw them, and finish again with all your findings.";
  return paragraphs(advice, asData("proofs", lines.join("\n")));
}

function proofOf({ command, file, quote }: ReportedFinding): Replay | undefined {
  if (command)
    return {
      steps: [
        { do: "command", command },
        { do: "expect_reply", status: [0] },
      ],
    };
  return file && quote ? { measure: "quotation", subject: JSON.stringify({ file, quote }) } : undefined;
}

/** Why a finding's proof shows nothing about this commit, if so. */
async function flawInProof(check: CheckContext, finding: ReportedFinding): Promise<string | undefined> {
  const { command, file, quote = "" } = finding;
  const proof = proofOf(finding);
  if (!proof) return "It has neither a quotation nor a command.";
  if (command) return flawInCommand(check, command);
  if ((quote.match(WORD)?.length ?? 0) < 2) return "A single word proves nothing. Quote the whole offending statement.";
  const { outcome } = await check.rehearse(proof);
  return outcome === "reproduced" ? undefined : `The change did not add that text to ${file}.`;
}

/** A command that fails in the same way in an empty folder, such as `exit 1`, says nothing about the code. */
async function flawInCommand({ run, app: { workspace } }: CheckContext, command: string): Promise<string | undefined> {
  const tryIt = async () => {
    const here = await workspace.exec(command, { readOnly: true });
    if (here.exitCode === 0) return "The command passes.";
    if (here.exitCode === null || NOT_RUN.includes(here.exitCode)) return "The command could not be run to its end.";
    const elsewhere = await workspace.exec(inEmptyFolder(command), { readOnly: true });
    const isSame = elsewhere.exitCode === here.exitCode && elsewhere.output === here.output;
    return isSame ? "The command fails in the same way with no repository. Have it print what it finds." : "";
  };
  return (await run.step("try-command", tryIt, { kind: "tool", input: command })) || undefined;
}

const WORD = /\p{Ideographic}|[\p{L}\p{N}_]+/gu;
const WORD_OR_SIGN = new RegExp(`${WORD.source}|\\S`, "gu");

/** Whole words and signs, so that a quotation matches no part of a word, and reformatting its line is no fix. */
const spaced = (text: string): string => ` ${text.match(WORD_OR_SIGN)?.join("  ")} `;

/** A quotation shows a fault while its file holds it more often than before the change. */
function measureQuotation({ workspace, subject: { base } }: AppUnderTest): Measure {
  return async (subject, commit) => {
    const { file, quote } = JSON.parse(subject) as { file: string; quote: string };
    const timesAt = async (revision: string | null) => {
      const text = (revision && (await workspace.readAt(revision, file))) || "";
      // The model may have read the file with its secrets masked.
      return Math.max(...[text, maskWithLabels(text)].map((each) => spaced(each).split(spaced(quote)).length - 1));
    };
    return (await timesAt(commit)) > (await timesAt(base)) ? `${file} holds: ${quote}` : undefined;
  };
}
