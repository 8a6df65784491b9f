import type { Settings } from "../settings.ts";

/** A kind of job. `run` is called from the top at every start and resume; the journal makes that cheap. */
export interface Workflow<Input = unknown, Output = unknown> {
  kind: string;
  /** Raise it when stored runs can no longer be replayed. */
  version: number;
  /**
   * Lets an unfinished run of an earlier version go on. It gives the input with which `run` starts afresh, keeping the
   * run's attachments, events and spend. Without it such a run fails, since its effects would happen twice.
   */
  carryOn?(input: Input, earlier: EarlierRun): Promise<Input> | Input;
  /** Why this worker cannot honour the run (a missing key, folder or repository). The run is left for another. */
  refusal?(input: Input, settings: Settings): Promise<string | undefined>;
  /** A `BudgetStop` that escapes from here leaves the run waiting for a larger budget. */
  run(run: Run, input: Input, settings: Settings): Promise<Output>;
  /** Removes what the run keeps outside the store, when the run is deleted. */
  cleanUp?(runId: string, input: Input, settings: Settings): Promise<void>;
}

/** What a run did under earlier versions of its workflow. */
export interface EarlierRun {
  fields: Record<string, unknown>;
  events: RunEvent[];
  /** Oldest first. If the run asks the last question again, the engine answers it with the last answer. */
  answers: Exchange[];
  /** The result of the latest step with this key, in the shape that it had then. */
  result(key: string): Promise<unknown>;
}

export interface Exchange {
  question: Question;
  answer: string;
  /** The number of the answer's event. */
  event: number;
}

/** What a workflow holds while it works. A step hands its body a `Run` whose keys nest under the step's own. */
export interface Run {
  readonly id: string;
  /** Aborts when this worker must let go: the run was cancelled, taken over, or the worker is stopping. */
  readonly signal: AbortSignal;
  /** The same run with no key prefix, for steps that parallel branches share, such as fetching one URL. */
  readonly root: Run;

  /** The `Run` that a later step beside the open one will get. Steps begun on it are found there, under way or done. */
  ahead(key: string): Run;

  /** Returns the saved result, or runs `work` and commits its result, as JSON, before returning. */
  step<T>(key: string, work: (run: Run) => Promise<T> | T, options?: StepOptions): Promise<T>;
  /** A step that a person answers. Until then it throws, and the run waits without a worker. */
  ask(key: string, question: Question): Promise<string>;
  /** Fails the run with this reason, and returns once a person has resumed it. A thrown error would only be replayed. */
  halt(key: string, reason: string): void;
  /** A step that reads what the user sent to the running run after event number `after`. */
  messages(key: string, after: number): Promise<Message[]>;

  /** Reserves budget, makes one paid call and settles it. Use it inside a step. Throws `BudgetStop` at a cap. */
  charge<T>(request: ChargeRequest, call: (grant: Grant) => Promise<Charged<T>>): Promise<T>;
  /** The caps and what is left of them. It differs between attempts, so read it inside a step. */
  budget(): { caps: Budget; left: Budget; usage: Usage };
  /** Throws `BudgetStop` once the time is used up. For slow work that costs no money. */
  checkTime(): void;
  /** Throws once the run is winding down, as a new step would. For a step that waits a long time. */
  checkOpen(): void;
  /** Counts a host's work. Throws `BudgetStop`, and counts nothing, if that would pass a cap. */
  countHostUsage(used: Partial<HostUsage>): void;
  /** Takes time off the run's clock that it spent waiting for a host who was not there. */
  refundTime(ms: number): void;
  /** The same run, whose work must leave this share (0 to 1) of every cap for later. */
  keeping(share: number): Run;
  /** A workflow inside this one: its keys take a prefix, and its `show` does not touch the parent's fields. */
  child(prefix: string): Run;
  /**
   * The same run, for work that changes nothing in the outside world. A step that is a call, or is charged, still
   * commits before it returns. Any other, which costs nothing to do again, goes with the next commit.
   */
  reading(): Run;

