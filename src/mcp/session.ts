import type { CallToolResult, McpServer } from "@modelcontextprotocol/server";
import { z } from "zod";
import { ACTIVE } from "../engine/types.ts";
import { ensureWorker } from "../service/background.ts";
import { describeOptions, describeQuestion } from "../service/question.ts";
import type { RunView } from "../service/view.ts";
import type { Service } from "../service.ts";
import { type AskPerson, personAsker } from "./person.ts";

/** What the tools of one connection share. */
export interface McpSession {
  server: McpServer;
  service: Service;
  askPerson: AskPerson;
  /** Runs are worked on by another process, so that they outlive the client. */
  keepWorking(run: RunView): Promise<void>;
  /** A run as the calling model reads it, with what to do next. */
  describe(run: RunView, more?: object): Promise<CallToolResult>;
}

export const runId = z.string().describe("From research, build, verify or runs.");

/** A new worker takes a moment to show that it is alive. */
const WORKER_START_MS = 5_000;

export function openSession(server: McpServer, service: Service): McpSession {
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
    return asJson({ run_id: id, ...facts, follow_up: run.follow_up ?? undefined, next: nextStep(run), ...more });
  }

  return { server, service, askPerson: personAsker(server), keepWorking, describe };
}

export function asJson(value: Record<string, unknown>): CallToolResult {
  return { content: [{ type: "text", text: JSON.stringify(value) }], structuredContent: value };
}

function nextStep({ status, final_report }: RunView): string {
  if (status === "waiting") return "Show the question to the person, then call answer.";
  if (status === "pending" || status === "running") return "Call status.";
  return final_report ? "Call result." : "Tell the person why it stopped. resume continues it from its last step.";
}
