// The tools with which the client's own agents do the work of a run that has no model.
import type { CallToolResult } from "@modelcontextprotocol/server";
import { z } from "zod";
import type { CallReply, TaskList } from "../agents/host/types.ts";
import { ACTIVE } from "../engine/types.ts";
import { afterInput, type McpSession, progressSince, runId } from "./session.ts";

const lease = z.string().describe("From task_open.");
const json = z.record(z.string(), z.unknown());
/** All that a task does stays inside Conductor's sandbox and guards. */
const annotations = { destructiveHint: false, openWorldHint: false };

export function addTaskTools(session: McpSession): void {
  const { server, service } = session;

  server.registerTool(
    "task_list",
    {
      description:
        "For a run whose model is host. Waits until tasks are ready, or the run asks a question or ends. Gives the " +
        "tasks and the run's progress. Hand each task's id, and nothing else, to a fresh worker.",
      inputSchema: z.strictObject({
        run_id: runId,
        after: afterInput,
        wait_seconds: z.number().min(0).max(40).default(30),
      }),
      annotations,
    },
    async ({ run_id: id, after, wait_seconds: waitSeconds }, { mcpReq: { signal } }) => {
      const keepWorking = async () => session.keepWorking(await service.get(id));
      const tasks = await service.tasks.list(id, { waitSeconds, keepWorking, signal });
      const progress = await progressSince(service, id, after);
      const run = await service.get(id);
      const next = ACTIVE.includes(run.status) && { next: whileWorking(tasks) };
      return session.describe(run, { tasks: tasks.ready, held: tasks.held, kept: tasks.kept, ...progress, ...next });
    },
  );

  server.registerTool(
    "task_open",
    {
      description: "Takes a task. Gives its lease, its tools, the schema of its result and its brief.",
      inputSchema: z.strictObject({
        id: z.string(),
        worker: z.string().max(200).optional().describe("Leave this out: the plugin's hook fills it in."),
      }),
      annotations,
    },
    async ({ id, worker }) => {
      const { brief, images, ...offer } = await service.tasks.open(id, worker);
      return { content: [{ type: "text", text: JSON.stringify(offer) }, ...resultOf({ text: brief, images }).content] };
    },
  );

  server.registerTool(
    "task_call",
    {
      description: "Calls one of the tools that task_open listed.",
      inputSchema: z.strictObject({ lease, tool: z.string(), input: json.default({}) }),
      annotations,
    },
    async ({ lease, tool, input }) => resultOf(await service.tasks.call(lease, tool, input)),
  );

  server.registerTool(
    "task_finish",
    {
      description: "Hands in a task's result. It is accepted, or you get an objection to mend before you finish again.",
      inputSchema: z.strictObject({ lease, result: json.describe("In the form of the task's result_schema.") }),
      annotations,
    },
    async ({ lease, result }) => resultOf(await service.tasks.call(lease, "finish", result)),
  );
}

function whileWorking({ ready, kept }: TaskList): string {
  if (ready.length > 0) return "Give each task's id to a fresh worker. Then call task_list again.";
  if (kept.length > 0) {
    return "A kept task is the next of a batch. If its worker is you, open it. If its worker has ended, give it to a fresh one. Then call task_list again.";
  }
  return "The run is working, and has no new task yet. Call task_list again.";
}

function resultOf({ text, images, failed }: CallReply): CallToolResult {
  const pictures = images.map(({ mediaType, base64 }) => ({
    type: "image" as const,
    mimeType: mediaType,
    data: base64,
  }));
  return { content: [{ type: "text", text }, ...pictures], isError: failed };
}
