import type { MiddlewareHandler } from "hono";
import { bodyLimit } from "hono/body-limit";
import { problem } from "./problems.ts";

const MAX_BODY_MB = 100;

const withinLimit = bodyLimit({
  maxSize: MAX_BODY_MB * 2 ** 20,
  onError: () => problem(413, `The request is larger than ${MAX_BODY_MB} MB.`),
});

/** Refuses an oversized body, and takes one that comes in chunks or is left out. */
export const limitBody: MiddlewareHandler = (context, next) => {
  if (Number(context.req.header("content-length")) > 0) return withinLimit(context, next);

  // The limit copies a request of unknown length, and the Node adapter's stand-in for a Request cannot be copied.
  const { url, method, headers, signal, body } = context.req.raw;
  const init = { method, headers, signal, body, duplex: "half" };
  context.req.raw = new Request(url, init);
  return withinLimit(context, async () => {
    // Many clients call everything JSON, even nothing.
    if ((await context.req.arrayBuffer()).byteLength === 0) context.req.raw.headers.delete("content-type");
    await next();
  });
};
