import type { BuildInput } from "../build/input.ts";
import type { Review } from "../build/review/result.ts";
import type { RunRecord } from "../engine/store/queries.ts";
import type { Budget, Cap, Question, RunStatus, Usage } from "../engine/types.ts";
import type { ModelChoice } from "../models/choice.ts";
import type { Basis, Verdict } from "../report/types.ts";
import type { Depth, ResearchInput } from "../research/input.ts";
import { viewFor, type WorkflowView } from "./workflows.ts";

/** What a research run was given, and so what its follow-up inherits. */
export interface RunInputs {
  depth: Depth;
  docs: string[];
  uploads: string[];
  web: boolean;
}

/** A run as every face shows it. */
export interface RunView {
  id: string;
  kind: string;
  view: WorkflowView;
  topic: string;
  status: RunStatus;
  current_step: string | null;
  research_plan: string[] | null;
  final_report: string | null;
  error_message: string | null;
  /** A team that ran alone did its work, and did not pass what it checked. Nothing broke. */
  failed_by_verdict?: boolean;
  created_at: string;
  started_at: string | null;
  completed_at: string | null;
  question: (Question & { id: string }) | null;
  stopped_by: Cap | null;
  warnings: string[];
  model: string | null;
  /** Of a stopped run: the model that is configured now, if its name or address is not the run's. */
  other_model?: string;
  usage: Usage;
  budget: Budget;
  /** What counts against the budget: `usage`, plus calls in flight or lost in a crash, and working time. */
  spent: Budget;
  sources: { id: string | number; title: string; url: string }[];
  claims: {
    text: string;
    verdict: Verdict;
    basis?: Basis;
    formula?: string;
    /** In a verify run: what it cites, as the report spells it, and why it is not supported. */
    sources?: string[];
    reason?: string;
    evidence: { source_id: string | number; quote: string; location?: string }[];
  }[];
  metadata: Record<string, unknown>;
  /** The run that it follows up. */
  follow_up?: string | null;
  inputs?: RunInputs;
  branch?: string | null;
  pull_request?: string;
  /** The result of a review, once it is complete. */
  review?: Review;
  turns?: { team: string; reason: string }[];
}

const isoTime = (time: number | null): string | null => (time === null ? null : new Date(time).toISOString());
/** Sums of prices gather noise in their last digits. */
const rounded = (amount: number): number => Math.max(0, Number(amount.toFixed(8)));

/** A whole build, or one of its teams run alone. */
export const isBuild = ({ kind }: { kind: string }): boolean => viewFor(kind).result === "summary";

/** Those, and reviews. */
export const hasTeams = (run: { kind: string }): boolean => isBuild(run) || viewFor(run.kind).result === "review";

/** The input of a user's own workflow is theirs, and may be any JSON. */
export const modelOf = ({ input }: { input: unknown }) => (input as { model?: ModelChoice | null } | null)?.model;

export function viewOf(run: RunRecord): RunView {
  const { usage, charged } = run;
  return {
    id: run.id,
    kind: run.kind,
    view: viewFor(run.kind),
    topic: run.title,
    status: run.status,
    current_step: run.currentStep,
    research_plan: null,
    final_report: null,
    error_message: run.errorMessage,
    created_at: new Date(run.createdAt).toISOString(),
    started_at: isoTime(run.startedAt),
    completed_at: isoTime(run.completedAt),
    question: run.question,
    stopped_by: run.stoppedBy,
    warnings: run.warnings.map((warning) => warning.text),
    model: modelOf(run)?.model ?? null,
    usage: { ...usage, cost_usd: usage.cost_usd === null ? null : rounded(usage.cost_usd) },
    budget: run.caps,
    spent: {
      cost_usd: rounded(charged.cost_usd),
      tokens: charged.tokens,
      seconds: Math.round(run.elapsedMs) / 1000,
      ...(usage.host && { tasks: usage.host.tasks, tool_calls: usage.host.tool_calls }),
    },
    sources: [],
    claims: [],
    metadata: run.metadata,
    ...(run.kind === "research" && researchFields(run.input as ResearchInput)),
    ...(isBuild(run) && { branch: null, turns: [], follow_up: (run.input as BuildInput).from ?? null }),
    ...run.fields,
  };
}

function researchFields({ followUp, depth, docs = [], uploads = [], providers = [] }: ResearchInput) {
  return { follow_up: followUp ?? null, inputs: { depth, docs, uploads, web: providers.length > 0 } };
}
