// What a run leaves behind: events, steps, files and its report.
import { type OpenAPIHono, z } from "@hono/zod-openapi";
import type { Attachment } from "../../engine/types.ts";
import { EXPORT_FORMATS, exportRun } from "../../service/export.ts";
import { serviceOf } from "../access.ts";
import { json, problems, runParams, stepDetailSchema, stepSchema } from "../schemas.ts";
import { streamEvents } from "../stream.ts";

const eventNumber = z.coerce
  .number()
  .int()
  .min(0)
  .max(2 ** 31 - 1)
  // Coercion would have the document say that null is a number too.
  .openapi({ type: "integer", minimum: 0, maximum: 2 ** 31 - 1 })
  .optional();
const fileReply = { 200: { description: "The file", content: { "*/*": { schema: {} } } }, ...problems };

/** Files hold what models wrote. This gives them an origin of their own, with no way to the API or the network. */
const FILE_POLICY =
  "sandbox allow-scripts; default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'; " +
  "img-src data:; font-src data:; form-action 'none'; base-uri 'none'; frame-ancestors 'self'";

export function addRecordRoutes(api: OpenAPIHono): void {
  api.openapi(
    {
      method: "get",
      path: "/runs/{id}/events",
      summary: "Follow a run as server-sent events, until it ends",
      request: {
        params: runParams,
        query: z.object({ after: eventNumber.describe("The last event already seen.") }),
        headers: z.object({ "last-event-id": eventNumber }),
      },
      responses: {
        200: {
          description: "Each event's data is {number, at, type, message, data}",
          content: { "text/event-stream": { schema: z.object({ id: z.string(), data: z.string() }) } },
        },
        ...problems,
      },
    },
    async (context) => {
      const { id } = await serviceOf(context).get(context.req.valid("param").id);
      const after = context.req.valid("header")["last-event-id"] ?? context.req.valid("query").after;
      return streamEvents(context, async (stream, signal) => {
        for await (const event of serviceOf(context).watch(id, { after, signal })) {
          await stream.writeSSE({ id: String(event.number), data: JSON.stringify(event) });
        }
      });
    },
  );

  api.openapi(
    {
      method: "get",
      path: "/runs/{id}/steps",
      summary: "List a run's committed steps, in the order they started",
      request: { params: runParams },
      responses: { 200: json(z.array(stepSchema), "The steps"), ...problems },
    },
    async (context) => {
      const steps = await serviceOf(context).steps(context.req.valid("param").id);
      const listed = steps.map(({ id, key, kind, attempt, usage, startedAt, endedAt }) => ({
        id,
        key,
        kind,
        attempt,
        usage,
        started_at: new Date(startedAt).toISOString(),
        ended_at: new Date(endedAt).toISOString(),
      }));
      return context.json(listed, 200);
    },
  );

  api.openapi(
    {
      method: "get",
      path: "/runs/{id}/steps/{step}",
      summary: "Get a step's prompt and result",
      request: { params: runParams.extend({ step: z.string() }) },
      responses: { 200: json(stepDetailSchema, "The step"), ...problems },
    },
    async (context) => {
      const { id, step } = context.req.valid("param");
      return context.json(await serviceOf(context).step(id, step), 200);
    },
  );

  addFileRoutes(api);
}

function addFileRoutes(api: OpenAPIHono): void {
  api.openapi(
    {
      method: "get",
      path: "/runs/{id}/files",
      summary: "List a run's documents, mockups, screenshots and uploads",
      request: { params: runParams },
      responses: {
        200: json(z.array(z.object({ name: z.string(), media_type: z.string() })), "The files"),
        ...problems,
      },
    },
    async (context) => {
      const files = await serviceOf(context).attachments(context.req.valid("param").id);
      return context.json(
        files.map(({ name, mediaType }) => ({ name, media_type: mediaType })),
        200,
      );
    },
  );

  api.openapi(
    {
      method: "get",
      path: "/runs/{id}/files/{name}",
      summary: "Get one file. Write each / in its name as %2F",
      request: { params: runParams.extend({ name: z.string() }) },
      responses: fileReply,
    },
    async (context) => {
      const { id, name } = context.req.valid("param");
      return fileResponse(await serviceOf(context).attachment(id, name));
    },
  );

  api.openapi(
    {
      method: "get",
      path: "/runs/{id}/report",
      summary: "Download the report",
      request: { params: runParams, query: z.object({ format: z.enum(EXPORT_FORMATS).default("md") }) },
      responses: fileReply,
    },
    async (context) => {
      const file = await exportRun(
        serviceOf(context),
        context.req.valid("param").id,
        context.req.valid("query").format,
      );
      return fileResponse(file, { "content-disposition": `attachment; filename="${file.name}"` });
    },
  );
}

function fileResponse({ content, mediaType }: Attachment, headers: Record<string, string> = {}): Response {
  const type = /^text\/[^;]+$/.test(mediaType) ? `${mediaType}; charset=utf-8` : mediaType;
  return new Response(Buffer.from(content), {
    headers: {
      "content-type": type,
      "content-security-policy": FILE_POLICY,
      "x-content-type-options": "nosniff",
      ...headers,
    },
  });
}
