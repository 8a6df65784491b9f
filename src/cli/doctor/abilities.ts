// Tries each thing that the jobs need from a model, through the code that a run uses.
import { randomInt } from "node:crypto";
import sharp from "sharp";
import { z } from "zod";
import { Step } from "../../build/checks/steps.ts";
import type { ModelChoice } from "../../models/choice.ts";
import { type Endpoint, resolveEndpoint } from "../../models/endpoint.ts";
import { ModelFailure } from "../../models/failures.ts";
import { costOf, worstCost } from "../../models/prices.ts";
import { sendOutsideRun } from "../../models/probe.ts";
import { readObject, readTurn } from "../../models/replies.ts";
import type { ModelRequest } from "../../models/request.ts";
import { portableSchemaOf, portableTool } from "../../models/schema.ts";
import type { Completion } from "../../models/send.ts";
import { measurePrompt } from "../../models/tokens.ts";
import type { ChatMessage, MessageContent } from "../../models/types.ts";
import type { Settings } from "../../settings.ts";
import { broken, type DoctorResult, missing, ok } from "./result.ts";

/** Room for a little thinking and a short reply. */
const OUTPUT_TOKENS = 2048;

type Ask = (request: Omit<ModelRequest, "tier" | "maxOutputTokens">) => Promise<Completion>;

interface Ability {
  name: string;
  /** What is lost without it. */
  consequence: string;
  /** Whether the model is of any use without it. */
  isOptional: boolean;
  /** Returns what went wrong, if anything did. */
  attempt(ask: Ask): Promise<string | undefined>;
}

const ABILITIES: Ability[] = [
  {
    name: "structured reply",
    consequence: "Reports would only quote their sources.",
    isOptional: false,
    attempt: tryObject,
  },
  {
    name: "tool calls",
    consequence: "Builds cannot run, and research reads only its first search.",
    isOptional: true,
    attempt: tryTools,
  },
  { name: "image", consequence: "Design and QA cannot see screenshots.", isOptional: true, attempt: tryImage },
];

/** The testers' steps are the largest schema that any agent has. */
const TOOLS = [
  { name: "act", description: "Does steps in the app.", schema: z.object({ steps: z.array(Step).min(1) }) },
  { name: "finish", description: "Hands in your result.", schema: z.object({ number: z.int() }) },
];
const COLOURS = ["red", "green", "blue", "yellow", "black"] as const;

function endpointsOf(choice: ModelChoice, settings: Settings): Endpoint[] {
  const tiers = choice.fastModel === choice.model ? (["main"] as const) : (["main", "fast"] as const);
  return tiers.map((tier) => resolveEndpoint(choice, tier, settings));
}

/** What the trials will cost, to be said before they are made. */
export function describeCost(choice: ModelChoice, settings: Settings): string {
  const CALLS = 4;
  const tools = measurePrompt({ tier: "main", messages: [], tools: TOOLS.map(portableTool), maxOutputTokens: 0 });
  // Two calls carry the tools, and the second also the first one's reply. The last term covers the other two.
  const [input, output] = [2 * tools.ceiling + 2 * OUTPUT_TOKENS, CALLS * OUTPUT_TOKENS];
  const costs = endpointsOf(choice, settings).map(({ name, price }) => {
    const most = price && `$${(Math.ceil(worstCost(price, input, output) * 100) / 100).toFixed(2)}`;
    return `${CALLS} calls to ${name}, for at most ${most ?? `${(input + output).toLocaleString("en")} tokens`}`;
  });
  return `Making ${costs.join(", and ")}. They hold nothing of yours.`;
}

export async function tryAbilities(
  choice: ModelChoice,
  settings: Settings,
): Promise<({ name: string } & DoctorResult)[]> {
  const results = [];
  for (const [index, endpoint] of endpointsOf(choice, settings).entries()) {
    for (const ability of ABILITIES) {
      const name = `${index === 0 ? "Model" : "Fast model"}: ${ability.name}`;
      results.push({ name, ...(await tryAbility(endpoint, ability)) });
    }
  }
  return results;
}

