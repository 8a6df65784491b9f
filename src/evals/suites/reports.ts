// Whole reports over a folder of real files: Conductor's, and those of one agent with a shell.
import type { Run } from "../../engine/types.ts";
import { sum } from "../../lists.ts";
import { bullets } from "../../text.ts";
import { ONE_AGENT } from "../arms.ts";
import type { EvalCase } from "../data.ts";
import type { Judge } from "../judge/ask.ts";
import { searchForGaps } from "../judge/gaps.ts";
import { type MarkedPoint, markKeyPoints } from "../judge/key-points.ts";
import { preference } from "../judge/preference.ts";
import { judgeStatements } from "../judge/statements.ts";
import { withSources } from "../reports/cited.ts";
import { SIZE_SCORES, sizeOf, type Written, writeBothWays } from "../reports/written.ts";
import { share } from "../statistics.ts";
import { marksOf } from "../trial.ts";
import { type Samples, type Score, SHIPPED, type Suite, type Trial } from "../types.ts";

type Output = Written<EvalCase<"topics">>;

const judged: Score = { needs: ["model", "judge"] };
const faults: Score = { ...judged, count: true, better: "lower" };
const SCORES = {
  "key points made": judged,
  "vital points made": judged,
  "false gaps": faults,
  "wrong or misleading statements": faults,
  "statements supported": judged,
  "uncited factual sentences": faults,
  "preferred to one-agent": judged,
  ...SIZE_SCORES,
};
type Name = keyof typeof SCORES;

const UNSCORED = { value: null };

export const reportsSuite: Suite<Output, Name> = {
  cases: "topics",
  field: "points",
  needsCorpus: true,
  scores: SCORES,

  run: (run, setup) => writeBothWays(run, setup.cases.topics, ({ topic }) => topic, setup),

  async score(run, trials, { judge }) {
    const marks = trials.map(async (own) => {
      const step = run.child(`${own.id}/${own.arm}`);
      const byJudge = judge
        ? await Promise.all([
            pointsAndGaps(step, judge, own.output),
            statements(step, judge, own.output),
            prefer(step, judge, own, trials),
          ])
        : [];
      return marksOf<Name>(own, sizeOf(own), ...byJudge);
    });
    return (await Promise.all(marks)).flat();
  },
};

async function pointsAndGaps(run: Run, judge: Judge, { item, text, corpus }: Output): Promise<Samples<Name>> {
  const marked = await markKeyPoints(run, judge, item, text);
  if (!marked) return { "key points made": UNSCORED, "vital points made": UNSCORED, "false gaps": UNSCORED };
  const gaps = await searchForGaps(run, judge, item.topic, marked.gaps, corpus);
  const vital = marked.points.filter((point) => point.vital);
  const lost = marked.points.filter(({ credit }) => credit < 1).map(describeLoss);
  return {
    "key points made": { ...creditOf(marked.points), note: bullets(lost) },
    "vital points made": vital.length > 0 && creditOf(vital),
    "false gaps": gaps
      ? {
          value: gaps.filter(({ found }) => found).length,
          note: bullets(gaps.map(({ gap, found, why }) => `${found ? "False" : "True"} gap: ${gap}\n  Judge: ${why}`)),
        }
      : UNSCORED,
  };
}

const creditOf = (points: MarkedPoint[]) => share(sum(points.map(({ credit }) => credit)), points.length);

function describeLoss({ point, vital, credit, why }: MarkedPoint): string {
  return `${credit > 0 ? "Partly made" : "Lost"}${vital ? ", vital" : ""}: ${point}\n  Judge: ${why}`;
}

async function statements(run: Run, judge: Judge, output: Output): Promise<Samples<Name>> {
  const all = await judgeStatements(run, judge, output.item.topic, output, output.corpus);
  if (!all) {
    return {
      "wrong or misleading statements": UNSCORED,
      "statements supported": UNSCORED,
      "uncited factual sentences": UNSCORED,
    };
  }
  const found = (wanted: string) => all.filter(({ verdict }) => verdict === wanted);
  const [supported, unsupported, uncited] = [found("supported"), found("unsupported"), found("uncited")];
  const wrong = all.filter((statement) => statement.wrong !== undefined);
  return {
    "wrong or misleading statements": {
      value: wrong.length,
      note: bullets(wrong.map((it) => `${it.text}\n  Judge: ${it.wrong}`)),
    },
    "statements supported": {
      ...share(supported.length, supported.length + unsupported.length),
      note: bullets(unsupported.map(({ text, why }) => `${text}\n  Judge: ${why}`)),
    },
    "uncited factual sentences": { value: uncited.length, note: bullets(uncited.map(({ text }) => text)) },
  };
}

async function prefer(run: Run, judge: Judge, own: Trial<Output>, all: Trial<Output>[]): Promise<Samples<Name>> {
  const rival = all.find(({ id, arm }) => id === own.id && arm === ONE_AGENT);
  if (own.arm !== SHIPPED || !rival) return {};
  const pair = { topic: own.output.item.topic, text: withSources(own.output), rival: withSources(rival.output) };
  return { "preferred to one-agent": await preference(run, judge, pair, "cited-preference") };
}
