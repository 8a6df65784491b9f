// Whole reports: the shipped workflow, and the simpler arrangements that it must beat.
import type { Run } from "../../engine/types.ts";
import { sum } from "../../lists.ts";
import { citedSources } from "../../report/citations.ts";
import { renderMarkdown } from "../../report/markdown.ts";
import type { Report } from "../../report/types.ts";
import { planner } from "../../research/planner.ts";
import { assembleReport } from "../../research/publisher.ts";
import { wordsOf } from "../../sources/terms.ts";
import { isChosen, ONE_SEARCH, PREFERRED, RESEARCH_ARMS } from "../arms.ts";
import { corpusId } from "../corpus.ts";
import type { EvalCase } from "../data.ts";
import type { Judge } from "../judge/ask.ts";
import { type AuditStatement, auditReport } from "../judge/audit.ts";
import { preference } from "../judge/preference.ts";
import { contextFor, oneSearch, wholeWorkflow } from "../research.ts";
import { share } from "../statistics.ts";
import { marksOf, trial } from "../trial.ts";
import type { Sample, Samples, Score, Suite, SuiteSetup, Trial } from "../types.ts";
import { backedShare, titled } from "./researcher.ts";
import { goldRecall } from "./retrieval.ts";

/** A report without anything that tells which arm wrote it: no title, notices, verdicts or list of gaps. */
interface Written extends EvalCase<"questions"> {
  plan: string[];
  text: string;
  /** The report as its reader gets it, which the judge never sees. */
  markdown?: string;
  statements: AuditStatement[];
  /** The corpus ids of the sources that it cites. */
  found: string[];
  /** Code found no answer, and the report says so in a notice. */
  declined: boolean;
}

const judged: Score = { needs: ["model", "judge"] };
const SCORES = {
  "cited sentences supported": judged,
  "citation recall": judged,
  "citation precision": judged,
  "supported claims per report": { ...judged, count: true },
  "plan coverage": judged,
  "correct answers": judged,
  "says when there is no answer": judged,
  [PREFERRED]: judged,
  "all gold sources cited": { needs: ["model"] },
  words: { needs: ["model"], count: true, better: "neither" },
} satisfies Record<string, Score>;
type Name = keyof typeof SCORES;
type Marks = Samples<Name>;

const ANSWER_CREDIT = { right: 1, partly: 0.5, wrong: 0, none: null };

export const writerSuite: Suite<Written, Name> = {
  cases: "questions",
  needsCorpus: true,
  scores: SCORES,

  async run(run, setup) {
    const questions = setup.context.runner ? setup.cases.questions : [];
    return (await Promise.all(questions.map((item) => writeEachWay(run, item, setup)))).flat();
  },

  async score(run, trials, { judge }) {
    const marks = trials.map(async (own) => {
      const byJudge = judge ? await Promise.all([audit(run, judge, own.output), prefer(run, judge, own, trials)]) : [];
      return marksOf<Name>(own, byCode(own.output), ...byJudge);
    });
    return (await Promise.all(marks)).flat();
  },
};

/** The arms start together, so each waits for the calls that it shares and its time is its own. */
async function writeEachWay(
  run: Run,
  item: EvalCase<"questions">,
  { context, input }: SuiteSetup,
): Promise<Trial<Written>[]> {
  const { id, question } = item;
  // The plan sets the length and the questions that every arm is held to. Only arms that use it are billed for it.
  const planned = trial(run, { arm: "plan", id }, (run) => planner(run, {}, contextFor(context, question)));
  const arms = Object.entries(RESEARCH_ARMS).filter(([arm]) => isChosen(arm, input.arms));
  const written = arms.map(async ([arm, { arrangement }]) => {
    const own = contextFor(context, question, arrangement);
    const lent = arm === ONE_SEARCH ? (await planned).output.plan : undefined;
    return trial(run, { arm, id }, async (run) => {
      const state = await (lent ? oneSearch(run, lent, own) : wholeWorkflow(run, own));
      const plan = (await planned).output.plan.questions.map(({ text }) => text);
      return writtenFrom(item, plan, state && assembleReport(state, own));
    });
  });
  return (await Promise.all([Promise.all(written), planned]))[0];
}

