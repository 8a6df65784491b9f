import type { TeamContext } from "../teams/types.ts";
import type { AgentOutcome, AgentRequest } from "./types.ts";

/** Runs one specialist until it calls `finish`. Every model call and tool call is a journaled step. */
export declare function runAgent<Result>(
  context: TeamContext,
  request: AgentRequest<Result>,
): Promise<AgentOutcome<Result>>;

/** The same, for a specialist that the team cannot do without: a failure throws `TeamStop`. */
export declare function requireAgent<Result>(context: TeamContext, request: AgentRequest<Result>): Promise<Result>;
