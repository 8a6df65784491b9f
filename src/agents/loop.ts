import { hashOf } from "../engine/store/hash.ts";
import type { Run } from "../engine/types.ts";
import type { Models, TextRequest, ToolCall, ToolResult } from "../models/types.ts";
import type { Settings } from "../settings.ts";
import { answerCalls, toolSpecs } from "./calls.ts";
import { Conversation, textOf } from "./conversation.ts";
import { guardText } from "./guard.ts";
import type { Agent, AgentOutcome } from "./types.ts";

const DEFAULT_TURNS = 40;
/** Every turn pays for the whole conversation, so even a very wide window is not filled. */
const MOST_CONTEXT_TOKENS = 150_000;
const MOST_UNUSABLE_REPLIES = 3;
const IDLE_TURNS = { warn: 2, stop: 5 };
const NO_TOOL_CALL = { ok: false, cause: "no-tools", reason: "The model called no tool." } as const;
export const LAST_TURN = "This is your last turn. Call `finish` now.";

/** Runs an agent until its call to `finish` is accepted. Every model call and tool call is a journaled step. */
export async function converse<Result>(
  run: Run,
  agent: Agent<Result>,
  { prompt, ...request }: TextRequest,
  models: Models,
  settings: Settings,
): Promise<AgentOutcome<Result>> {
  const { window, repliesPerTurn } = await run.step(`${agent.key}/limits`, () => ({
    window: Math.min(models.inputLimit, MOST_CONTEXT_TOKENS),
    repliesPerTurn: models.repliesPerTurn ?? 1,
  }));
  const conversation = new Conversation(prompt, window, request.system ?? "", models.estimateTokens);
  const tools = toolSpecs(agent);
  const lastTurn = (agent.maxTurns ?? agent.prompt.maxTurns ?? DEFAULT_TURNS) * repliesPerTurn;
  const seen = new Set<string>();
  let [unusable, idle] = [0, 0];

  for (let turn = 1; turn <= lastTurn; turn++) {
    const written = turn > 1 && (await agent.news?.(turn));
    if (written) conversation.remind(guardText(written, settings));
    if (turn === lastTurn && turn > 1) conversation.remind(LAST_TURN);
    const reply = await models.turn(run, `${agent.key}/${turn}`, {
      ...request,
      messages: conversation.fitted(),
      tools,
    });
    const mustStartWell = agent.hasFallback && turn === 1;
    if (!reply.ok) {
      const isHopeless = ++unusable === MOST_UNUSABLE_REPLIES || reply.reason === "no-tools" || mustStartWell;
      if (isHopeless) return { ok: false, cause: reply.reason, reason: reply.detail };
      if (reply.reason === "too-large") conversation.narrow();
      else conversation.remind(`Your reply was lost. ${reply.detail} Try again, in smaller pieces.`);
      continue;
    }
    unusable = 0;

    const { message, toolCalls, blind } = reply.value;
    if (mustStartWell && toolCalls.length === 0) return NO_TOOL_CALL;
    const { results, finished } = await answerCalls({ run, agent, settings }, turn, toolCalls);
    if (finished) return { ok: true, value: finished.value, blind };
    conversation.add(message, results);

    const news = fingerprints(toolCalls, results, agent.worktree?.tree).filter((print) => !seen.has(print));
    for (const print of news) seen.add(print);
    idle = news.length > 0 ? 0 : idle + 1;
    if (idle >= IDLE_TURNS.stop) return { ok: false, cause: "stuck", reason: "It kept repeating itself." };
    const reminder = reminderFor(toolCalls, idle);
    if (reminder) conversation.remind(reminder);
  }
  return { ok: false, cause: "out-of-turns", reason: `It did not finish within ${lastTurn} turns.` };
}

/** Equal for calls that bring nothing new. `tree` tells a test run after an edit from the same run before it. */
function fingerprints(calls: ToolCall[], results: ToolResult[], tree = ""): string[] {
  return calls.map(({ name, input }, index) => {
    const output = withoutTimings(textOf(results[index]?.content ?? ""));
    // A result that meets the same objection is nothing new, however it is reworded.
    return hashOf([name, name === "finish" || input, output, tree]);
  });
}

function withoutTimings(text: string): string {
  return text.replace(/\b\d{1,9}(?:[.:]\d{1,9}){1,3}|\b\d{1,9} ?m?s\b/g, "");
}

function reminderFor(calls: ToolCall[], idleTurns: number): string | undefined {
  if (calls.length === 0) return "Nobody reads plain text here. Call a tool, or give your result to `finish`.";
  if (idleTurns < IDLE_TURNS.warn) return undefined;
  if (calls.some(({ name }) => name === "finish")) return "Your result was refused again. Mend the cause first.";
  return "You are repeating calls and getting the same results. Change course, or call `finish`.";
}
