import { evidenceOf } from "../../research/evidence.ts";
import { corpusId } from "../corpus.ts";
import type { EvalCase } from "../data.ts";
import { type Audited, type AuditStatement, auditStatements } from "../judge/audit.ts";
import { contextFor, researchRounds } from "../research.ts";
import { share } from "../statistics.ts";
import { trial } from "../trial.ts";
import { type Mark, type Sample, SHIPPED, type Suite } from "../types.ts";
import { goldRecall } from "./retrieval.ts";

type Output = EvalCase<"questions"> & { found: string[]; findings: AuditStatement[] };
type Name = "gold sources kept" | "findings grounded";

export const researcherSuite: Suite<Output, Name> = {
  cases: "questions",
  needsCorpus: true,
  scores: { "gold sources kept": {}, "findings grounded": { needs: ["model", "judge"] } },

  run: (run, { cases, context }) =>
    Promise.all(
      cases.questions.map((item) =>
        trial(run, { arm: SHIPPED, id: item.id }, async (run) => {
          const all = await researchRounds(run, contextFor(context, item.question));
          const findings = all
            .filter(({ summary }) => summary)
            .map((finding) => ({ text: finding.summary, cites: finding.passages.map((it) => titled(it, finding)) }));
          return { ...item, found: evidenceOf(all).sources.map(corpusId), findings };
        }),
      ),
    ),

  async score(run, trials, { judge }) {
    const marks = trials.map(async ({ arm, id, output }) => {
      const own: Mark<Name>[] = [];
      if (output.gold_ids.length > 0) own.push({ arm, id, score: "gold sources kept", ...goldRecall(output) });
      if (judge && output.findings.length > 0) {
        const audited = await auditStatements(run, judge, output.findings);
        own.push({ arm, id, score: "findings grounded", ...backedShare(audited) });
      }
      return own;
    });
    return (await Promise.all(marks)).flat();
  },
};

/** A passage as the judge reads it: under the title and date that the model saw too. */
export function titled(
  { sourceId, heading, text }: { sourceId: string; heading?: string; text: string },
  { sources }: { sources: { id: string; title: string; date?: string }[] },
): string {
  const source = sources.find(({ id }) => id === sourceId);
  return `${[...new Set([source?.title, source?.date, heading])].filter(Boolean).join(", ")}\n${text}`;
}

/** Of the statements that claim something and got a verdict, the share that is backed. */
export function backedShare(statements: Audited[]): Omit<Sample, "id"> {
  if (statements.length > 0 && statements.every(({ verdict }) => !verdict)) return { value: null };
  const backed = statements.filter(({ verdict }) => verdict === "backed");
  const unbacked = statements.filter(({ verdict }) => verdict === "unbacked");
  const note = unbacked.map(({ text, why = "It cites nothing." }) => `${text} (${why})`).join("\n");
  return { ...share(backed.length, backed.length + unbacked.length), note };
}
