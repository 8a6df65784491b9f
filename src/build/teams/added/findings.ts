import { z } from "zod";
import { trimMiddle } from "../../../agents/guard.ts";
import { maskWithLabels } from "../../../credentials/mask.ts";
import { paragraphs } from "../../../text.ts";
import { isSerious } from "../../checks/confirm.ts";
import { shortId } from "../../checks/replay.ts";
import { type Check, type CheckSummary, type Finding, Severity, verdictOf } from "../../documents.ts";
import { judgedCommit } from "../../verdicts.ts";
import type { TeamContext } from "../types.ts";

/** The shell's own codes for a command that it could not run, which prove nothing about the feature. */
const NOT_RUN = [null, 126, 127];

const Claim = z.object({
  title: z.string().min(1),
  severity: Severity.describe("A critical or high finding blocks, but only if its proof holds."),
  problem: z.string().describe("What is wrong, and what should be true instead."),
  file: z.string().optional().describe("With `quote`, one kind of proof."),
  quote: z.string().optional().describe("The offending text, copied exactly from the file."),
  command: z.string().optional().describe("The other kind of proof: it fails now, and will pass after a fix."),
});
type Claim = z.infer<typeof Claim>;

export const Judgement = z.object({ summary: z.string(), findings: z.array(Claim).max(30) });

/** Turns a model's judgement into a verdict. A finding blocks only when Conductor sees its proof for itself. */
export function proveFindings(
  context: TeamContext,
  key: string,
  judgement: z.infer<typeof Judgement>,
  unfinished: Check[],
): Promise<CheckSummary> {
  const commit = judgedCommit(context);
  const prove = async (): Promise<CheckSummary> => {
    const findings: Finding[] = [];
    for (const claim of judgement.findings) {
      const proof = await proofOf(context, commit, claim);
      const identity = claim.command ?? (claim.quote ? `${claim.file}:${claim.quote}` : claim.title);
      findings.push({
        id: shortId([context.team.name, identity]),
        check: context.team.name,
        title: claim.title,
        severity: claim.severity,
        steps: [],
        evidence: paragraphs(claim.problem, proof ?? "Conductor could not reproduce this."),
        screenshots: [],
        blocking: proof !== undefined && isSerious(claim.severity),
      });
    }
    const status = findings.some(({ blocking }) => blocking) ? "fail" : "pass";
    const checks: Check[] = [{ name: "review", status, detail: `Findings: ${findings.length}.` }, ...unfinished];
    return { commit, verdict: verdictOf({ checks, findings }), summary: judgement.summary, checks, findings };
  };
  return context.run.step(key, prove, { kind: "tool", input: { commit, judgement } });
}

async function proofOf({ workspace }: TeamContext, commit: string, claim: Claim): Promise<string | undefined> {
  const { command, file, quote } = claim;
  if (command) {
    const { exitCode, output } = await workspace.exec(command, { readOnly: true });
    if (exitCode === 0 || NOT_RUN.includes(exitCode)) return undefined;
    return `\`${command}\` exits with ${exitCode}:\n${trimMiddle(maskWithLabels(output), 2000)}`;
  }
  if (!file || !quote?.trim()) return undefined;
  const text = (await workspace.readAt(commit, file)) ?? "";
  // The model read the file with its secrets masked.
  return text.includes(quote) || maskWithLabels(text).includes(quote)
    ? `${file} holds: ${maskWithLabels(quote)}`
    : undefined;
}