  // These four take effect when the enclosing step commits, so a replay never repeats them.
  // A step that a cap cut short is done anew under a larger budget, and then its events come a second time.
  /** Sets fields of the run as the CLI and API show it, such as `research_plan` or `branch`. */
  show(fields: Record<string, unknown>): void;
  warn(text: string): void;
  /** Adds to the event log. `message` is the line that the terminal prints. */
  emit(type: string, message: string, data?: Record<string, unknown>): void;
  /** Keeps a file with the run: a document, mockup or screenshot. */
  attach(file: Attachment): void;

  /** Writes an event at once. It is only for show, and may repeat after a resume. */
  progress(type: string, message: string, data?: Record<string, unknown>): void;
  /** Reads a committed file of this run, or of an earlier one. */
  attachment(name: string, runId?: string): Promise<Attachment | undefined>;
}

export interface StepOptions {
  /** All that the result depends on, the model aside. A result saved for another input is never returned. */
  input?: unknown;
  /** Labels the step in the timeline. A `node` also becomes the run's `current_step`, and announces its start. */
  kind?: "node" | "model" | "search" | "fetch" | "tool";
  /** The name to show for a node. Default: its key. */
  label?: string;
  /** Shown in the timeline. In a conversation give only the new messages, so that the journal grows linearly. */
  prompt?: string;
}

export interface Question {
  /** Lets a face choose how to present it: `plan`, `brief`, `design`, `recipe`, `budget` and so on. */
  kind: string;
  /** Markdown. */
  text: string;
  /** An answer is an option's `value`, or free text. */
  options?: { value: string; label: string }[];
  recommended?: string;
  /** Names of attachments to look at before answering. */
  attachments?: string[];
  data?: Record<string, unknown>;
}

export interface Message {
  number: number;
  text: string;
}

export interface Attachment {
  /** A relative path such as `documents/brief-1.json`. */
  name: string;
  mediaType: string;
  content: Uint8Array;
}

export interface Budget {
  cost_usd: number;
  tokens: number;
  seconds: number;
  /** For a host, whose dollars and tokens cannot be counted. */
  tasks?: number;
  tool_calls?: number;
}

export const CAP_FIELDS = {
  cost: "cost_usd",
  tokens: "tokens",
  time: "seconds",
  tasks: "tasks",
  tool_calls: "tool_calls",
} as const satisfies Record<string, keyof Budget>;

export type Cap = keyof typeof CAP_FIELDS;

export interface Usage {
  model_calls: number;
  input_tokens: number;
  output_tokens: number;
  /** Null once any call had no known price. */
  cost_usd: number | null;
  host?: HostUsage;
}

/** What the user's own coding agent did in place of a model. */
export interface HostUsage {
  tasks: number;
  tool_calls: number;
  workers: number;
  /** Workers that the client did not tell apart from the others. */
  unnamed_workers: number;
}

export interface Amount {
  tokens: number;
  cost_usd: number;
}

export interface ChargeRequest {
  /** The most that the call can use. */
  most: Amount;
  /** The least that is still worth asking for. Default: `most`. */
  least?: Amount;
}

/** What was reserved: between `least` and `most`. The call must not use more. */
export interface Grant extends Amount {
  /** Aborts with the run's signal, and when the time is used up. */
  signal: AbortSignal;
}

export interface Charged<T> {
  value: T;
  usage: Usage;
  /** The call ran out of room. If its grant was less than `most`, a larger budget redoes it. */
  cutOff?: boolean;
}

export const RUN_STATUSES = ["pending", "running", "waiting", "complete", "failed", "cancelled"] as const;
export type RunStatus = (typeof RUN_STATUSES)[number];
/** A worker has the run, or should take it. */
export const ACTIVE: RunStatus[] = ["pending", "running"];

export const UNFINISHED: RunStatus[] = ["pending", "running", "waiting"];

export interface RunEvent {
  /** Counts from 1 within a run. */
  number: number;
  /** ISO time. */
  at: string;
  type: string;
  message: string;
  data: Record<string, unknown>;
}
