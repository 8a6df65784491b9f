// Turns what a user asks for into the two runs of an evaluation.

import { jsonAttachment } from "../engine/attachments.ts";
import type { Budget } from "../engine/types.ts";
import { UsageError } from "../errors.ts";
import { addToGroup } from "../lists.ts";
import { chooseModel, type ModelChoice } from "../models/choice.ts";
import type { Depth } from "../research/input.ts";
import { requireConsent } from "../service/consent.ts";
import { type PreparedRun, withCaps } from "../service/requests.ts";
import type { Settings } from "../settings.ts";
import { ARMS } from "./arms.ts";
import { saveCorpus } from "./corpus.ts";
import { type Cases, casesFor, type DataSet, namedCases } from "./data.ts";
import { SUITES } from "./suites/index.ts";
import { type Batch, type EvalInput, SUITE_NAMES, type SuiteName } from "./types.ts";
import { MATERIAL, type ScoreInput } from "./workflow.ts";

const BUDGET: Budget = { cost_usd: 10, tokens: 10_000_000, seconds: 3 * 60 * 60 };

interface EvalRequest {
  suites?: string[];
  arms?: string[];
  ids?: string[];
  count?: number;
  depth?: Depth;
  words?: number;
  /** A name, or true for the configured model. Absent means none, whatever is configured. */
  model?: string | true;
  budget?: Partial<Budget>;
}

export function prepareEval(request: EvalRequest, set: DataSet, settings: Settings) {
  const model = modelFor(request, settings);
  const cases = namedCases(set.cases, request.ids);
  const suites = suitesFor(request, set, cases);
  requireKnown("arm", request.arms, Object.keys(ARMS));
  const usesCorpus = suites.some((suite) => SUITES[suite].needsCorpus);
  const input: EvalInput = {
    model,
    suites,
    data: set.name,
    arms: request.arms,
    count: request.count,
    depth: request.depth ?? "standard",
    words: request.words,
    corpus: usesCorpus ? (set.files ?? saveCorpus(set.corpus, settings)) : undefined,
  };
  // Builds are slow and costly, so they run only when they are named.
  const tasks = model && request.suites?.includes("build") ? casesFor(SUITES.build, cases, request.count).tasks : [];
  const run: PreparedRun = {
    kind: "eval",
    title: `Evaluation on the ${set.name} set`,
    input,
    caps: withCaps(BUDGET, request.budget),
    attachments: [jsonAttachment(MATERIAL, { ...cases, tasks })],
  };
  return { run, tasks };
}

export function prepareScoring(runs: string[], batches: Batch[], judge: ModelChoice | null, budget?: Partial<Budget>) {
  return {
    kind: "score",
    title: `Scores of ${runs.join(", ")}`,
    input: { model: judge, runs } satisfies ScoreInput,
    caps: withCaps(BUDGET, budget),
    attachments: [jsonAttachment(MATERIAL, joinBatches(batches))],
  } satisfies PreparedRun;
}

/** Arms that were run apart are scored together, so that the judge can compare them. */
function joinBatches(batches: Batch[]): Batch[] {
  const groups = new Map<string, Batch[]>();
  for (const batch of batches) addToGroup(groups, `${batch.suite}/${batch.data}`, batch);
  return [...groups.values()].map((group) => {
    const trials = group.flatMap((batch) => batch.trials);
    const twice = trials.find(({ arm, id }, at) => trials.findIndex((it) => it.arm === arm && it.id === id) < at);
    if (twice) throw new UsageError(`Two runs have ${twice.arm} on ${twice.id}. Score them apart, and compare.`);
    const models = new Set(group.flatMap(({ model }) => model ?? []));
    return { ...(group[0] as Batch), model: [...models].join(", ") || null, trials };
  });
}

function modelFor({ model: flag }: EvalRequest, settings: Settings): ModelChoice | null {
  if (flag === undefined) return null;
  const model = chooseModel(settings, flag === true ? undefined : flag);
  if (!model && flag === true) throw new UsageError("No model is set up. Name one, as in --model ollama:ID.");
  requireConsent(model, settings);
  return model;
}

function suitesFor({ suites: named }: EvalRequest, set: DataSet, cases: Cases): SuiteName[] {
  requireKnown("suite", named, SUITE_NAMES);
  const lacking = (suite: SuiteName): string | undefined => {
    const { cases: kind, field, needsCorpus } = SUITES[suite];
    if (cases[kind].length === 0) return `lines in ${kind}.jsonl`;
    if (casesFor(SUITES[suite], cases)[kind].length === 0) return `${field} in ${kind}.jsonl`;
    return needsCorpus && !set.files && set.corpus.length === 0 ? "lines in corpus.jsonl or --corpus" : undefined;
  };
  const wanted = SUITE_NAMES.filter((suite) => named?.includes(suite) ?? !lacking(suite));
  const unfit = wanted.find(lacking);
  if (unfit) {
    throw new UsageError(`The ${unfit} suite needs ${lacking(unfit)}, and ${set.name} has none.`);
  }
  if (wanted.length === 0)
    throw new UsageError(`No suite can run on ${set.name}. Questions need a corpus.jsonl or --corpus.`);
  return wanted;
}

function requireKnown(what: string, named: string[] | undefined, known: readonly string[]): void {
  const unknown = named?.find((name) => !known.includes(name));
  if (unknown) throw new UsageError(`There is no ${what} named ${unknown}. Choose from ${known.join(", ")}.`);
}