export function writtenFrom(item: EvalCase<"questions">, plan: string[], report: Report | undefined): Written {
  const markdown = report && renderMarkdown(report);
  if (!report || report.extracts === "no-answer") {
    return { ...item, plan, markdown, text: "No answer was found.", statements: [], found: [], declined: true };
  }
  const passages = new Map(report.passages.map((passage) => [passage.id, titled(passage, report)]));
  const blocks = report.sections.flatMap((section) => section.blocks);
  const statements = blocks.flatMap((block) =>
    block.sentences.map(({ text, passageIds }) => ({
      text: block.type === "table" ? `(Row under ${block.header.join(" | ")}) ${text}` : text,
      cites: passageIds.flatMap((id) => passages.get(id) ?? []),
    })),
  );
  const text = report.sections
    .flatMap((section) => [section.heading ? `## ${section.heading}` : [], section.blocks.map(proseOf)].flat())
    .join("\n\n");
  return { ...item, plan, markdown, text, statements, found: citedSources(report).map(corpusId), declined: false };
}

function proseOf(block: Report["sections"][number]["blocks"][number]): string {
  const lines = block.sentences.map(({ text }) => (block.type === "list" ? `- ${text}` : text));
  if (block.type === "table") return [block.header.join(" | "), ...lines].join("\n");
  return lines.join(block.type === "paragraph" ? " " : "\n");
}

function byCode(written: Written): Marks {
  const gold = goldRecall(written);
  return {
    "all gold sources cited": written.gold_ids.length > 0 && { ...gold, value: Number(gold.value === 1) },
    words: { value: wordsOf(written.text).length },
  };
}

const NOTHING_WRITTEN = { statements: [], covered: [], declines: true, answer: "wrong" as const };

async function audit(run: Run, judge: Judge, written: Written): Promise<Marks> {
  const { question: topic, plan, answers, answerable, text, statements } = written;
  const verdict = written.declined
    ? NOTHING_WRITTEN
    : await auditReport(run, judge, { topic, statements, questions: plan, answers });
  const audited = verdict?.statements ?? statements.map((statement) => ({ ...statement, idle: 0, verdict: undefined }));
  const cited = audited.filter(({ cites, verdict }) => cites.length > 0 && verdict !== "no-claim");
  const backed = cited.filter(({ verdict }) => verdict === "backed");
  const citations = sum(cited.filter(({ verdict }) => verdict).map(({ cites }) => cites.length));
  const useful = sum(backed.map(({ cites, idle }) => cites.length - idle));
  const open = plan.filter((_, index) => !verdict?.covered.some((number) => number === index + 1));
  const ifRead = (sample: Omit<Sample, "id">) => (verdict ? sample : { value: null });
  const note = [topic, ...answers.slice(0, 1).map((answer) => `Reference: ${answer}`), text].join("\n\n");
  return {
    "cited sentences supported": backedShare(cited),
    "citation recall": backedShare(audited),
    "citation precision": ifRead(share(useful, citations)),
    "supported claims per report": answerable && ifRead({ value: backed.length }),
    "plan coverage":
      answerable && ifRead({ ...share(plan.length - open.length, plan.length), note: `Left open: ${open.join(" ")}` }),
    "correct answers": answerable && answers.length > 0 && { value: ANSWER_CREDIT[verdict?.answer ?? "none"], note },
    "says when there is no answer": !answerable && ifRead({ value: Number(verdict?.declines), note }),
  };
}

async function prefer(run: Run, judge: Judge, { arm, id, output }: Trial<Written>, all: Trial<Written>[]) {
  const { against, preference: isAsked } = RESEARCH_ARMS[arm] ?? {};
  const rival = isAsked && all.find((other) => other.id === id && other.arm === against);
  if (!rival) return {};
  const pair = { topic: output.question, text: output.text, rival: rival.output.text };
  return { [PREFERRED]: await preference(run, judge, pair) } satisfies Marks;
}
