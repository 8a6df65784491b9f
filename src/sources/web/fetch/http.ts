import type { LookupFunction } from "node:net";
import { CallFailure, type CallFailureOptions, parseRetryAfter } from "../../../engine/retry.ts";
import { messageOf } from "../../../errors.ts";
import { VERSION } from "../../../package.ts";
import type { Settings } from "../../../settings.ts";
import type { MissKind } from "../types.ts";
import { withDeadline } from "../waiting.ts";

export class FetchFailure extends CallFailure {
  constructor(
    readonly kind: MissKind,
    reason: string,
    options?: CallFailureOptions,
  ) {
    super(reason, options);
  }
}

export interface HttpRequest {
  method?: "GET" | "POST";
  headers?: Record<string, string>;
  body?: string | URLSearchParams;
  signal?: AbortSignal;
  /** For the whole exchange, so a reply that trickles in is cut off too. Default: 20 s. */
  timeoutMs?: number;
  /** Counted after decompression. Default: 25 MB. */
  maxBytes?: number;
}

export interface Reply {
  url: URL;
  status: number;
  headers: Pick<Headers, "get">;
  bytes: Uint8Array;
}

export const ROBOT_NAME = "Conductor";

function userAgent({ CONDUCTOR_CONTACT: contact }: Settings): string {
  return `${ROBOT_NAME}/${VERSION} (${contact ? encodeURI(contact) : "research assistant"})`;
}

/** One request, capped in time and size. It never follows a redirect. Any status is a reply, not a failure. */
export async function send(
  url: URL,
  settings: Settings,
  request: HttpRequest,
  lookup?: LookupFunction,
): Promise<Reply> {
  const { method, body, timeoutMs = 20_000, maxBytes = 25_000_000 } = request;
  const headers = { "user-agent": userAgent(settings), ...request.headers };
  const { Client, fetch } = await import("undici");
  const lateness = new FetchFailure("timeout", `no complete answer within ${timeoutMs / 1000} s`);

  return withDeadline(timeoutMs, lateness, request.signal, async (signal) => {
    // With a client of its own, an abandoned request closes even a socket that is still connecting.
    const dispatcher = new Client(url.origin, { connect: { lookup, signal } });
    try {
      const response = await fetch(url, { method, headers, body, signal, dispatcher, redirect: "manual" });
      const bytes = await readCapped(response.body ?? [], maxBytes);
      return { url, status: response.status, headers: response.headers, bytes };
    } catch (error) {
      throw networkFailure(error);
    } finally {
      void dispatcher.destroy();
    }
  });
}

async function readCapped(body: AsyncIterable<Uint8Array> | never[], maxBytes: number): Promise<Uint8Array> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of body) {
    size += chunk.length;
    if (size > maxBytes) throw new FetchFailure("too-large", `larger than ${maxBytes / 1_000_000} MB`);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

function networkFailure(error: unknown): FetchFailure {
  const cause = error instanceof Error && error.cause ? error.cause : error;
  if (cause instanceof FetchFailure) return cause;
  // This error quotes the header that it objects to, which may be a key.
  if (cause instanceof TypeError && cause.message.startsWith("Headers")) {
    return new FetchFailure("failed", "a key or header holds a character that cannot be sent", { unbilled: true });
  }
  const { code } = cause as NodeJS.ErrnoException;
  switch (code) {
    case "ENOTFOUND":
      return new FetchFailure("dead", "dead link (no such host)", { unbilled: true });
    case "EAI_AGAIN":
      return new FetchFailure("failed", "the name lookup failed; is the network up?", { unbilled: true });
    case "ECONNREFUSED":
      return new FetchFailure("failed", "the connection was refused", { unbilled: true });
    case "UND_ERR_CONNECT_TIMEOUT":
      return new FetchFailure("timeout", "the connection timed out", { unbilled: true });
    case "ECONNRESET":
    case "UND_ERR_SOCKET":
      return new FetchFailure("failed", "the connection was dropped", { retry: true });
    default:
      return new FetchFailure("failed", `the request failed (${code ?? messageOf(cause)})`);
  }
}

export const retryAfterMs = ({ headers }: Reply): number | undefined => parseRetryAfter(headers.get("retry-after"));
