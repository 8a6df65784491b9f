// A research run in the shape of OpenAI's Response object.
import type { RunEvent } from "../../engine/types.ts";
import { NotFoundError } from "../../errors.ts";
import type { RunView } from "../../service/view.ts";

/** Under this key, a run's metadata keeps what a response must repeat from its request. */
export const ECHO_KEY = "openai_request";

export interface Echo {
  model: string;
  background: boolean;
  previous_response_id: string | null;
}

interface Citation {
  type: "url_citation";
  url: string;
  title: string;
  start_index: number;
  end_index: number;
}

export interface TextPart {
  type: "output_text";
  text: string;
  annotations: Citation[];
  logprobs: [];
}

export type Item =
  | { id: string; type: "reasoning"; summary: [{ type: "summary_text"; text: string }] }
  | { id: string; type: "web_search_call"; status: "completed"; action: { type: "open_page"; url: string } }
  | { id: string; type: "message"; role: "assistant"; status: "completed"; content: [TextPart] };

export const responseIdOf = (runId: string): string => `resp_${runId}`;

export function runIdOf(responseId: string): string {
  const id = /^resp_(\w{1,64})$/.exec(responseId)?.[1];
  if (!id) throw new NotFoundError(`There is no response ${JSON.stringify(responseId.slice(0, 80))}.`);
  return id;
}

export function responseOf(run: RunView, output: Item[]) {
  const { [ECHO_KEY]: echo, ...metadata } = run.metadata;
  const { model = "conductor", background = true, previous_response_id = null } = (echo ?? {}) as Partial<Echo>;
  const status = statusOf(run);
  return {
    id: responseIdOf(run.id),
    object: "response",
    created_at: unixSeconds(run.created_at),
    completed_at: run.completed_at === null ? null : unixSeconds(run.completed_at),
    status,
    model,
    background,
    previous_response_id,
    metadata,
    output,
    error: status === "failed" ? { code: "server_error", message: run.error_message } : null,
    // OpenAI's clients have no reason for a spent budget, and this is the nearest.
    incomplete_details: status === "incomplete" ? { reason: "max_output_tokens" } : null,
    usage: status === "queued" || status === "in_progress" ? null : usageOf(run),
    // Clients require these, and none applies.
    instructions: null,
    temperature: null,
    top_p: null,
    tools: [],
    tool_choice: "auto",
    parallel_tool_calls: true,
  };
}

function statusOf({ status, started_at, stopped_by }: RunView) {
  if (status === "complete") return stopped_by ? "incomplete" : "completed";
  if (status === "failed" || status === "cancelled") return status;
  return started_at === null ? "queued" : "in_progress";
}

const unixSeconds = (time: string): number => Math.floor(Date.parse(time) / 1000);

function usageOf({ usage: { input_tokens, output_tokens, cost_usd } }: RunView) {
  return {
    input_tokens,
    output_tokens,
    total_tokens: input_tokens + output_tokens,
    cost_usd,
    input_tokens_details: { cached_tokens: 0, cache_write_tokens: 0 },
    output_tokens_details: { reasoning_tokens: 0 },
  };
}

/** A web page that gave evidence is a search call. Any other line of progress is a step of reasoning. */
export function progressItem(runId: string, { number, type, message, data }: RunEvent): Item | undefined {
  const url = String(data.url);
  if (type === "source" && /^https?:/.test(url)) {
    const action = { type: "open_page", url } as const;
    return { id: `ws_${runId}_${number}`, type: "web_search_call", status: "completed", action };
  }
  if (!message) return undefined;
  return { id: `rs_${runId}_${number}`, type: "reasoning", summary: [{ type: "summary_text", text: message }] };
}

export function reportItem({ id, status, final_report: text, sources }: RunView): Item | undefined {
  if (status !== "complete" || text === null) return undefined;
  const part: TextPart = { type: "output_text", text, annotations: citationsIn(text, sources), logprobs: [] };
  return { id: `msg_${id}`, type: "message", role: "assistant", status: "completed", content: [part] };
}

/**
 * A report's markers, less the list of sources and its links. Brackets in its own words are escaped or in code, which
 * is matched only to be passed over.
 */
const MARKER = /\\.|(`+)(?!`)[\s\S]*?(?<!`)\1(?!`)|(?<!^)\[(\d+)\](?!\()/gm;

/** Offsets count code points, as OpenAI's do, so an emoji is one and not JavaScript's two. */
function citationsIn(text: string, sources: RunView["sources"]): Citation[] {
  const citations: Citation[] = [];
  let counted = 0;
  let start_index = 0;
  for (const { 0: marker, 2: number, index } of text.matchAll(MARKER)) {
    start_index += [...text.slice(counted, index)].length;
    counted = index;
    const source = sources[Number(number) - 1];
    if (!source) continue;
    const { url, title } = source;
    citations.push({ type: "url_citation", url, title, start_index, end_index: start_index + marker.length });
  }
  return citations;
}
