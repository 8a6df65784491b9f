// OpenAI's Responses API. A response is a research run.
import { type Context, Hono } from "hono";
import { NotFoundError } from "../../errors.ts";
import type { Log } from "../../service/log.ts";
import type { RunView } from "../../service/view.ts";
import { serviceOf } from "../access.ts";
import { problemFor } from "../problems.ts";
import type { ServerScope } from "../scope.ts";
import { streamEvents } from "../stream.ts";
import { currentResponse, responseEvents } from "./events.ts";
import { BadParameter, parseBody, researchRequestOf } from "./request.ts";
import { ECHO_KEY, type Echo, responseIdOf, runIdOf } from "./response.ts";

export function responseRoutes(scope: ServerScope, log: Log): Hono {
  const routes = new Hono();
  routes.post("/", (context) => create(context, scope, log));

  routes.get("/:id", async (context) => {
    const run = await findRun(context);
    const { stream, starting_after: after } = context.req.query();
    if (after !== undefined && !/^\d+$/.test(after)) {
      throw new BadParameter("starting_after must be a sequence number.", "starting_after");
    }
    return stream === "true" ? streamOf(context, run, Number(after ?? -1), log) : reply(context, run);
  });

  routes.post("/:id/cancel", async (context) => {
    const { id } = await findRun(context);
    return reply(context, await serviceOf(context).cancel(id));
  });

  routes.delete("/:id", async (context) => {
    const { id } = await findRun(context);
    await serviceOf(context).delete(id);
    return context.json({ id: responseIdOf(id), object: "response", deleted: true });
  });
  return routes;
}

async function create(context: Context, scope: ServerScope, log: Log): Promise<Response> {
  const service = serviceOf(context);
  const json = await context.req.json().catch(() => Promise.reject(new BadParameter("The body is not JSON.", null)));
  const body = parseBody(json);
  const { model, previous_response_id = null } = body;
  const echo: Echo = { model, previous_response_id, background: body.background ?? false };
  const key = context.req.header("idempotency-key");
  const run = await service.research(await researchRequestOf(body, scope, service), {
    elsewhere: !scope.worker,
    metadata: { ...body.metadata, [ECHO_KEY]: echo },
    idempotency: key ? { key, request: json } : undefined,
  });

  const { signal } = context.req.raw;
  if (!body.background) {
    // The client has gone, so the run is stopped: a client that timed out will retry, and would pay twice.
    const abandon = () => void service.cancel(run.id).catch(() => {});
    if (signal.aborted) abandon();
    else signal.addEventListener("abort", abandon);
  }
  if (body.stream) return streamOf(context, run, -1, log);
  if (body.background) return reply(context, run);
  for await (const _event of service.watch(run.id, { signal }));
  return reply(context, await service.get(run.id));
}

async function findRun(context: Context): Promise<RunView> {
  const run = await serviceOf(context).get(runIdOf(context.req.param("id") ?? ""));
  if (run.view.result !== "report") throw new NotFoundError(`Run ${run.id} is not research, so it has no response.`);
  return run;
}

async function reply(context: Context, run: RunView): Promise<Response> {
  return context.json(await currentResponse(serviceOf(context), run));
}

function streamOf(context: Context, run: RunView, after: number, log: Log): Response {
  return streamEvents(context, async (stream, signal) => {
    let sequence_number = 0;
    const send = (event: { type: string }) =>
      stream.writeSSE({ event: event.type, data: JSON.stringify({ ...event, sequence_number }) });
    try {
      for await (const event of responseEvents(serviceOf(context), run, signal)) {
        if (sequence_number > after) await send(event);
        sequence_number++;
      }
    } catch (error) {
      const { detail: message } = await problemFor(error, log).json();
      const failure = { type: "error", code: null, message, param: null };
      await send(Object.assign({ error: failure }, failure));
    }
  });
}
