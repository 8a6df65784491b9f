import type { Run, Usage } from "../engine/types.ts";
import type { ModelChoice } from "../models/choice.ts";
import type { ResearchContext } from "../research/context.ts";
import type { Depth } from "../research/input.ts";
import type { Settings } from "../settings.ts";
import type { Cases } from "./data.ts";
import type { Judge } from "./judge/ask.ts";

export const SUITE_NAMES = [
  "planner",
  "retrieval",
  "researcher",
  "synthesizer",
  "writer",
  "reports",
  "answers",
  "verifier",
  "conductor",
  "build",
  "judge",
] as const;
export type SuiteName = (typeof SUITE_NAMES)[number];

/** The arm that is Conductor as it ships. */
export const SHIPPED = "workflow";

/** What an evaluation is started with. Its cases are an attachment. */
export interface EvalInput {
  model: ModelChoice | null;
  /** The data set's name. */
  data: string;
  suites: SuiteName[];
  /** Absent for each suite's usual arms. */
  arms?: string[];
  /** The most cases in each suite. */
  count?: number;
  /** The folder that holds the corpus as files. */
  corpus?: string;
  depth: Depth;
  words?: number;
}

/** What a suite runs its cases with. */
export interface SuiteSetup {
  input: EvalInput;
  cases: Cases;
  context: ResearchContext;
  settings: Settings;
}

export interface Cost {
  usage: Usage;
  seconds: number;
}

/** One arm's work on one case. The output holds all that scoring needs, the right answers included. */
export interface Trial<Output = unknown> extends Cost {
  arm: string;
  id: string;
  output: Output;
}

/** One suite's work, ready to be scored. */
export interface Batch {
  suite: SuiteName;
  data: string;
  model: string | null;
  trials: Trial[];
}

export interface Score {
  /** A share, from 0 to 1, unless this is set. */
  count?: true;
  /** Default: higher. */
  better?: "lower" | "neither";
  needs?: ("model" | "judge")[];
}

/** One case's part in a score. */
export interface Sample {
  id: string;
  /** Null when the judge's verdict was unreadable. */
  value: number | null;
  /** How many items, such as sentences, the value is a share of. Default: 1. */
  weight?: number;
  /** What a reader needs in order to see what went wrong. */
  note?: string;
}

/** One trial's samples, by score. A score that does not apply is absent or false. */
export type Samples<Name extends string> = Partial<Record<Name, Omit<Sample, "id"> | false>>;

export type Mark<Name extends string = string> = Sample & { score: Name; arm: string };

interface Scoring {
  judge: Judge | null;
  settings: Settings;
}

export interface Suite<Output = unknown, Name extends string = string> {
  /** The file of a data set that holds its cases. */
  cases: keyof Cases;
  /** A list that a line of that file must fill, to be one of its cases. */
  field?: string;
  needsCorpus?: true;
  scores: Record<Name, Score>;
  run(run: Run, setup: SuiteSetup): Promise<Trial<Output>[]>;
  score(run: Run, trials: Trial<Output>[], scoring: Scoring): Promise<Mark<Name>[]> | Mark<Name>[];
}
