import type { JSONObject } from "@ai-sdk/provider";
import type { AssistantPart } from "./types.ts";

const TAG = /<(\/?)(?:think|thinking|thought|reasoning)>/gi;
const STARTS_AS_JSON = /^\s*(```json|\{\s*"|\[\s*[{"])/;

/**
 * Removes the reasoning that some models write into their reply. Give it the whole reply, since a tag can be split
 * over parts. A tag in backticks or inside a JSON reply is the subject of the text, and stays.
 */
export function stripReasoning(reply: string): string {
  let kept = "";
  let from = 0;
  let open: RegExpExecArray | undefined;
  for (const tag of reply.matchAll(TAG)) {
    const end = tag.index + tag[0].length;
    if (open) {
      if (tag[1]) [open, from] = [undefined, end];
      continue;
    }
    if (reply[tag.index - 1] === "`") continue;
    const before = reply.slice(from, tag.index);
    if (!kept && STARTS_AS_JSON.test(before) && !startsLine(reply, tag.index)) break;
    if (!tag[1]) open = tag;
    // With no opening tag, the chat template wrote it, so all before this one is reasoning.
    const isReasoning = !open && from === 0;
    if (!isReasoning && (kept || before.trim())) kept += before;
    from = end;
  }
  // Reasoning that never ends was cut off, unless the tag stood in the middle of a sentence.
  if (open && (!kept || startsLine(reply, open.index))) return kept.trim();
  return (kept + reply.slice(from)).trim();
}

function startsLine(text: string, index: number): boolean {
  return index === 0 || text[index - 1] === "\n";
}

/** Compatible servers each put thinking in a field of their own, and may refuse another's. */
const FIELDS = ["reasoning_content", "reasoning", "reasoning_details"];

/** The thinking in a chat completion, as a part that keeps the fields that it came in. */
export function receivedReasoning(body: unknown): AssistantPart[] {
  const message = (body as { choices?: { message?: Record<string, string | unknown[] | null> }[] }).choices?.[0]
    ?.message;
  const fields = FIELDS.filter((name) => message?.[name]?.length).map((name) => [name, message?.[name]]);
  return fields.length > 0 ? [{ type: "reasoning", text: "", metadata: { received: Object.fromEntries(fields) } }] : [];
}

/** The fields in which an assistant message gives its thinking back. */
export function returnedReasoning(parts: AssistantPart[]): JSONObject {
  return Object.assign({}, ...parts.map(({ metadata }) => metadata?.received));
}
