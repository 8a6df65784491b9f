import type { MiddlewareHandler } from "hono";
import { problem } from "./problems.ts";

const LOOPBACK_HOST = /^(localhost|127\.0\.0\.1|\[::1\])(:\d+)?$/i;

/**
 * Any web page can send requests to loopback. Checking Host defeats a page that rebinds its own name to this
 * machine, and checking Origin defeats one that posts here directly.
 */
export const sameOriginOnly: MiddlewareHandler = async (context, next) => {
  const host = context.req.header("host") ?? "";
  const origin = context.req.header("origin");
  if (!LOOPBACK_HOST.test(host)) return problem(403, "The Host header must be localhost or a loopback address.");
  if (origin !== undefined && origin !== `http://${host}`)
    return problem(403, "Requests from other sites are refused.");
  await next();
};
