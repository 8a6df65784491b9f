import { EventSourceParserStream } from "eventsource-parser/stream";
import { useEffect, useRef, useState, useSyncExternalStore } from "react";
import type { Budget, RunEvent } from "../../src/engine/types.ts";
import type { RankedSource, Section } from "../../src/report/types.ts";
import type { RunView } from "../../src/service/view.ts";
import type { Passage } from "../../src/sources/types.ts";
import { request } from "./client.ts";

const RECONNECT_MS = 1000;
/** Events are shown in batches, so that thousands cost a few renders, and few requests for the run. */
const BATCH_MS = 350;
const FIRST_BATCH_MS = 60;

/** A run's events, from the first. Until the run has ended, a broken stream continues after the last one seen. */
export function useEvents({ id: runId, completed_at: endedAt }: RunView): RunEvent[] {
  const received = useRef<RunEvent[]>([]);
  const [events, setEvents] = useState<RunEvent[]>([]);
  // A browser opens six connections to a server, so a stream in every background tab would starve this one.
  const visible = useSyncExternalStore(onVisibilityChange, () => !document.hidden);

  useEffect(() => {
    if (!visible) return;
    const stop = new AbortController();
    let batchIsDue = false;

    function keep(event: RunEvent): void {
      if (stop.signal.aborted) return;
      received.current.push(event);
      if (!batchIsDue) setTimeout(show, event.number === 1 ? FIRST_BATCH_MS : BATCH_MS);
      batchIsDue = true;
    }
    function show(): void {
      batchIsDue = false;
      setEvents((shown) => (shown.length < received.current.length ? [...received.current] : shown));
    }
    async function follow(): Promise<void> {
      while (!stop.signal.aborted) {
        const ended = await read(runId, received.current.at(-1)?.number ?? 0, keep, stop.signal);
        if (ended && endedAt) return show();
        await new Promise((resolve) => setTimeout(resolve, RECONNECT_MS));
      }
    }
    void follow();
    return () => stop.abort();
  }, [runId, endedAt, visible]);

  return events;
}

/** True if the server ended the stream, and false if it broke. */
async function read(
  runId: string,
  after: number,
  keep: (event: RunEvent) => void,
  signal: AbortSignal,
): Promise<boolean> {
  try {
    const { body } = await request(`/runs/${runId}/events?after=${after}`, { signal });
    const messages = body?.pipeThrough(new TextDecoderStream()).pipeThrough(new EventSourceParserStream());
    await messages?.pipeTo(new WritableStream({ write: ({ data }) => keep(JSON.parse(data)) }));
    return true;
  } catch {
    return false;
  }
}

function onVisibilityChange(listener: () => void): () => void {
  document.addEventListener("visibilitychange", listener);
  return () => document.removeEventListener("visibilitychange", listener);
}

/** The data of the events that the page reads. */
interface EventData {
  causes: { commit: string; repeats: { id: string; check: string }[] };
  "node.started": { key: string; node: string };
  "node.finished": { key: string; node: string };
  "run.running": { resumed: boolean; takeover: boolean };
  "run.waiting": { question: { id: string; kind: string; text: string; options?: { value: string; label: string }[] } };
  "run.pending": { answer?: string; caps?: Budget };
  "run.failed": { error_message: string };
  "run.cancelled": { answer?: string };
  "conductor.reply": { message?: number };
  waived: { checks: string[] };
  answer: { text: string };
  message: { text: string };
  plan: { questions: string[] };
  round: { round: number; questions: string[] };
  source: { id: string; title: string; url: string; path?: string; reason: string; question: string };
  missed: { url: string; reason: string };
  finding: { question: string; outcome: "answered" | "partly" | "ranked" | "nothing" };
  outline: { headings: string[] };
  section: { position: number; title?: string; section: Section; passages: Passage[]; sources: RankedSource[] };
  "agent.tool": { agent: string; tool: string; subject: string; question?: string };
  turn: { team: string; reason: string; rework: boolean };
  document: {
    kind: string;
    version: number;
    team: string;
    madeFrom: Record<string, number>;
    verdict?: "pass" | "fail" | "inconclusive";
    /** The names of its checks that reached no verdict. */
    inconclusive?: string[];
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
