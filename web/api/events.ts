import { EventSourceParserStream } from "eventsource-parser/stream";
import { useEffect, useRef, useState, useSyncExternalStore } from "react";
import type { RunEvent } from "../../src/engine/types.ts";
import type { RunView } from "../../src/service/view.ts";
import { request } from "./client.ts";

const RECONNECT_MS = 1000;
/** Events are shown in batches, so that thousands cost a few renders, and few requests for the run. */
const BATCH_MS = 350;

/** A run's events, from the first. Until the run has ended, a broken stream continues after the last one seen. */
export function useEvents({ id: runId, completed_at: endedAt }: RunView): RunEvent[] {
  const received = useRef<RunEvent[]>([]);
  const [events, setEvents] = useState<RunEvent[]>([]);
  // A browser opens six connections to a server, so a stream in every background tab would starve this one.
  const visible = useSyncExternalStore(onVisibilityChange, () => !document.hidden);

  useEffect(() => {
    if (!visible) return;
    const stop = new AbortController();
    const show = () => setEvents((shown) => (shown.length < received.current.length ? [...received.current] : shown));
    const batches = setInterval(show, BATCH_MS);

    async function follow(): Promise<void> {
      while (!stop.signal.aborted) {
        const ended = await readInto(received.current, runId, stop.signal).then(
          () => true,
          () => false,
        );
        show();
        if (ended && endedAt) return clearInterval(batches);
        await new Promise((resolve) => setTimeout(resolve, RECONNECT_MS));
      }
    }
    void follow();
    return () => {
      stop.abort();
      clearInterval(batches);
    };
  }, [runId, endedAt, visible]);

  return events;
}

async function readInto(events: RunEvent[], runId: string, signal: AbortSignal): Promise<void> {
  const { body } = await request(`/runs/${runId}/events?after=${events.at(-1)?.number ?? 0}`, { signal });
  const messages = body?.pipeThrough(new TextDecoderStream()).pipeThrough(new EventSourceParserStream());
  const keep = new WritableStream<{ data: string }>({
    write({ data }) {
      if (!signal.aborted) events.push(JSON.parse(data));
    },
  });
  await messages?.pipeTo(keep);
}

function onVisibilityChange(listener: () => void): () => void {
  document.addEventListener("visibilitychange", listener);
  return () => document.removeEventListener("visibilitychange", listener);
}

/** The data of the events that the page reads. */
interface EventData {
  "node.started": { key: string; node: string };
  "node.finished": { key: string; node: string };
  "run.running": { resumed: boolean; takeover: boolean };
  "run.waiting": { question: { id: string; kind: string; text: string; options?: { value: string; label: string }[] } };
  answer: { text: string };
  message: { text: string };
  plan: { questions: string[] };
  round: { round: number; questions: string[] };
  source: { id: string; title: string; url: string; reason: string; question: string };
  missed: { url: string; reason: string };
  finding: { question: string; outcome: "answered" | "partly" | "ranked" | "nothing" };
  outline: { headings: string[] };
  turn: { team: string; reason: string; rework: boolean };
  document: {
    kind: string;
    version: number;
    team: string;
    madeFrom: Record<string, number>;
    verdict?: "pass" | "fail" | "inconclusive";
    attachment: string;
  };
  "agent.started": { team: string; specialist: string };
  "agent.finished": { team: string; specialist: string };
}

export type DataOf<Type extends keyof EventData> = EventData[Type];

export function is<Type extends keyof EventData>(
  event: RunEvent,
  type: Type,
): event is RunEvent & { type: Type; data: EventData[Type] } {
  return event.type === type;
}

export function dataOf<Type extends keyof EventData>(events: RunEvent[], type: Type): EventData[Type][] {
  return events.flatMap((event) => (is(event, type) ? [event.data] : []));
}
