// Questions with one right answer, which a known page of a real file holds.
import { z } from "zod";
import { asData } from "../../agents/guard.ts";
import type { Run } from "../../engine/types.ts";
import { paragraphs } from "../../text.ts";
import type { EvalCase } from "../data.ts";
import { askJudge, type Judge } from "../judge/ask.ts";
import { type CitedSource, sourceLabel } from "../reports/cited.ts";
import { citedText } from "../reports/excerpts.ts";
import { statementsOf } from "../reports/statements.ts";
import { SIZE_SCORES, sizeOf, type Written, writeBothWays } from "../reports/written.ts";
import { marksOf } from "../trial.ts";
import type { Samples, Score, Suite } from "../types.ts";

type Output = Written<EvalCase<"questions">>;

const judged: Score = { needs: ["model", "judge"] };
const SCORES = { "right answers": judged, "right, citing a page that bears it out": judged, ...SIZE_SCORES };
type Name = keyof typeof SCORES;

const MOST_PAGES_READ = 8;
const result = z.object({ why: z.string(), right: z.boolean(), borneOut: z.boolean() });

export const answersSuite: Suite<Output, Name> = {
  cases: "questions",
  field: "gold_pages",
  needsCorpus: true,
  scores: SCORES,

  run: (run, setup) => writeBothWays(run, setup.cases.questions, ({ question }) => question, setup),

  async score(run, trials, { judge }) {
    const marks = trials.map(async (own) =>
      marksOf<Name>(own, sizeOf(own), judge ? await judgeAnswer(run, judge, own.output) : {}),
    );
    return (await Promise.all(marks)).flat();
  },
};

/** One request. The judge reads the cited pages only when none of them is a gold one. */
async function judgeAnswer(run: Run, judge: Judge, { item, text, sources, corpus }: Output): Promise<Samples<Name>> {
  const numbers = statementsOf(text).flatMap(({ cites }) => cites);
  const cited = sources.filter(({ number, page }) => page && numbers.includes(number));
  const isGold = ({ file, page }: CitedSource) => item.gold_pages.some((it) => it.file === file && it.page === page);
  const citesGold = cited.some(isGold);
  const pages = citesGold ? [] : cited.slice(0, MOST_PAGES_READ);
  const reference = item.answers.join("\nor: ");
  const task = paragraphs(
    asData("question", item.question),
    asData("reference answer", reference),
    asData("report", text),
    ...(await Promise.all(pages.map(async (page) => asData(sourceLabel(page), await citedText(corpus, page))))),
  );
  const verdict = await askJudge(run, judge, { name: "answer", task, result });
  if (!verdict) return { "right answers": { value: null }, "right, citing a page that bears it out": { value: null } };
  const borneOut = citesGold || (pages.length > 0 && verdict.borneOut);
  const gold = item.gold_pages.map(({ file, page }) => `${file}, p. ${page}`).join("; ");
  return {
    "right answers": {
      value: Number(verdict.right),
      note: `${item.question}\nReference: ${reference}\nJudge: ${verdict.why}`,
    },
    "right, citing a page that bears it out": {
      value: Number(verdict.right && borneOut),
      note: `Gold pages, ${citesGold ? "cited" : "not cited"}: ${gold}`,
    },
  };
}
