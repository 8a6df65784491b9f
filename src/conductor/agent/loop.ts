import type { Turn } from "../../models/types.ts";
import { type TeamContext, TeamStop } from "../teams/types.ts";
import { answerCalls } from "./calls.ts";
import { Conversation } from "./conversation.ts";
import { specialistOf, systemPrompt } from "./prompt.ts";
import { RepeatWatch } from "./repeats.ts";
import { offeredTools } from "./tools.ts";
import type { Agent, AgentOutcome, AgentRequest } from "./types.ts";

const DEFAULT_TURNS = 40;
/** Every turn pays for the whole conversation, so even a very wide window is not filled. */
const MOST_CONTEXT_TOKENS = 150_000;
const MOST_UNUSABLE_REPLIES = 3;

/** Runs one specialist until it calls `finish`. Every model call and tool call is a journaled step. */
export async function runAgent<Result>(
  context: TeamContext,
  request: AgentRequest<Result>,
): Promise<AgentOutcome<Result>> {
  const { run, team, models } = context;
  const specialist = specialistOf(team, request.specialist);
  const key = request.key ?? request.specialist;
  const name = `${team.name}/${request.specialist}`;
  const who = { team: team.name, specialist: request.specialist };
  const agent = { context, request, specialist, key, name, tools: offeredTools(specialist, request) };

  const window = await run.step(`${key}/start`, (step) => {
    step.emit("agent.started", `${name} is working`, who);
    return Math.min(models.inputLimit, MOST_CONTEXT_TOKENS);
  });
  const outcome = await converse(agent, window);
  const ending = outcome.ok ? "is done" : `stopped: ${outcome.reason}`;
  await run.step(`${key}/end`, (step) => step.emit("agent.finished", `${name} ${ending}`, { ...who, ok: outcome.ok }), {
    input: ending,
  });
  return outcome;
}

/** The same, for a specialist that the team cannot do without: a failure throws `TeamStop`. */
export async function requireAgent<Result>(context: TeamContext, request: AgentRequest<Result>): Promise<Result> {
  const outcome = await runAgent(context, request);
  if (outcome.ok) return outcome.value;
  throw new TeamStop(`${context.team.name}/${request.specialist} stopped: ${outcome.reason}`);
}

async function converse<Result>(agent: Agent<Result>, window: number): Promise<AgentOutcome<Result>> {
  const { context, request, specialist } = agent;
  const { models, run } = context;
  const system = systemPrompt(context.team, request.specialist, "agent");
  const tools = agent.tools.specs;
  const conversation = new Conversation(request, window, system, models.estimateTokens);
  const repeats = new RepeatWatch();
  const lastTurn = request.maxTurns ?? specialist.maxTurns ?? DEFAULT_TURNS;
  let unusable = 0;

  for (let number = 1; number <= lastTurn; number++) {
    if (number === lastTurn && number > 1) conversation.remind("This is your last turn. Call `finish` now.");
    const tier = specialist.fast ? "fast" : "main";
    const messages = conversation.fitted();
    const reply = await models.turn(run, `${agent.key}/${number}`, { system, messages, tools, tier });
    if (!reply.ok) {
      if (++unusable === MOST_UNUSABLE_REPLIES) return { ok: false, reason: reply.detail };
      if (reply.reason === "too-large") conversation.narrow();
      else conversation.remind(`Your reply was lost. ${reply.detail} Try again, in smaller pieces.`);
      continue;
    }
    unusable = 0;

    const { results, finished } = await answerCalls(agent, number, reply.value.toolCalls);
    if (finished) return { ok: true, value: finished.value };
    conversation.add(reply.value.message, results);

    const progress = repeats.see(reply.value.toolCalls, results, request.canWrite ? context.workspace.tree : "");
    if (progress === "stuck") return { ok: false, reason: "It kept repeating itself." };
    const reminder = reminderFor(reply.value, progress === "circling");
    if (reminder) conversation.remind(reminder);
  }
  return { ok: false, reason: `It did not finish within ${lastTurn} turns.` };
}

function reminderFor({ toolCalls }: Turn, circling: boolean): string | undefined {
  if (toolCalls.length === 0) return "Nobody reads plain text here. Call a tool, or give your result to `finish`.";
  if (!circling) return undefined;
  if (toolCalls.some(({ name }) => name === "finish")) return "Your result was refused again. Mend the cause first.";
  return "You are repeating calls and getting the same results. Change course, or call `finish`.";
}
