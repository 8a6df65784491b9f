import { createServer, request as httpRequest, type IncomingMessage, type ServerResponse } from "node:http";
import { request as httpsRequest } from "node:https";
import { pipeline } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import { wasServed } from "../browser/traffic.ts";
import { listenOnFreePort } from "../sandbox/ports.ts";

export interface ScanTarget {
  /** An app that Conductor started, or an origin that the user has authorised. */
  origin: string;
  /** Whether its data is thrown away. */
  disposable: boolean;
  /** The account's cookies. The gateway adds them, so that they appear in no command line. */
  headers?: Record<string, string>;
}

/** What passed through: Conductor's own proof that a scanner reached the target. */
export interface Tally {
  answered: number;
  /** Paths that the app served, as opposed to refusing them. */
  served: string[];
  /** The scanner wanted more requests than one scan may send. */
  capped: boolean;
}

export interface Gateway {
  port: number;
  tally(): Tally;
  close(): void;
}

const LIMITS = {
  disposable: { methods: ["GET", "HEAD", "OPTIONS", "POST"], perSecond: 100, requests: 2000 },
  live: { methods: ["GET", "HEAD", "OPTIONS"], perSecond: 10, requests: 300 },
};
const ACTS_WHEN_FETCHED = /log.?out|sign.?out|delete|remove|destroy|unsubscribe|reset|revoke|cancel/i;

/** Whether merely requesting this path, with its query, may end a session or destroy something. */
export const mayAct = (path: string): boolean => ACTS_WHEN_FETCHED.test(path);

/** The only thing that a scanner can reach. It passes requests to one origin, at a bounded pace, and follows nothing. */
export async function openGateway(target: ScanTarget): Promise<Gateway> {
  const limits = target.disposable ? LIMITS.disposable : LIMITS.live;
  const served = new Set<string>();
  let [asked, answered, nextSlot] = [0, 0, 0];

  const server = createServer(async (incoming, outgoing) => {
    const { method = "", url: path = "" } = incoming;
    if (!path.startsWith("/") || !limits.methods.includes(method) || mayAct(path)) return refuse(outgoing, 403);
    if (++asked > limits.requests) return refuse(outgoing, 429);
    const wait = Math.max(0, nextSlot - performance.now());
    nextSlot = performance.now() + wait + 1000 / limits.perSecond;
    await sleep(wait);
    if (incoming.socket.destroyed) return;
    relay(target, incoming, outgoing, (status) => {
      answered++;
      if (wasServed(method, status)) served.add(path.split("?", 1)[0] ?? "");
    });
  });
  const { port } = await listenOnFreePort(server);
  return {
    port,
    tally: () => ({ answered, served: [...served], capped: asked > limits.requests }),
    close() {
      server.close();
      server.closeAllConnections();
    },
  };
}

function refuse(outgoing: ServerResponse, status: number): void {
  outgoing.writeHead(status, { "content-type": "text/plain" }).end("Conductor did not pass this request on.");
}

function relay(
  target: ScanTarget,
  incoming: IncomingMessage,
  outgoing: ServerResponse,
  onReply: (status: number) => void,
) {
  const origin = new URL(target.origin);
  const ownOrigin = `http://127.0.0.1:${incoming.socket.localPort}`;
  const headers = { ...incoming.headers, ...target.headers, host: origin.host };
  for (const name of ["origin", "referer"] as const) {
    if (headers[name]) headers[name] = headers[name].replace(ownOrigin, origin.origin);
  }
  const send = origin.protocol === "https:" ? httpsRequest : httpRequest;
  try {
    // The path is passed apart from the host, so no spelling of it can name another.
    const upstream = send(origin, { method: incoming.method, path: incoming.url, headers, agent: false }, (reply) => {
      const { statusCode = 502, headers: replied } = reply;
      if (replied.location?.startsWith(`${origin.origin}/`)) {
        replied.location = replied.location.replace(origin.origin, ownOrigin);
      }
      onReply(statusCode);
      outgoing.writeHead(Math.max(statusCode, 200), replied);
      pipeline(reply, outgoing, () => {});
    });
    upstream.on("error", () => outgoing.destroy());
    outgoing.on("close", () => upstream.destroy());
    incoming.pipe(upstream);
  } catch {
    // Scanners send bytes on purpose that Node will not put in a request.
    refuse(outgoing, 400);
  }
}
