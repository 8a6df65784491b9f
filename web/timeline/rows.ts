// Steps and the events between them, in order and on one axis.
import type { z } from "zod";
import type { stepSchema } from "../../src/api/schemas.ts";
import type { RunEvent } from "../../src/engine/types.ts";
import { is } from "../api/events.ts";

export type TimelineStep = z.infer<typeof stepSchema>;

export interface StepRow {
  step: TimelineStep;
  at: number;
  seconds: number;
  /** Where its bar starts on the axis, in seconds of work. */
  offset: number;
}

export interface MarkRow {
  number: number;
  at: number;
  text: string;
}

/** The axis counts only the time in which a step ran, so that an hour's wait for an answer takes no room. */
export function placeSteps(steps: TimelineStep[]): { rows: StepRow[]; total: number } {
  let worked = 0;
  let busyUntil = 0;
  const rows = steps.map((step) => {
    const [at, end] = [Date.parse(step.started_at), Date.parse(step.ended_at)];
    const offset = worked - Math.max(0, busyUntil - at);
    worked += Math.max(0, end - Math.max(at, busyUntil));
    busyUntil = Math.max(busyUntil, end);
    return { step, at, seconds: (end - at) / 1000, offset: offset / 1000 };
  });
  return { rows, total: worked / 1000 };
}

export function marksOf(events: RunEvent[]): MarkRow[] {
  return events.flatMap((event) => {
    const text = markText(event);
    return text ? [{ number: event.number, at: Date.parse(event.at), text }] : [];
  });
}

function markText(event: RunEvent): string | undefined {
  if (event.type === "retry") return `Retry: ${event.message}`;
  if (event.type === "run.waiting") return "Waited for you";
  if (event.type === "run.cancelled") return "Cancelled";
  if (event.type === "run.failed") return `Failed: ${event.data.error_message}`;
  if (!is(event, "run.running")) return undefined;
  if (event.data.takeover) return "Resumed after its worker stopped";
  return event.data.resumed ? "Resumed" : undefined;
}
