// Some OpenAI-compatible servers answer with an event stream even when none was asked for.

interface Delta {
  content?: string | null;
  reasoning_content?: string | null;
  reasoning?: string | null;
  tool_calls?: { index?: number; id?: string; function?: { name?: string; arguments?: string } }[];
}

interface Chunk {
  model?: string;
  choices?: { delta?: Delta; finish_reason?: string | null }[];
  usage?: object | null;
  error?: unknown;
}

/** Turns a streamed reply into the whole one that was asked for. */
export function joiningStreams(send: typeof fetch): typeof fetch {
  return async (url, init) => {
    const response = await send(url, init);
    if (!response.ok || !response.headers.get("content-type")?.includes("text/event-stream")) return response;
    const events = [...(await response.text()).matchAll(/^data: ?(.*)/gm)].map(([, data = ""]) => data.trim());
    const chunks = events.filter((data) => data.startsWith("{")).map((data): Chunk => JSON.parse(data));
    return Response.json(chunks.find(({ error }) => error) ?? completionOf(chunks, events.includes("[DONE]")));
  };
}

function completionOf(chunks: Chunk[], isDone: boolean): object {
  const choices = chunks.flatMap((chunk) => chunk.choices?.[0] ?? []);
  const deltas = choices.flatMap(({ delta }) => delta ?? []);
  const joined = (field: Exclude<keyof Delta, "tool_calls">) => deltas.map((delta) => delta[field] ?? "").join("");
  const message = {
    role: "assistant",
    content: joined("content"),
    reasoning_content: joined("reasoning_content") || undefined,
    reasoning: joined("reasoning") || undefined,
    tool_calls: toolCallsOf(deltas),
  };
  // A stream that just stops has lost its end.
  const finish_reason =
    choices.findLast((choice) => choice.finish_reason)?.finish_reason ?? (isDone ? "stop" : "error");
  const usage = chunks.findLast((chunk) => chunk.usage)?.usage;
  return { model: chunks[0]?.model, choices: [{ message, finish_reason }], usage };
}

function toolCallsOf(deltas: Delta[]): object[] {
  const calls = new Map<number, { id?: string; function: { name: string; arguments: string } }>();
  for (const { index = calls.size, id, function: piece } of deltas.flatMap(({ tool_calls }) => tool_calls ?? [])) {
    const call = calls.get(index) ?? { id, function: { name: piece?.name ?? "", arguments: "" } };
    call.function.arguments += piece?.arguments ?? "";
    calls.set(index, call);
  }
  return [...calls.values()];
}
