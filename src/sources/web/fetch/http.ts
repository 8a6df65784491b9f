import http from "node:http";
import https from "node:https";
import { isIP, type LookupFunction } from "node:net";
import { connect, type TLSSocket } from "node:tls";
import { urlToHttpOptions } from "node:url";
import { promisify } from "node:util";
import decompressResponse from "decompress-response";
import { CallFailure, type CallFailureOptions, parseRetryAfter } from "../../../engine/retry.ts";
import { messageOf } from "../../../errors.ts";
import { VERSION } from "../../../package.ts";
import type { Settings } from "../../../settings.ts";
import type { MissKind } from "../types.ts";
import { giveUpAt } from "../waiting.ts";
import { openTunnel, proxyFor } from "./tunnel.ts";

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

export interface HttpReply {
  url: URL;
  status: number;
  /** By lower-case name. */
  headers: Pick<Headers, "get">;
  bytes: Uint8Array;
}

export const ROBOT_NAME = "Conductor";

function userAgent({ CONDUCTOR_CONTACT: contact }: Settings): string {
  return `${ROBOT_NAME}/${VERSION} (${contact ? encodeURI(contact) : "research assistant"})`;
}

/** A page follows its robots.txt on the same connection. The wait is shorter than servers' usual five seconds. */
const KEEP_ALIVE = { keepAlive: true, timeout: 4000 };
const newAgents = () => ({ http: new http.Agent(KEEP_ALIVE), https: new https.Agent(KEEP_ALIVE) });
/** Two pools, or a request whose address must be checked could reuse a connection that never was. */
const AGENTS = { checked: newAgents(), trusted: newAgents() };

/** One request, capped in time and size. It never follows a redirect. Any status is a reply, not a failure. */
export function send(url: URL, settings: Settings, request: HttpRequest, lookup?: LookupFunction): Promise<HttpReply> {
  const { method, body, timeoutMs = 20_000, maxBytes = 25_000_000 } = request;
  const headers = {
    "user-agent": userAgent(settings),
    accept: "*/*",
    "accept-encoding": "gzip, br",
    ...(body instanceof URLSearchParams && { "content-type": "application/x-www-form-urlencoded" }),
    ...request.headers,
  };
  const agents = lookup ? AGENTS.checked : AGENTS.trusted;
  const [client, agent] = url.protocol === "https:" ? [https, agents.https] : [http, agents.http];
  const lateness = () => new FetchFailure("timeout", `no complete answer within ${timeoutMs / 1000} s`);

  return giveUpAt({ ms: timeoutMs, lateness, follows: [request.signal] }, async (signal) => {
    try {
      const proxy = url.protocol === "https:" && proxyFor(url, settings);
      const socket = proxy && (await connectThrough(proxy, url, signal, lookup));
      const route = socket ? { createConnection: () => socket, defaultPort: 443 } : { agent, lookup };
      const response = await new Promise<http.IncomingMessage>((resolve, reject) => {
        client
          .request(url, { method, headers, signal, ...route }, resolve)
          .on("error", reject)
          .end(body?.toString());
      });
      const bytes = await readCapped(decompressResponse(response), maxBytes).finally(() => response.destroy());
      const get = (name: string) => response.headers[name]?.toString() ?? null;
      return { url, status: response.statusCode ?? 0, headers: { get }, bytes };
    } catch (error) {
      throw networkFailure(error);
    }
  });
}

/** An address that must be checked is looked up here, or the proxy might find a private one under the same name. */
async function connectThrough(proxy: URL, url: URL, signal: AbortSignal, lookup?: LookupFunction): Promise<TLSSocket> {
  const host = urlToHttpOptions(url).hostname ?? "";
  const address = lookup ? String(await promisify(lookup)(host, {})) : host;
  const target = `${isIP(address) === 6 ? `[${address}]` : address}:${url.port || 443}`;
  return connect({ socket: await openTunnel(proxy, target, signal), host, servername: isIP(host) ? undefined : host });
}

async function readCapped(body: AsyncIterable<Uint8Array>, maxBytes: number): Promise<Uint8Array> {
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
  if (error instanceof FetchFailure) return error;
  const { code } = error as NodeJS.ErrnoException;
  switch (code) {
    case "ERR_INVALID_CHAR":
      return new FetchFailure("failed", "a key or header holds a character that cannot be sent", { unbilled: true });
    case "ENOTFOUND":
      return new FetchFailure("dead", "dead link (no such host)", { unbilled: true });
    case "EAI_AGAIN":
      return new FetchFailure("failed", "the name lookup failed; is the network up?", { unbilled: true });
    case "ECONNREFUSED":
      return new FetchFailure("failed", "the connection was refused", { unbilled: true });
    case "ETIMEDOUT":
      return new FetchFailure("timeout", "the connection timed out");
    case "ECONNRESET":
    case "EPIPE":
    case "ERR_STREAM_PREMATURE_CLOSE":
      return new FetchFailure("failed", "the connection was dropped", { retry: true });
    default:
      return new FetchFailure("failed", `the request failed (${code ?? messageOf(error)})`);
  }
}

export const retryAfterMs = ({ headers }: HttpReply): number | undefined => parseRetryAfter(headers.get("retry-after"));
