import { STATUS_CODES } from "node:http";
import type { Hono } from "hono";
import { HTTPException } from "hono/http-exception";
import { isDiskFull, isStoreAway } from "../engine/store/errors.ts";
import {
  BusyError,
  ConflictError,
  ForbiddenError,
  messageOf,
  NotFoundError,
  OverCapError,
  UsageError,
} from "../errors.ts";
import type { Log } from "../service/log.ts";

/** An RFC 9457 problem. */
export function problem(status: number, detail: string, headers: Record<string, string> = {}): Response {
  const body = JSON.stringify({ type: "about:blank", title: STATUS_CODES[status], status, detail });
  return new Response(body, { status, headers: { "content-type": "application/problem+json", ...headers } });
}

/** 405 when the path has a route for another method, and otherwise 404. */
export function noRoute({ router }: Pick<Hono, "router">, method: string, path: string): Response {
  const hasRoute = (other: string): boolean =>
    router.match(other, path)[0].some(([[, route]]) => route.method === other && !route.path.endsWith("*"));
  const allowed = ["GET", "POST", "DELETE"].filter(hasRoute);
  if (allowed.length === 0 || allowed.includes(method)) {
    return problem(404, `There is no route ${method} ${path}. See /docs.`);
  }
  return problem(405, `${path} takes ${allowed.join(" or ")}, not ${method}.`, { allow: allowed.join(", ") });
}

export function problemFor(error: unknown, log?: Log): Response {
  if (error instanceof BusyError) {
    return problem(429, error.message, { "retry-after": String(error.retryAfterSeconds) });
  }
  if (error instanceof OverCapError) return problem(402, error.message);
  if (error instanceof ForbiddenError) return problem(403, error.message);
  if (error instanceof NotFoundError) return problem(404, error.message);
  if (error instanceof ConflictError) return problem(409, error.message);
  if (error instanceof UsageError) return problem(422, error.message);
  if (error instanceof HTTPException) {
    if (error.status === 415) return problem(415, "Send the body as JSON, with Content-Type: application/json.");
    return problem(error.status === 400 ? 422 : error.status, error.message);
  }
  if (isDiskFull(error))
    return problem(507, "The server's disk is full. Nothing was changed. Deleting runs makes room.");
  log?.("error", `Request failed: ${messageOf(error)}`);
  if (isStoreAway(error)) return problem(503, "The database is not answering. Try again.", { "retry-after": "2" });
  return problem(500, "The server could not handle the request. Its log says why.");
}
