import type { MiddlewareHandler } from "hono";
import { BadParameter } from "./request.ts";

/** OpenAI says 400 for these, and its clients would retry a 409. */
const BAD_REQUESTS = [409, 415, 422];

const CODES: Record<number, string> = { 401: "invalid_api_key", 402: "insufficient_quota", 429: "rate_limit_exceeded" };

/** Rewrites every problem below it, a refused key included, as the error that OpenAI's clients read. */
export const openAiErrors: MiddlewareHandler = async (context, next) => {
  await next();
  if (!context.res.headers.get("content-type")?.startsWith("application/problem+json")) return;
  const problem: { status: number; detail: string } = await context.res.json();
  const status = BAD_REQUESTS.includes(problem.status) ? 400 : problem.status;
  const param = context.error instanceof BadParameter ? context.error.param : null;
  const type = status >= 500 ? "server_error" : "invalid_request_error";
  const code = param === "model" ? "model_not_found" : (CODES[status] ?? null);
  context.res = Response.json({ error: { message: problem.detail, type, param, code } }, { status });
};
