// What passes between a host and the process that holds the run.
import type { Image } from "../types.ts";

export type HostRequest =
  | { do: "list" }
  | { do: "open"; id: string; worker?: NamedWorker }
  /** An `input` that is a string is prose, handed in as it is. */
  | { do: "call"; lease: string; tool: string; input: unknown };

/** A worker that its client tells apart from all others. */
export interface NamedWorker {
  name: string;
  /** The batch of the first task that it opened, if this is not its first. */
  batch?: string;
}

export interface TaskList {
  ready: { id: string; agent: string }[];
  held: { id: string; agent: string; silent_seconds: number }[];
  /** Each is the next of a batch, and is left a while for the worker that did the last. */
  kept: { id: string; agent: string }[];
}

export interface OpenedTask {
  lease: string;
  brief: string;
  tools: { name: string; description: string; input_schema: unknown }[];
  result_schema: unknown;
  images: Image[];
}

export interface TaskPage {
  text: string;
  images: Image[];
}

export interface CallReply extends TaskPage {
  failed?: boolean;
}

/** The `result_schema` of a task whose result is prose. */
export const PROSE = {
  type: "object",
  properties: { text: { type: "string", description: "The whole text, at the length that the brief asks for." } },
  required: ["text"],
};

/** No call of a host's may take longer. Clients give up after a minute. */
export const CALL_PATIENCE_MS = 40_000;

/** The event that records who opened a task. */
export const TASK_OPENED = "task.opened";

/** The key of the question with which a run waits for a host to come back starts with this. */
export const HOST_AWAY = "host-away/";

/** Tasks and leases start with their run's id, so a worker needs to be given nothing else. */
export const runOf = (taskOrLease: string): string => taskOrLease.split("-")[0] ?? "";
