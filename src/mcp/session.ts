import type { CallToolResult, McpServer } from "@modelcontextprotocol/server";
import { z } from "zod";
import { ACTIVE } from "../engine/types.ts";
import { hostNotice } from "../engine/usage.ts";
import { HOST } from "../models/choice.ts";
import { ensureWorker } from "../service/background.ts";
import { describeOptions, describeQuestion } from "../service/question.ts";
import type { RunView } from "../service/view.ts";
import type { Service } from "../service.ts";
import { type AskPerson, personAsker } from "./person.ts";

export interface McpOptions {
  /** The client does the work of its runs, unless the user has set up a model. A key that is merely there sets up none. */
  host?: boolean;
}

/** What the tools of one connection share. */
export interface McpSession {
  server: McpServer;
  service: Service;
  askPerson: AskPerson;
  /** The model of a new run: `host`, or undefined for that of the settings. */
  model(): string | undefined;
  /** Runs are worked on by another process, so that they outlive the client. */
  keepWorking(run: RunView): Promise<void>;
  /** A run as the calling model reads it, with what to do next. */
  describe(run: RunView, more?: object): Promise<CallToolResult>;
}

export const runId = z.string().describe("From research, build, verify or runs.");

export const afterInput = z
  .int()
  .min(0)
  .default(0)
  .describe("The last_event of the previous call, to get only new progress.");

const MOST_PROGRESS_LINES = 40;
const LONGEST_LINE = 1000;

/** A new worker takes a moment to show that it is alive. */
const WORKER_START_MS = 5_000;

export function openSession(server: McpServer, service: Service, { host }: McpOptions): McpSession {
  let workerDueAt = 0;

  async function keepWorking({ status }: RunView): Promise<void> {
    if (!ACTIVE.includes(status) || Date.now() < workerDueAt || (await service.hasWorker())) return;
    workerDueAt = Date.now() + WORKER_START_MS;
    await ensureWorker(service);
  }

  async function describe(run: RunView, more = {}): Promise<CallToolResult> {
    const { id, kind, status, current_step, branch, error_message, stopped_by, warnings, usage, budget } = run;
    const question = run.question && {
      kind: run.question.kind,
      text: await describeQuestion(service, id, run.question),
      options: describeOptions(run.question),
    };
    const facts = { kind, status, current_step, question, branch, error_message, stopped_by, warnings, usage, budget };
    const ofHost = run.model === HOST && { model: HOST, notice: (run.final_report && hostNotice(usage)) || undefined };
    return asJson({
      run_id: id,
      ...facts,
      ...ofHost,
      follow_up: run.follow_up ?? undefined,
      next: nextStep(run),
      ...more,
    });
  }

  const model = () => (host && !service.settings().CONDUCTOR_MODEL ? HOST : undefined);
  return { server, service, askPerson: personAsker(server), model, keepWorking, describe };
}

/** The run's news after that event. With `until`, it also waits for more while the run is at work. */
export async function progressSince(service: Service, id: string, after: number, until?: AbortSignal) {
  const newest = until ? Infinity : await service.lastEvent(id);
  const progress: string[] = [];
  let last_event = after;
  for await (const { number, message } of after < newest
    ? service.watch(id, { after, untilWaiting: true, signal: until })
    : []) {
    last_event = number;
    if (message) progress.push(message.slice(0, LONGEST_LINE));
    if (number >= newest) break;
  }
  return { progress: progress.slice(-MOST_PROGRESS_LINES), last_event };
}

export function asJson(value: Record<string, unknown>): CallToolResult {
  return { content: [{ type: "text", text: JSON.stringify(value) }], structuredContent: value };
}

function nextStep({ status, final_report, model, question }: RunView): string {
  if (model === HOST && (ACTIVE.includes(status) || question?.kind === "host")) return "Call task_list.";
  if (status === "waiting") return "Show the question to the person, then call answer.";
  if (status === "pending" || status === "running") return "Call status.";
  return final_report ? "Call result." : "Tell the person why it stopped. resume continues it from its last step.";
}
