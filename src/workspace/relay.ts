import { request as httpRequest, type IncomingMessage, type OutgoingHttpHeaders, type ServerResponse } from "node:http";
import { request as httpsRequest } from "node:https";
import { pipeline } from "node:stream";

interface Destination {
  origin: URL;
  /** With its query. It is passed apart from the host, so no spelling of it can name another. */
  path: string;
  headers: OutgoingHttpHeaders;
  /** Sees the reply, and may change its headers, before it is passed back. */
  onReply(reply: IncomingMessage): void;
}

/** Passes one request on to the app under test, and its reply back. A redirect is not followed. */
export function relay(incoming: IncomingMessage, outgoing: ServerResponse, to: Destination): void {
  const { origin, path, headers, onReply } = to;
  const send = origin.protocol === "https:" ? httpsRequest : httpRequest;
  // Only a TLS connection costs enough to be worth keeping.
  const agent = origin.protocol === "https:" ? undefined : false;
  try {
    const upstream = send(origin, { method: incoming.method, path, headers, agent }, (reply) => {
      onReply(reply);
      outgoing.writeHead(Math.max(reply.statusCode ?? 502, 200), reply.headers);
      pipeline(reply, outgoing, () => {});
    });
    upstream.on("error", () => outgoing.destroy());
    outgoing.on("close", () => upstream.destroy());
    incoming.pipe(upstream);
  } catch {
    // Scanners send bytes on purpose that Node will not put in a request.
    refuse(outgoing, 400, "Conductor cannot send this request.");
  }
}

export function refuse(outgoing: ServerResponse, status: number, reason: string): void {
  outgoing.writeHead(status, { "content-type": "text/plain" }).end(reason);
}
