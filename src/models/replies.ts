import type { ZodType } from "zod";
import { parseReply } from "./parse.ts";
import type { ModelRequest } from "./request.ts";
import { fromPortable } from "./schema.ts";
import type { Completion } from "./send.ts";
import type { ChatMessage, ModelReply, ToolSpec, Turn, Unusable } from "./types.ts";

/** How often a reply with each fault is asked for again. A second long reply costs the most and helps the least. */
const REASKS: Record<Unusable["reason"], number> = {
  invalid: 2,
  empty: 2,
  "cut-off": 1,
  blocked: 0,
  "too-large": 0,
  "no-tools": 0,
};

const unusable = (reason: Unusable["reason"], detail: string): Unusable => ({ ok: false, reason, detail });
const CUT_OFF = unusable("cut-off", "The model's reply was cut off at the output limit.");

/** Calls, and calls again with what was wrong, until `read` accepts a reply or the re-asks are used up. */
export async function askUntilUsable<T>(
  call: (key: string, request: ModelRequest) => Promise<Completion | Unusable>,
  key: string,
  first: ModelRequest,
  read: (completion: Completion) => ModelReply<T>,
): Promise<ModelReply<T>> {
  let request = first;
  for (let reasks = 0; ; reasks++) {
    const result = await call(reasks === 0 ? key : `${key}~${reasks + 1}`, request);
    const reply = "ok" in result ? result : (faultOf(result) ?? read(result));
    if (reply.ok || reasks >= REASKS[reply.reason]) return reply;
    request = askAgain(first, "ok" in result ? "" : result.text, reply);
  }
}

export function readText({ text, finish }: Completion): ModelReply<string> {
  return finish === "cut-off" ? { ok: true, value: text, truncated: true } : { ok: true, value: text };
}

export function readObject<T>({ text, finish }: Completion, schema: ZodType<T>): ModelReply<T> {
  if (finish === "cut-off") return CUT_OFF;
  const parsed = parseReply(text, schema);
  if ("value" in parsed) return { ok: true, value: parsed.value };
  return unusable("invalid", `The model's reply was not in the form asked for: ${parsed.problem}`);
}

export function readTurn(result: Completion | Unusable, tools: ToolSpec[]): ModelReply<Turn> {
  if ("ok" in result) return result;
  // The last call of a cut-off turn may hold half a file.
  const fault = result.finish === "cut-off" ? CUT_OFF : faultOf(result);
  if (fault) return fault;
  const { text, parts = [], blind } = result;
  const toolCalls = parts
    .filter((part) => part.type === "tool-call")
    .map(({ id, name, input }) => {
      const schema = tools.find((tool) => tool.name === name)?.schema;
      return { id, name, input: schema ? fromPortable(input, schema) : input };
    });
  return { ok: true, value: { message: { role: "assistant", parts }, text, toolCalls, blind } };
}

function faultOf({ finish, reason = "no reason given", text, parts }: Completion): Unusable | undefined {
  if (finish === "blocked") return unusable("blocked", `The provider blocked the reply (${reason}).`);
  if (finish === "invalid") return unusable("invalid", `The model did not finish its reply (${reason}).`);
  if (text || parts?.some((part) => part.type === "tool-call")) return undefined;
  if (finish === "cut-off") return unusable("cut-off", "The model spent its whole output limit on thinking.");
  return unusable("empty", "The model's reply was empty.");
}

function askAgain(first: ModelRequest, said: string, { reason, detail }: Unusable): ModelRequest {
  if (!said && reason === "cut-off") return { ...first, maxOutputTokens: first.maxOutputTokens * 2 + 4096 };
  const form = first.format ? ", as one JSON object and nothing else" : "";
  const length = reason === "cut-off" ? ", much more briefly" : " in full";
  const correction: ChatMessage[] = [
    { role: "assistant", parts: [{ type: "text", text: [...said].slice(0, 1500).join("") || "(no reply)" }] },
    { role: "user", content: `${detail}\nAnswer again${length}${form}.` },
  ];
  return { ...first, messages: [...first.messages, ...correction] };
}
