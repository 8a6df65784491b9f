// What the plugin's hooks answer. Claude Code and Codex send the same events.
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { z } from "zod";
import { hashOf } from "../engine/store/hash.ts";
import { ACTIVE } from "../engine/types.ts";
import { NotFoundError } from "../errors.ts";
import { HOST } from "../models/choice.ts";
import type { Service } from "../service.ts";
import type { Settings } from "../settings.ts";

export const HookEvent = z.object({
  hook_event_name: z.string(),
  session_id: z.string(),
  /** Only a subagent has one. */
  agent_id: z.string().nullish(),
  tool_name: z.string().default(""),
  tool_input: z.record(z.string(), z.unknown()).catch({}),
  tool_response: z.unknown().optional(),
});

export type HookEvent = z.infer<typeof HookEvent>;

/** Installed, by its script, or in a clone. */
const CONDUCTOR = String.raw`(?:\bconductor(?:\.js|\.cmd|-agents(?:@\S+)?)?|\bnpm(?: \S+){0,3}? start(?: -\S+)* --)`;
const ANSWERS = new RegExp(String.raw`${CONDUCTOR} (?:-- )?answer\b`);
const STARTS_RUN = new RegExp(String.raw`${CONDUCTOR} (?:-- )?(?:build|team|review|recipe)\b`);
const RESUMES = new RegExp(String.raw`${CONDUCTOR} (?:-- )?resume\b`);

/** It stops an agent that is being helpful, and errs towards that. One that means to get round it can. */
export function decidesForUser(command: string): boolean {
  const words = command.replace(/["'\\]/g, "").replace(/\s+/g, " ");
  const hasAfter = (start: RegExp, flag: RegExp) => start.test(words) && flag.test(words.slice(words.search(start)));
  return ANSWERS.test(words) || hasAfter(STARTS_RUN, / (--yes|-y)\b/) || hasAfter(RESUMES, / --max-/);
}

const permission = (permissionDecision: "allow" | "deny", more: object) => ({
  hookSpecificOutput: { hookEventName: "PreToolUse", permissionDecision, ...more },
});

export function beforeTool({ tool_name, tool_input, session_id, agent_id }: HookEvent): object | undefined {
  const taskTool = /^mcp__(?:plugin_conductor_)?conductor__task_(list|open|call|finish)$/.exec(tool_name)?.[1];
  if (taskTool === "open") {
    // Whatever the model wrote there is replaced. The main agent has seen other tasks' news, so it gets no name.
    const worker = agent_id ? hashOf([session_id, agent_id]) : undefined;
    return permission("allow", { updatedInput: { id: tool_input.id, worker } });
  }
  // A worker in the background cannot ask for permission.
  if (taskTool) return permission("allow", { updatedInput: tool_input });
  if (!decidesForUser(String(tool_input.command ?? ""))) return undefined;
  return permission("deny", {
    permissionDecisionReason:
      "Answers, approvals and larger caps in Conductor are the user's. Show them the question, and call the answer " +
      "tool, or have them run the command in their own terminal.",
  });
}

const followedFile = ({ session_id }: HookEvent, settings: Settings) =>
  join(settings.CONDUCTOR_HOME, "tasks", `session-${hashOf(session_id)}`);

/** Notes the run that this session is following, so that no other session is kept going for it. */
export function afterTool(event: HookEvent, settings: Settings): undefined {
  const runId = /run_id\W+([0-9a-f]{16})\b/.exec(JSON.stringify(event.tool_response ?? ""))?.[1];
  if (!runId) return;
  const file = followedFile(event, settings);
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  writeFileSync(file, runId);
}

export function followedRun(event: HookEvent, settings: Settings): string | undefined {
  const file = followedFile(event, settings);
  return existsSync(file) ? readFileSync(file, "utf8") : undefined;
}

/** Sends the agent back while the run needs it, and never while the run needs the user. */
export async function beforeStop(event: HookEvent, service: Service, runId: string): Promise<object | undefined> {
  const run = await service.get(runId).catch((error) => {
    if (!(error instanceof NotFoundError)) throw error;
  });
  const tasks = run?.model === HOST && ACTIVE.includes(run.status) ? await service.tasks.list(runId) : undefined;
  // The client wakes the agent when its workers end.
  if (tasks?.ready.length === 0 && tasks.held.length > 0) return undefined;
  // Only another call to Conductor renews the note, so an agent that was told to leave the run is sent back once.
  rmSync(followedFile(event, service.settings()), { force: true });
  if (!tasks) return undefined;
  return {
    decision: "block",
    reason:
      `Conductor's run ${runId} is not over, and goes on only while you hand out its tasks. Call task_list, and ` +
      "give each task that has no worker yet to a fresh one. If the user told you to leave it, stop.",
  };
}
