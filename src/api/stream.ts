import type { Context } from "hono";
import { type SSEStreamingApi, streamSSE } from "hono/streaming";

/** Proxies close a connection that is silent for long. */
const KEEP_ALIVE_MS = 15_000;

/** Server-sent events, kept open while `write` has nothing to say. Its signal aborts when the caller leaves. */
export function streamEvents(
  context: Context,
  write: (stream: SSEStreamingApi, signal: AbortSignal) => Promise<void>,
): Response {
  return streamSSE(context, async (stream) => {
    const left = new AbortController();
    stream.onAbort(() => left.abort());
    const keepAlive = setInterval(() => void stream.write(": waiting\n\n"), KEEP_ALIVE_MS);
    await write(stream, left.signal).finally(() => clearInterval(keepAlive));
  });
}
