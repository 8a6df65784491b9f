// The judge's check of a report against the real files. It sees nothing of how the report was made or verified.
import { z } from "zod";
import { asData } from "../../agents/guard.ts";
import type { Run } from "../../engine/types.ts";
import { bullets, paragraphs } from "../../text.ts";
import { type CitedReport, sourceLabel } from "../reports/cited.ts";
import { excerptsFor } from "../reports/excerpts.ts";
import { type CitedStatement, statementsOf } from "../reports/statements.ts";
import { askJudge, type Judge, unlessEachOnce } from "./ask.ts";

export interface JudgedStatement {
  text: string;
  verdict: "supported" | "unsupported" | "uncited" | "no-claim";
  /** Why it is unsupported. */
  why?: string;
  /** Why it is wrong or misleading, if it is. */
  wrong?: string;
}

const numbers = z.array(z.int());
const objections = z.array(z.object({ n: z.int(), why: z.string() }));
const Verdicts = z.object({
  backed: numbers,
  follows: numbers,
  unsupported: objections,
  uncited: numbers,
  noClaim: numbers,
  wrong: objections,
});

export async function judgeStatements(run: Run, judge: Judge, topic: string, report: CitedReport, corpus: string) {
  const statements = statementsOf(report.text);
  if (statements.length === 0) return [];
  const lines = statements.map(({ text, cites, under }, index) =>
    [
      under && `\n${under}\n`,
      `${index + 1}. ${text} `,
      cites.map((number) => `[${number}]`).join("") || "[no citation]",
    ].join(""),
  );
  const verdicts = await askJudge(run, judge, {
    name: "statements",
    task: paragraphs(
      asData("request", topic),
      asData("statements", lines.join("\n").trim()),
      asData("sources", bullets(report.sources.map(sourceLabel))),
      await run.step("excerpts", () => excerptsFor(statements, report.sources, corpus)),
    ),
    folder: corpus,
    result: Verdicts,
    check: ({ backed, follows, unsupported, uncited, noClaim }) =>
      unlessEachOnce(statements, [...backed, ...follows, ...unsupported.map(({ n }) => n), ...uncited, ...noClaim]),
  });
  return verdicts && statements.map((statement, index) => verdictOn(statement, index + 1, verdicts));
}

function verdictOn({ text, cites }: CitedStatement, n: number, verdicts: z.infer<typeof Verdicts>): JudgedStatement {
  const judged = { text, wrong: verdicts.wrong.find((it) => it.n === n)?.why };
  const objection = verdicts.unsupported.find((it) => it.n === n);
  if (objection) return { ...judged, verdict: "unsupported", why: objection.why };
  if (verdicts.noClaim.includes(n)) return { ...judged, verdict: "no-claim" };
  if (verdicts.follows.includes(n)) return { ...judged, verdict: "supported" };
  // Code knows whether it cites anything, whatever the judge says.
  if (cites.length === 0) return { ...judged, verdict: "uncited" };
  return verdicts.backed.includes(n)
    ? { ...judged, verdict: "supported" }
    : { ...judged, verdict: "unsupported", why: "Its sources do not cover it." };
}
