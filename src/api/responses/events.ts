// The stream is a function of the run's event log, so every server numbers it alike and can resume it.
import type { RunService } from "../../service/runs.ts";
import type { RunView } from "../../service/view.ts";
import { type Item, progressItem, reportItem, responseOf, type TextPart } from "./response.ts";

type StreamEvent = { type: string } & Record<string, unknown>;

/** Every event from the first, until the run ends. */
export async function* responseEvents(
  service: RunService,
  run: RunView,
  signal: AbortSignal,
): AsyncGenerator<StreamEvent> {
  const queued = responseOf({ ...run, status: "pending", started_at: null, completed_at: null }, []);
  yield { type: "response.created", response: queued };
  yield { type: "response.queued", response: queued };

  const output: Item[] = [];
  let started = false;
  for await (const event of service.watch(run.id, { signal })) {
    if (event.type === "run.running" && !started) {
      started = true;
      yield { type: "response.in_progress", response: { ...queued, status: "in_progress", output: [...output] } };
    }
    yield* append(output, progressItem(run.id, event));
  }
  if (signal.aborted) return;

  const ended = await service.get(run.id);
  yield* append(output, reportItem(ended));
  const response = responseOf(ended, output);
  // The protocol has no event for a cancelled response.
  const type = ["completed", "failed"].includes(response.status) ? response.status : "incomplete";
  yield { type: `response.${type}`, response };
}

/** The response as it stands, with the items that the stream has given so far. */
export async function currentResponse(service: RunService, run: RunView) {
  const last = await service.lastEvent(run.id);
  const items: (Item | undefined)[] = [];
  for await (const event of service.watch(run.id)) {
    items.push(progressItem(run.id, event));
    if (event.number >= last) break;
  }
  const output = [...items, reportItem(run)].filter((item) => item !== undefined);
  return responseOf(run, output);
}

function* append(output: Item[], item: Item | undefined): Generator<StreamEvent> {
  if (!item) return;
  const output_index = output.push(item) - 1;
  yield { type: "response.output_item.added", output_index, item: unfilled(item) };
  for (const event of filling(item)) yield { ...event, item_id: item.id, output_index };
  yield { type: "response.output_item.done", output_index, item };
}

function unfilled(item: Item): object {
  if (item.type === "reasoning") return { ...item, summary: [] };
  return { ...item, status: "in_progress", ...(item.type === "message" && { content: [] }) };
}

function filling(item: Item): StreamEvent[] {
  if (item.type === "web_search_call") return [{ type: "response.web_search_call.completed" }];
  if (item.type === "message") return textEvents(item.content[0]).map((event) => ({ ...event, content_index: 0 }));
  const [part] = item.summary;
  return [
    { type: "response.reasoning_summary_part.added", part: { ...part, text: "" } },
    { type: "response.reasoning_summary_text.delta", delta: part.text },
    { type: "response.reasoning_summary_text.done", text: part.text },
    { type: "response.reasoning_summary_part.done", part },
  ].map((event) => ({ ...event, summary_index: 0 }));
}

/** No text is sent before its citations are checked, so it comes all at once, a paragraph to an event. */
function textEvents(part: TextPart): StreamEvent[] {
  return [
    { type: "response.content_part.added", part: { ...part, text: "", annotations: [] } },
    ...part.text.split(/(?<=\n\n)/).map((delta) => ({ type: "response.output_text.delta", delta, logprobs: [] })),
    ...part.annotations.map((annotation, annotation_index) => {
      return { type: "response.output_text.annotation.added", annotation, annotation_index };
    }),
    { type: "response.output_text.done", text: part.text, logprobs: [] },
    { type: "response.content_part.done", part },
  ];
}
