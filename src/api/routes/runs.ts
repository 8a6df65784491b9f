// Starting, listing and steering runs.
import { type OpenAPIHono, z } from "@hono/zod-openapi";
import type { Context } from "hono";
import { requirePermission } from "../../service/admission.ts";
import type { StartOptions } from "../../service/start.ts";
import type { RunView } from "../../service/view.ts";
import { serviceOf } from "../access.ts";
import { filterOf, listQuery } from "../filters.ts";
import * as schemas from "../schemas.ts";
import { body, json, problems, runParams } from "../schemas.ts";
import { repoWithin, type ServerScope, sourcesWithin } from "../scope.ts";

const startBody = z.union([schemas.researchBody, schemas.buildBody, schemas.reviewBody]);
const runReply = { 200: json(schemas.runSchema, "The run"), ...problems };

const startHeaders = z.object({
  "idempotency-key": z.string().min(1).max(255).optional().describe("A repeat gives the first request's run."),
});

export function addRunRoutes(api: OpenAPIHono, scope: ServerScope): void {
  api.openapi(
    {
      method: "post",
      path: "/runs",
      summary: "Queue research on a topic, a build of an idea, or a review of a branch",
      request: { body: body(startBody), headers: startHeaders },
      responses: { 202: json(schemas.acceptedSchema, "The run is queued"), ...problems },
    },
    async (context) => {
      const { id } = await start(
        context,
        scope,
        context.req.valid("json"),
        context.req.valid("header")["idempotency-key"],
      );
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
    async (context) => context.json(await serviceOf(context).list(filterOf(context.req.valid("query"))), 200),
  );

  api.openapi(
    { method: "get", path: "/runs/{id}", summary: "Get a run", request: { params: runParams }, responses: runReply },
    async (context) => context.json(await serviceOf(context).get(context.req.valid("param").id), 200),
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
      await serviceOf(context).delete(context.req.valid("param").id);
      return context.body(null, 204);
    },
  );

  addSteeringRoutes(api);
}

function addSteeringRoutes(api: OpenAPIHono): void {
  api.openapi(
    {
      method: "post",
      path: "/runs/{id}/answer",
      summary: "Answer a waiting run. A working build takes the answer as a message",
      request: { params: runParams, body: body(schemas.answerBody) },
      responses: runReply,
    },
    async (context) => {
      const { answer = "", choice, question_id: questionId } = context.req.valid("json");
      return context.json(
        await serviceOf(context).answer(context.req.valid("param").id, answer, { questionId, choice }),
        200,
      );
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
      context.json(await serviceOf(context).tell(context.req.valid("param").id, context.req.valid("json").text), 200),
  );

  api.openapi(
    {
      method: "post",
      path: "/runs/{id}/cancel",
      summary: "Stop a run until it is resumed",
      request: { params: runParams },
      responses: runReply,
    },
    async (context) => context.json(await serviceOf(context).cancel(context.req.valid("param").id), 200),
  );

  api.openapi(
    {
      method: "post",
      path: "/runs/{id}/pull-request",
      summary: "Push a complete build's branch and open its pull request",
      request: { params: runParams },
      responses: {
        200: json(z.object({ url: z.string(), warnings: z.array(z.string()) }), "The pull request"),
        ...problems,
      },
    },
    async (context) => context.json(await serviceOf(context).openPullRequest(context.req.valid("param").id), 200),
  );

  api.openapi(
    {
      method: "post",
      path: "/runs/{id}/post",
      summary: "Post a finished review to its pull request",
      request: { params: runParams },
      responses: { 200: json(z.object({ url: z.string() }), "The comment"), ...problems },
    },
    async (context) => context.json({ url: await serviceOf(context).postReview(context.req.valid("param").id) }, 200),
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
      context.json(await serviceOf(context).resume(context.req.valid("param").id, context.req.valid("json")), 200),
  );
}

async function start(
  context: Context,
  scope: ServerScope,
  request: z.infer<typeof startBody>,
  key?: string,
): Promise<RunView> {
  const service = serviceOf(context);
  const options: StartOptions = {
    elsewhere: !scope.worker,
    metadata: request.metadata,
    webhookUrl: request.webhook_url,
    idempotency: key === undefined ? undefined : { key, request },
  };
  if ("review" in request) {
    requirePermission(context.get("key"), "build");
    const range = request.review === true ? undefined : request.review;
    return service.review({ ...request, range, repo: await repoWithin(scope, request.repo) }, options);
  }
  if ("idea" in request) {
    requirePermission(context.get("key"), "build");
    const earlier = request.from ? ((await service.input(request.from)) as { repo?: string }) : undefined;
    return service.build({ ...request, repo: await repoWithin(scope, request.repo ?? earlier?.repo) }, options);
  }
  const { review_plan: reviewPlan, follow_up: followUp, keep_uploads: keepUploads, date_range: dateRange } = request;
  const uploads = request.uploads?.map(({ name, content }) => ({ name, content: Buffer.from(content, "base64") }));
  const sources = await sourcesWithin(scope, request, followUp ? (await service.get(followUp)).inputs : undefined);
  return service.research({ ...request, ...sources, reviewPlan, followUp, dateRange, uploads, keepUploads }, options);
}
