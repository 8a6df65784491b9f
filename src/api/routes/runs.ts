// Starting, listing and steering runs.
import { type OpenAPIHono, z } from "@hono/zod-openapi";
import { RUN_STATUSES } from "../../engine/types.ts";
import type { RunView } from "../../service/view.ts";
import type { Service } from "../../service.ts";
import * as schemas from "../schemas.ts";
import { body, json, problems, runParams } from "../schemas.ts";
import { repoWithin, type Scope, sourcesWithin } from "../scope.ts";

const startBody = z.union([schemas.researchBody, schemas.buildBody]);
const runReply = { 200: json(schemas.runSchema, "The run"), ...problems };

const listQuery = z.object({
  limit: z.coerce.number().int().min(1).max(1000).default(20),
  offset: z.coerce.number().int().min(0).max(1e9).default(0),
  status: z.enum(RUN_STATUSES).optional(),
  kind: z.enum(["research", "build", "team"]).optional(),
  search: z
    .string()
    .max(200)
    .regex(/^[^\0]*$/)
    .optional()
    .describe("Words in the topic."),
});

export function addRunRoutes(api: OpenAPIHono, service: Service, scope: Scope): void {
  api.openapi(
    {
      method: "post",
      path: "/runs",
      summary: "Queue research on a topic, or a build of an idea",
      request: { body: body(startBody) },
      responses: { 202: json(schemas.acceptedSchema, "The run is queued"), ...problems },
    },
    async (context) => {
      const { id } = await start(service, scope, context.req.valid("json"));
      const poll_url = `/api/v1/runs/${id}`;
      const accepted = { run_id: id, status: "pending" as const, message: "The run is queued.", poll_url };
      return context.json(accepted, 202, { location: poll_url });
    },
  );

  api.openapi(
    {
      method: "get",
      path: "/runs",
      summary: "List runs, newest first",
      request: { query: listQuery },
      responses: { 200: json(z.array(schemas.runSchema), "The runs"), ...problems },
    },
    async (context) => context.json(await service.list(context.req.valid("query")), 200),
  );

  api.openapi(
    { method: "get", path: "/runs/{id}", summary: "Get a run", request: { params: runParams }, responses: runReply },
    async (context) => context.json(await service.get(context.req.valid("param").id), 200),
  );

  api.openapi(
    {
      method: "delete",
      path: "/runs/{id}",
      summary: "Stop a run and remove its data",
      request: { params: runParams },
      responses: { 204: { description: "Deleted" }, ...problems },
    },
    async (context) => {
      await service.delete(context.req.valid("param").id);
      return context.body(null, 204);
    },
  );

  addSteeringRoutes(api, service);
}

function addSteeringRoutes(api: OpenAPIHono, service: Service): void {
  api.openapi(
    {
      method: "post",
      path: "/runs/{id}/answer",
      summary: "Answer a waiting run. A working build takes the answer as a message",
      request: { params: runParams, body: body(schemas.answerBody) },
      responses: runReply,
    },
    async (context) => {
      const { answer, question_id: questionId } = context.req.valid("json");
      return context.json(await service.answer(context.req.valid("param").id, answer, { questionId }), 200);
    },
  );

  api.openapi(
    {
      method: "post",
      path: "/runs/{id}/messages",
      summary: "Send a message that a build's conductor reads at its next turn",
      request: { params: runParams, body: body(schemas.messageBody) },
      responses: runReply,
    },
    async (context) =>
      context.json(await service.tell(context.req.valid("param").id, context.req.valid("json").text), 200),
  );

  api.openapi(
    {
      method: "post",
      path: "/runs/{id}/cancel",
      summary: "Stop a run until it is resumed",
      request: { params: runParams },
      responses: runReply,
    },
    async (context) => context.json(await service.cancel(context.req.valid("param").id), 200),
  );

  api.openapi(
    {
      method: "post",
      path: "/runs/{id}/resume",
      summary: "Continue a run, with another model or a larger budget if you like",
      request: { params: runParams, body: body(schemas.limitsBody, false) },
      responses: runReply,
    },
    async (context) =>
      context.json(await service.resume(context.req.valid("param").id, context.req.valid("json")), 200),
  );
}

async function start(service: Service, scope: Scope, request: z.infer<typeof startBody>): Promise<RunView> {
  const options = { elsewhere: !scope.worker };
  if ("idea" in request) return service.build({ ...request, repo: await repoWithin(scope, request.repo) }, options);
  const { review_plan: reviewPlan, follow_up: followUp, date_range: dateRange } = request;
  const uploads = request.uploads?.map(({ name, content }) => ({ name, content: Buffer.from(content, "base64") }));
  const sources = await sourcesWithin(scope, request);
  return service.research({ ...request, ...sources, reviewPlan, followUp, dateRange, uploads }, options);
}