async function tryAbility(endpoint: Endpoint, { attempt, consequence, isOptional }: Ability): Promise<DoctorResult> {
  const spent = { input: 0, output: 0 };
  const ask: Ask = async (request) => {
    const reply = await sendOutsideRun(endpoint, { ...request, tier: "fast", maxOutputTokens: OUTPUT_TOKENS });
    spent.input += reply.tokens.input;
    spent.output += reply.tokens.output;
    if (endpoint.dialect.mostImages === 0) throw new Error("The server takes no images.");
    return reply.completion;
  };
  let problem: string | undefined;
  try {
    problem = await attempt(ask);
  } catch (error) {
    if (!(error instanceof Error)) throw error;
    const isPassing =
      error instanceof ModelFailure && !["rejected", "unknown-model", "malformed", "outage"].includes(error.why.kind);
    if (isPassing) return broken(`It could not be tried. ${error.message}`);
    problem = error.message;
  }
  if (problem) return (isOptional ? missing : broken)(`${problem} ${consequence}`);
  const cost = endpoint.price ? `, $${costOf(endpoint.price, spent).toFixed(4)}` : "";
  return ok(`It works (${(spent.input + spent.output).toLocaleString("en")} tokens${cost}).`);
}

async function askFor<T>(ask: Ask, content: MessageContent, schema: z.ZodType<T>) {
  const format = { name: "reply", schema: portableSchemaOf(schema) };
  return readObject(await ask({ messages: [{ role: "user", content }], format }), schema);
}

async function tryObject(ask: Ask): Promise<string | undefined> {
  const schema = z.object({ ships: z.array(z.object({ name: z.string(), crew: z.int() })).max(5) });
  const reply = await askFor(ask, "List the ships. The Heron has a crew of 12, and the Tern has a crew of 7.", schema);
  if (!reply.ok) return reply.detail;
  const crews = reply.value.ships.map(({ crew }) => crew);
  return crews.includes(12) && crews.includes(7) ? undefined : "The reply had the right form, but wrong values.";
}

async function tryTools(ask: Ask): Promise<string | undefined> {
  const task = "Use `act` to open the path /ticket. Once you have seen the ticket's number, give it to `finish`.";
  const messages: ChatMessage[] = [{ role: "user", content: task }];
  const number = randomInt(1000, 10_000);
  for (const { name, schema } of TOOLS) {
    const turn = readTurn(await ask({ messages, tools: TOOLS.map(portableTool) }), TOOLS);
    if (!turn.ok) return turn.detail;
    const { message, toolCalls } = turn.value;
    const call = toolCalls.find((each) => each.name === name);
    if (!call) return `The model did not call \`${name}\`.`;
    if (!schema.safeParse(call.input).success) return `The model's call to \`${name}\` did not fit its schema.`;
    if (name === "finish" && !JSON.stringify(call.input).includes(String(number))) {
      return "The model did not read the tool's result.";
    }
    const results = toolCalls.map((each) => ({ id: each.id, name: each.name, content: `Ticket number ${number}` }));
    messages.push(message, { role: "tool", results });
  }
  return undefined;
}

async function tryImage(ask: Ask): Promise<string | undefined> {
  const first = randomInt(COLOURS.length);
  const [left, right] = [COLOURS[first], COLOURS[(first + randomInt(1, COLOURS.length)) % COLOURS.length]];
  const png = await sharp({ create: { width: 128, height: 256, channels: 3, background: String(left) } })
    .extend({ right: 128, background: right })
    .png()
    .toBuffer();
  const content: MessageContent = [
    { type: "text", text: "What colour is each half of this picture?" },
    { type: "image", mediaType: "image/png", data: png.toString("base64") },
  ];
  const reply = await askFor(ask, content, z.object({ left: z.enum(COLOURS), right: z.enum(COLOURS) }));
  if (!reply.ok) return reply.detail;
  return reply.value.left === left && reply.value.right === right ? undefined : "The model named the wrong colours.";
}
