// Carries out an agent's tool calls and judges its result. Nothing here knows which runner made the calls.

import { z } from "zod";
import { maskStrings } from "../credentials/mask.ts";
import { rethrowInterruption } from "../engine/interruptions.ts";
import type { Run, StepOptions } from "../engine/types.ts";
import { messageOf } from "../errors.ts";
import { allSettled } from "../lists.ts";
import type { ToolCall, ToolResult, ToolSpec } from "../models/types.ts";
import type { Settings } from "../settings.ts";
import { withImages } from "./conversation.ts";
import { frame, guardOutput } from "./guard.ts";
import type { Agent, Tool, ToolOutput } from "./types.ts";

const MOST_CALLS_PER_TURN = 50;
/** The names that a `tools` header can grant. A team's own tools, such as the browser, are not limited by it. */
const HEADER_TOOLS = new Set(["Read", "Grep", "Glob", "Edit", "Write", "Bash"]);

interface AgentAtWork<Result> {
  run: Run;
  agent: Agent<Result>;
  settings: Settings;
}

type CallAnswer = ToolOutput & { failed?: boolean };

const refuse = (text: string): CallAnswer => ({ text, failed: true });

/** A header can only narrow what the code offers, so no file turns a reviewer into a writer. */
function offeredTools({ tools = [], prompt, worktree }: Agent<unknown>): Tool[] {
  return tools
    .filter(({ writes }) => worktree || !writes)
    .filter(({ name }) => !HEADER_TOOLS.has(name) || (prompt.tools?.includes(name) ?? true));
}

export function toolSpecs(agent: Agent<unknown>): ToolSpec[] {
  return [
    ...offeredTools(agent).map(({ name, description, input }) => ({ name, description, schema: input })),
    { name: "finish", description: "Hands in your result and ends your work.", schema: agent.result },
  ];
}

/** Answers one turn's calls. Whatever is wrong with a call goes back to the model, which can correct it. */
export async function answerCalls<Result>(
  atWork: AgentAtWork<Result>,
  turn: number,
  calls: ToolCall[],
): Promise<{ results: ToolResult[]; finished?: { value: Result } }> {
  const { agent, settings } = atWork;
  const keyOf = (call: ToolCall): string => `${agent.key}/${turn}.${calls.indexOf(call) + 1}`;
  const tools = new Map(offeredTools(agent).map((tool) => [tool.name, tool]));
  const work = calls.filter(({ name }) => name !== "finish").slice(0, MOST_CALLS_PER_TURN);
  const perform = (call: ToolCall) => performCall(atWork, keyOf(call), call, tools.get(call.name));
  const together = work.every(({ name }) => tools.get(name)?.concurrent) ? await allSettled(work.map(perform)) : [];
  const answers = new Map<ToolCall, CallAnswer>();
  for (const [index, call] of work.entries()) answers.set(call, (together[index] ?? (await perform(call)))());

  const finish = calls.findLast(({ name }) => name === "finish");
  if (finish) {
    const allWorked = calls.every(
      (call) => call.name === "finish" || (answers.has(call) && !answers.get(call)?.failed),
    );
    const judged = allWorked
      ? await review(atWork, keyOf(finish), finish)
      : "Not accepted: a call in this turn failed.";
    if (typeof judged !== "string") return { results: [], finished: judged };
    answers.set(finish, refuse(guardOutput(judged, settings)));
  }

  const results = calls.map((call) => {
    const { text, images, failed } = answers.get(call) ?? refuse("Not run: there were too many calls in this turn.");
    return { id: call.id, name: call.name, content: withImages(text, images), isError: failed };
  });
  return { results };
}

/** Does the work, and returns a function that words the answer, since calls that end in any order are shown in theirs. */
async function performCall(
  atWork: AgentAtWork<unknown>,
  key: string,
  call: ToolCall,
  tool: Tool | undefined,
): Promise<() => CallAnswer> {
  if (!tool) {
    const names = toolSpecs(atWork.agent).map(({ name }) => name);
    return () => refuse(`You have no tool ${call.name}. Yours are: ${names.join(", ")}.`);
  }
  const input = tool.input.safeParse(call.input);
  if (!input.success) return () => refuse(badArguments(input.error));

  const done = await journal(atWork, key, call, tool.writes, (step) => execute(atWork, tool, input.data, step));
  return () => {
    if ("facts" in done) tool.remember?.(input.data, done.facts);
    const answer = "text" in done ? done : { text: guardOutput(tool.show?.(done.found) ?? "", atWork.settings) };
    return { ...answer, text: frame(tool.name, answer.text) };
  };
}

async function execute(
  { agent, settings }: AgentAtWork<unknown>,
  tool: Tool,
  input: unknown,
  step: Run,
): Promise<CallAnswer | { found: unknown }> {
  const guard = (text: string) => guardOutput(text, settings, tool);
  const [name, subject] = [
    agent.prompt.agent,
    guard(tool.subject?.(input) ?? firstText(input))
      .slice(0, 80)
      .replace(/\s+/g, " "),
  ];
  step.checkTime();
  step.emit("agent.tool", `${name}: ${tool.name} ${subject}`.trim(), {
    ...agent.about,
    agent: name,
    tool: tool.name,
    subject,
  });
  try {
    const found = await tool.execute(input, step);
    if (tool.show) return { found: maskStrings(found) };
    const output = typeof found === "string" ? { text: found } : (found as ToolOutput);
    return { ...output, text: guard(output.text) };
  } catch (error) {
    rethrowInterruption(error);
    step.signal.throwIfAborted();
    return refuse(guard(messageOf(error)));
  }
}

/** The accepted result, or the objection to it. */
async function review<Result>(
  atWork: AgentAtWork<Result>,
  key: string,
  call: ToolCall,
): Promise<{ value: Result } | string> {
  const { result, check } = atWork.agent;
  const parsed = result.safeParse(call.input);
  if (!parsed.success) return badArguments(parsed.error);
  const gate = async (step: Run) => guardOutput((await check?.(parsed.data, step)) ?? "", atWork.settings);
  const objection = check && (await journal(atWork, key, call, true, gate));
  return objection || { value: parsed.data };
}

function journal<T>(
  { run, agent: { worktree, task } }: AgentAtWork<unknown>,
  key: string,
  call: ToolCall,
  mayWrite: boolean | undefined,
  work: (step: Run) => Promise<T>,
): Promise<T> {
  // With the task in the input, an agent that starts again on another task inherits no results.
  const options: StepOptions = { kind: "tool", input: { call, task }, prompt: JSON.stringify(call.input) };
  return mayWrite && worktree ? worktree.change(run, key, work, options) : run.step(key, work, options);
}

function badArguments(error: z.ZodError): string {
  return `The arguments do not fit the tool's schema:\n${z.prettifyError(error)}`;
}

/** A call's first text argument, which is nearly always its path, pattern or command. */
function firstText(input: unknown): string {
  return Object.values(input ?? {}).find((value) => typeof value === "string") ?? "";
}
