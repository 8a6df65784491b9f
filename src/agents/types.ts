import type { z } from "zod";
import type { Run, StepOptions } from "../engine/types.ts";
import type { TextListener, Unusable } from "../models/types.ts";
import type { Prompt } from "./prompts.ts";

/** A prompt, tools, a result schema and a gate. With no tools it is a single call. */
export interface Agent<Result> {
  /** Unique within the run that it is given. Its steps nest under this. */
  key: string;
  prompt: Prompt;
  /** The first message. Put in all that the agent will surely need: each look-up costs a round trip. */
  task: string;
  images?: Image[];
  /** An agent with tools also gets `finish`, and works until that is accepted. */
  tools?: Tool[];
  /** An object schema: the arguments of `finish`, or the reply to a single call. */
  result: z.ZodType<Result>;
  /** A journaled gate on the result of an agent with tools. An objection goes back to the agent, which carries on. */
  check?(result: Result, run: Run): Promise<string | undefined> | string | undefined;
  /** Given to an agent that may change files. Without it, tools that write are withheld. */
  worktree?: AgentFiles;
  /** Default: the prompt's `maxTurns`, or 40. */
  maxTurns?: number;
  /** The caller has a way that needs no tools, so a first reply that is unusable, or calls none, ends the agent. */
  hasFallback?: boolean;
  /** Asked before each turn after the first. It gives what the user has written meanwhile, or throws to end the work. */
  news?(turn: number): Promise<string>;
  /** Room for each reply. */
  maxOutputTokens?: number;
  /** Previews the reply to a single call. */
  onText?: TextListener;
  /** A host's worker may do this beside other calls of the same prompt, and so see their text. */
  mayShareWorker?: boolean;
  /** Added to the data of the agent's events, such as the question that a researcher has. */
  about?: Record<string, unknown>;
}

/** A single call whose result is prose. */
export type ProseAgent = Pick<
  Agent<string>,
  "key" | "prompt" | "task" | "maxOutputTokens" | "onText" | "mayShareWorker"
>;

/**
 * An agent that ran out of turns, repeated itself or got no usable reply is a value, not an error.
 * `blind` marks the result of an agent with tools whose model could not see its images.
 */
export type AgentOutcome<Result> = { ok: true; value: Result; truncated?: boolean; blind?: boolean } | AgentFailure;

export interface AgentFailure {
  ok: false;
  cause: Unusable["reason"] | "stuck" | "out-of-turns";
  /** One sentence for a warning. */
  reason: string;
}

/** Carries agents out. Workflows know only this, so another runner can take the place of the built-in one. */
export interface Runner {
  run<Result>(run: Run, agent: Agent<Result>): Promise<AgentOutcome<Result>>;
  /** `truncated` marks prose that met the output limit. */
  write(run: Run, agent: ProseAgent): Promise<AgentOutcome<string>>;
  /** The user's own coding agent does the work. A resume can change it: read it inside a step. */
  readonly isHost?: boolean;
  /** Tokens of task that fit beside a reply. A resume can change it: read it inside a step. */
  readonly inputLimit: number;
  /** A cautious guess, for fitting text into `inputLimit`. */
  estimateTokens(text: string): number;
}

export interface AgentFiles {
  /** Names the files as they are now. */
  readonly tree: string;
  /** A step that may change files, and puts them back as it left them on a replay. */
  change<T>(run: Run, key: string, work: (run: Run) => Promise<T> | T, options?: StepOptions): Promise<T>;
}

export interface Image {
  mediaType: string;
  base64: string;
}

export interface ToolOutput {
  text: string;
  images?: Image[];
  /** JSON for the tool's `remember`. It is journaled, and the model does not see it. */
  facts?: unknown;
}

export interface Tool<Input = unknown, Found = unknown> {
  /** File and shell tools take Claude Code's names, so that a prompt's `tools` header can limit them. */
  name: string;
  description: string;
  input: z.ZodType<Input>;
  /** It changes the worktree. */
  writes?: boolean;
  /** Calls to it in one turn may run at the same time. All others run in the order given. */
  concurrent?: boolean;
  /** It masks each file as a whole, and so can show the made-up passwords of tests and seeds. */
  masksByFile?: boolean;
  /** What a call is about, for people. Default: its first text argument. */
  subject?(input: Input): string;
  /** Runs inside a journaled step. An error that it throws goes back to the model as text. */
  execute(input: Input, run: Run): Promise<Found>;
  /**
   * Turns journaled JSON into the model's text. It is called in the order of the calls, on a replay too, so it may
   * remember what the agent has seen. A tool without it returns text or a `ToolOutput`.
   */
  show?(found: Found): string;
  /** Gets the `facts` of each call in order, on a replay too, so that what a tool keeps count of survives a resume. */
  remember?(input: Input, facts: unknown): void;
}

/** Infers the types of `execute` and `show` from the schema. */
export function defineTool<Input>(tool: Omit<Tool<Input, string | ToolOutput>, "show">): Tool<Input>;
export function defineTool<Input, Found>(
  tool: Required<Pick<Tool<Input, Found>, "show">> & Tool<Input, Found>,
): Tool<Input>;
export function defineTool(tool: Tool): Tool {
  return tool;
}
