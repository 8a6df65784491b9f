import type { ModelRequest, ScriptedReply, ToolCall } from "./scripted-model.ts";

type Turn = ScriptedReply | ((request: ModelRequest) => ScriptedReply | Promise<ScriptedReply>);
export type AgentScripts = Record<string, Turn | Turn[]>;

/** One tool call, as a scripted model makes it. */
export const call = (name: string, input: unknown = {}): ToolCall => ({ name, input });

/** A reply made of these calls. */
export const calls = (...toolCalls: ToolCall[]) => ({ toolCalls });

/** A reply that makes any `before` calls and then hands in `result`. */
export const finish = (result: unknown, ...before: ToolCall[]) => calls(...before, call("finish", result));

/** The answer reader's reply. A question that takes no words of the person's own finds `own-words` unusable. */
export const readAs = (choice: string, more = {}) => ({ json: { choice, saysMore: false, list: [], ...more } });

/** `team/specialist`, from the first line of the system prompt. */
export const agentOf = (request: ModelRequest) => /^Agent: (\S+)/.exec(request.system)?.[1];

/**
 * A script for the scripted model that answers each agent from its own entry: a reply, a function of the request,
 * or a list of either, one for each turn, whose last entry repeats. `team/*` serves the rest of a team.
 * Replies depend only on the request, so a resumed run gets the same ones.
 */
export function scriptAgents(entries: AgentScripts) {
  return (request: ModelRequest) => {
    const agent = agentOf(request) ?? "";
    const entry = entries[agent] ?? entries[`${agent.split("/")[0]}/*`] ?? entries["*"];
    if (!entry) throw new Error(`Nothing is scripted for ${agent || request.system.slice(0, 80)}.`);
    const reply = Array.isArray(entry) ? entry[Math.min(request.turn, entry.length - 1)] : entry;
    return typeof reply === "function" ? reply(request) : reply;
  };
}
