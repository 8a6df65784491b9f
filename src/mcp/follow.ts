// Looking at runs, and steering them.
import type { CallToolResult } from "@modelcontextprotocol/server";
import { z } from "zod";
import type { Attachment } from "../engine/types.ts";
import { UsageError } from "../errors.ts";
import { exportRun } from "../service/export.ts";
import { afterInput, asJson, type McpSession, progressSince, runId } from "./session.ts";

/** Clients give up on a call after a minute. */
const MOST_WAIT_SECONDS = 45;
/** Clients cut off long results. */
const PAGE_CHARACTERS = 40_000;

const readOnly = { readOnlyHint: true, openWorldHint: false };
const oneRun = z.strictObject({ run_id: runId });

const statusInput = oneRun.extend({
  after: afterInput,
  wait_seconds: z.number().min(0).max(MOST_WAIT_SECONDS).default(25),
});

const resultInput = oneRun.extend({
  file: z.string().optional().describe("One of the run's files. Default: the report or summary."),
  offset: z.int().min(0).default(0).describe("Where to go on in a long text."),
});

export function addFollowTools(session: McpSession): void {
  const { server, service } = session;

  server.registerTool(
    "status",
    {
      description: "Waits until the run ends, asks a question or the time is up. Gives its state and its progress.",
      inputSchema: statusInput,
      annotations: readOnly,
    },
    (input, { mcpReq }) => status(session, input, mcpReq.signal),
  );

  server.registerTool(
    "result",
    {
      description: "Gives a run's report or summary as Markdown, with the names of its files, or one of those files.",
      inputSchema: resultInput,
      annotations: readOnly,
    },
    async ({ run_id: id, file, offset }) => {
      if (file !== undefined) return { content: contentOf(await service.attachment(id, file), offset) };
      const report = contentOf(await exportRun(service, id, "md"), offset);
      const names = (await service.attachments(id)).map(({ name }) => name);
      return { content: [...report, { type: "text", text: `The run's files: ${JSON.stringify(names)}` }] };
    },
  );

  server.registerTool(
    "runs",
    { description: "Lists the latest runs, from any session.", inputSchema: z.strictObject({}), annotations: readOnly },
    async () => {
      const runs = (await service.list({ limit: 20, offset: 0 })).map(({ id, kind, status, topic, created_at }) => {
        return { run_id: id, kind, status, topic: topic.slice(0, 200), created_at };
      });
      return asJson({ runs });
    },
  );

  server.registerTool(
    "message",
    {
      description: "Passes the person's words to a working build. A changed request leads to a new brief to approve.",
      inputSchema: oneRun.extend({ text: z.string() }),
    },
    async ({ run_id: id, text }) => session.describe(await service.tell(id, text)),
  );

  server.registerTool(
    "cancel",
    { description: "Stops a run. Its finished steps are kept.", inputSchema: oneRun },
    async ({ run_id: id }) => session.describe(await service.cancel(id)),
  );

  server.registerTool(
    "resume",
    { description: "Continues a cancelled or failed run, within its old budget.", inputSchema: oneRun },
    async ({ run_id: id }) => {
      const run = await service.resume(id);
      await session.keepWorking(run);
      return session.describe(run);
    },
  );
}

async function status(session: McpSession, input: z.infer<typeof statusInput>, cancelled: AbortSignal) {
  const { service } = session;
  const { run_id: id, after, wait_seconds } = input;
  await session.keepWorking(await service.get(id));

  const stop = new AbortController();
  const timer = setTimeout(() => stop.abort(), wait_seconds * 1000);
  const progress = await progressSince(service, id, after, AbortSignal.any([cancelled, stop.signal]));
  clearTimeout(timer);
  return session.describe(await service.get(id), progress);
}

function contentOf({ name, mediaType, content }: Attachment, offset: number): CallToolResult["content"] {
  if (mediaType === "image/png") {
    return [{ type: "image", mimeType: mediaType, data: Buffer.from(content).toString("base64") }];
  }
  if (!/^text\/|json/.test(mediaType)) throw new UsageError(`${name} is neither text nor an image.`);
  const characters = [...new TextDecoder().decode(content)];
  const end = offset + PAGE_CHARACTERS;
  const more = end < characters.length ? [`There is more. Call result again with offset ${end}.`] : [];
  return [characters.slice(offset, end).join(""), ...more].map((text) => ({ type: "text", text }));
}
