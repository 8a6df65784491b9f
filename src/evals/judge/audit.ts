// The judge's check of statements against their sources. It shares no prompt and no code with the verifier.
import { z } from "zod";
import { asData } from "../../agents/guard.ts";
import type { Run } from "../../engine/types.ts";
import { numbered, paragraphs } from "../../text.ts";
import { askJudge, type Judge } from "./ask.ts";

export interface AuditStatement {
  text: string;
  /** The full text of each source that it cites. */
  cites: string[];
}

export interface Audited extends AuditStatement {
  /** Absent when the judge passed over it, or gave two verdicts. */
  verdict?: "backed" | "unbacked" | "no-claim";
  why?: string;
  /** How many of its citations contribute nothing. */
  idle: number;
}

const lists = z.object({
  backed: z.array(z.int()),
  unbacked: z.array(z.object({ n: z.int(), why: z.string() })),
  noClaim: z.array(z.int()),
  idle: z.array(z.string()),
});
const reportVerdict = lists.extend({
  covered: z.array(z.int()),
  declines: z.boolean(),
  answer: z.enum(["right", "partly", "wrong", "none"]),
});

export async function auditStatements(run: Run, judge: Judge, statements: AuditStatement[]): Promise<Audited[]> {
  const request = { name: "audit", task: exhibit(statements), result: lists };
  return read(statements, await askJudge(run, judge, request));
}

interface ReportAudit {
  topic: string;
  statements: AuditStatement[];
  questions: string[];
  answers: string[];
}

/** One request for all that is asked about a report. */
export async function auditReport(run: Run, judge: Judge, { topic, statements, questions, answers }: ReportAudit) {
  const task = paragraphs(
    asData("topic", topic),
    exhibit(statements),
    asData("reader's questions", numbered(questions)),
    answers.length > 0 && asData("reference answer", answers.join("\nor: ")),
  );
  const request = { name: "report-audit", task, result: reportVerdict };
  const verdict = await askJudge(run, judge, request);
  return verdict && { ...verdict, statements: read(statements, verdict) };
}

function labelsOf(statements: AuditStatement[]): Map<string, string> {
  const sources = [...new Set(statements.flatMap(({ cites }) => cites))];
  return new Map(sources.map((text, index) => [text, `S${index + 1}`]));
}

function exhibit(statements: AuditStatement[]): string {
  const labels = labelsOf(statements);
  const cited = statements.map(({ text, cites }) => [text, ...cites.map((it) => `[${labels.get(it)}]`)].join(" "));
  return paragraphs(...[...labels].map(([text, label]) => asData(label, text)), asData("statements", numbered(cited)));
}

function read(statements: AuditStatement[], reply: z.infer<typeof lists> | undefined): Audited[] {
  const labels = labelsOf(statements);
  return statements.map((statement, index) => {
    const n = index + 1;
    const objection = reply?.unbacked.find((it) => it.n === n);
    const verdicts = [
      reply?.backed.includes(n) && (statement.cites.length > 0 ? "backed" : "unbacked"),
      objection && "unbacked",
      reply?.noClaim.includes(n) && "no-claim",
    ].filter(Boolean) as Audited["verdict"][];
    const idle = statement.cites.filter((text) => reply?.idle.includes(`${n}:${labels.get(text)}`)).length;
    return { ...statement, verdict: verdicts.length === 1 ? verdicts[0] : undefined, why: objection?.why, idle };
  });
}
