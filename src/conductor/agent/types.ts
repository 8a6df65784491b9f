import type { z } from "zod";
import type { Run } from "../../engine/types.ts";
import type { ToolSpec } from "../../models/types.ts";
import type { Specialist, TeamContext } from "../teams/types.ts";

export interface Image {
  mediaType: string;
  base64: string;
}

export interface ToolOutput {
  text: string;
  images?: Image[];
}

export interface Tool<Input = unknown> {
  /** File and shell tools take Claude Code's names, so that a specialist's `tools` header can limit them. */
  name: string;
  description: string;
  input: z.ZodType<Input>;
  /** It changes the worktree. The loop records the resulting tree, and offers it only to an agent with `canWrite`. */
  writes?: boolean;
  /** Calls to it in one turn may run at the same time. All others run in the order given. */
  concurrent?: boolean;
  /** Runs inside a journaled step. An error that it throws goes back to the model as text. */
  execute(input: Input, run: Run): Promise<string | ToolOutput>;
}

/** Infers the type of `execute`'s argument from the schema. */
export function defineTool<Input>(tool: Tool<Input>): Tool<Input> {
  return tool;
}

export interface AgentRequest<Result> {
  /** A file of the team, without `.md`. Each request's system prompt opens with `Agent: TEAM/SPECIALIST`. */
  specialist: string;
  /** Unique within `context.run`. Default: the specialist. */
  key?: string;
  /** The first message. Put in all that the agent will surely need: each look-up costs a round trip. */
  task: string;
  images?: Image[];
  /** Every agent also gets `note` and `finish`. */
  tools?: Tool[];
  canWrite?: boolean;
  /** An object schema: the arguments of `finish`. */
  result: z.ZodType<Result>;
  /** A journaled gate on the result. A returned objection goes back to the agent, which carries on. */
  check?(result: Result, run: Run): Promise<string | undefined> | string | undefined;
  /** Default: the specialist's `maxTurns`, or 40. */
  maxTurns?: number;
}

/** An agent that ran out of turns, repeated itself or got no usable reply is a value, not an error. */
export type AgentOutcome<Result> = { ok: true; value: Result } | { ok: false; reason: string };

/** One specialist at work, as the parts of the loop see it. */
export interface Agent<Result> {
  context: TeamContext;
  request: AgentRequest<Result>;
  specialist: Specialist;
  key: string;
  /** `team/specialist`. */
  name: string;
  tools: { byName: Map<string, Tool>; specs: ToolSpec[] };
}
