import { z } from "zod";
import { rethrowInterruption } from "../../engine/interruptions.ts";
import type { Run, StepOptions } from "../../engine/types.ts";
import { messageOf } from "../../errors.ts";
import type { ToolCall, ToolResult } from "../../models/types.ts";
import { redactKeys } from "../../settings.ts";
import { Note } from "../documents.ts";
import { addToLedger } from "../ledger.ts";
import { asData } from "../render.ts";
import { trimMiddle, withImages } from "./conversation.ts";
import type { Agent, Tool, ToolOutput } from "./types.ts";

const MOST_OUTPUT_CHARACTERS = 30_000;
const MOST_CALLS_PER_TURN = 50;

type Answer = ToolOutput & { failed?: boolean };

const refuse = (text: string): Answer => ({ text, failed: true });

/** Answers one turn's calls. Whatever is wrong with a call goes back to the model, which can correct it. */
export async function answerCalls<Result>(
  agent: Agent<Result>,
  turn: number,
  calls: ToolCall[],
): Promise<{ results: ToolResult[]; finished?: { value: Result } }> {
  const keyOf = (call: ToolCall): string => `${agent.key}/${turn}.${calls.indexOf(call) + 1}`;
  const answers = new Map<ToolCall, Answer>();
  const work = calls.filter(({ name }) => name !== "finish").slice(0, MOST_CALLS_PER_TURN);
  const answer = async (call: ToolCall) => answers.set(call, await answerCall(agent, keyOf(call), call));
  if (work.every(({ name }) => agent.tools.byName.get(name)?.concurrent)) await Promise.all(work.map(answer));
  else for (const call of work) await answer(call);

  const finish = calls.findLast(({ name }) => name === "finish");
  if (finish) {
    const allWorked = calls.every(
      (call) => call.name === "finish" || (answers.has(call) && !answers.get(call)?.failed),
    );
    const judged = allWorked ? await review(agent, keyOf(finish), finish) : "Not accepted: a call in this turn failed.";
    if (typeof judged !== "string") return { results: [], finished: judged };
    answers.set(finish, refuse(trimMiddle(judged, MOST_OUTPUT_CHARACTERS)));
  }

  const results = calls.map((call) => {
    const { text, images, failed } = answers.get(call) ?? refuse("Not run: there were too many calls in this turn.");
    return { id: call.id, name: call.name, content: withImages(text, images), isError: failed };
  });
  return { results };
}

async function answerCall<Result>(agent: Agent<Result>, key: string, call: ToolCall): Promise<Answer> {
  if (call.name === "note") return keepNote(agent, key, call);
  const tool = agent.tools.byName.get(call.name);
  if (!tool) {
    return refuse(`You have no tool ${call.name}. Yours are: ${agent.tools.specs.map(({ name }) => name).join(", ")}.`);
  }
  const input = tool.input.safeParse(call.input);
  if (!input.success) return refuse(badArguments(input.error));

  const answer = await journal(agent, key, call, tool.writes, (step) => execute(agent, tool, input.data, step));
  return { ...answer, text: asData(tool.name, answer.text) };
}

async function execute<Result>(agent: Agent<Result>, tool: Tool, input: unknown, step: Run): Promise<Answer> {
  const clean = (text: string) => trimMiddle(redactKeys(text, agent.context.settings), MOST_OUTPUT_CHARACTERS);
  step.checkTime();
  step.emit("agent.tool", `${agent.name}: ${tool.name} ${clean(subjectOf(input))}`.trim(), { agent: agent.name });
  try {
    const output = await tool.execute(input, step);
    return typeof output === "string" ? { text: clean(output) } : { ...output, text: clean(output.text) };
  } catch (error) {
    rethrowInterruption(error);
    step.signal.throwIfAborted();
    return refuse(clean(messageOf(error)));
  }
}

async function keepNote<Result>({ context, name }: Agent<Result>, key: string, call: ToolCall): Promise<Answer> {
  const note = Note.safeParse(call.input);
  if (!note.success) return refuse(badArguments(note.error));
  await addToLedger(context.run, key, "notes", { ...note.data, by: name }, `${name} noted: ${note.data.title}`);
  return { text: "Noted. Carry on with your task." };
}

/** The accepted result, or the objection to it. */
async function review<Result>(agent: Agent<Result>, key: string, call: ToolCall): Promise<{ value: Result } | string> {
  const { result, check, canWrite } = agent.request;
  const parsed = result.safeParse(call.input);
  if (!parsed.success) return badArguments(parsed.error);
  const objection =
    check && (await journal(agent, key, call, canWrite, async (step) => (await check(parsed.data, step)) ?? ""));
  return objection || { value: parsed.data };
}

function journal<Result, T>(
  { context: { run, workspace }, request }: Agent<Result>,
  key: string,
  call: ToolCall,
  writes: boolean | undefined,
  work: (step: Run) => Promise<T>,
): Promise<T> {
  // With the task in the input, an agent that starts again on another task inherits no results.
  const options: StepOptions = {
    kind: "tool",
    input: { call, task: request.task },
    prompt: JSON.stringify(call.input),
  };
  return writes ? workspace.change(run, key, work, options) : run.step(key, work, options);
}

function badArguments(error: z.ZodError): string {
  return `The arguments do not fit the tool's schema:\n${z.prettifyError(error)}`;
}

/** A call's first text argument, which is nearly always its path, pattern or command. */
function subjectOf(input: unknown): string {
  const text = Object.values(input ?? {}).find((value) => typeof value === "string") ?? "";
  return text.slice(0, 80).replace(/\s+/g, " ");
}
