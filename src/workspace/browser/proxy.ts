import { once } from "node:events";
import { createServer, request } from "node:http";
import { type AddressInfo, connect } from "node:net";
import { pipeline } from "node:stream";

export interface Proxy {
  /** Playwright's `proxy` option. Without the bypass rule, Chromium would reach loopback directly. */
  option: { server: string; bypass: string };
  /** The Set-Cookie headers of plain HTTP replies, as they were sent. */
  setCookies: string[];
  close(): void;
}

/**
 * A proxy that reaches one origin and nothing else, or nothing at all. Intercepting requests in the page is not
 * enough: redirects and workers' WebSockets get past it.
 */
export async function startProxy(origin?: string): Promise<Proxy> {
  const allowed = origin ? new URL(origin) : undefined;
  const port = Number(allowed?.port || (allowed?.protocol === "https:" ? 443 : 80));
  const host = allowed?.hostname.replace(/^\[|\]$/g, "");
  const setCookies: string[] = [];

  const server = createServer((incoming, outgoing) => {
    const url = URL.parse(incoming.url ?? "");
    if (!allowed || url?.protocol !== "http:" || url.origin !== allowed.origin) {
      outgoing
        .writeHead(403, { "content-type": "text/plain" })
        .end("Conductor keeps this browser on the app under test.");
      return;
    }
    const { "proxy-connection": _, ...headers } = incoming.headers;
    const upstream = request(url, { method: incoming.method, headers, agent: false }, (reply) => {
      setCookies.push(...(reply.headers["set-cookie"] ?? []));
      outgoing.writeHead(reply.statusCode ?? 502, reply.rawHeaders);
      pipeline(reply, outgoing, () => {});
    });
    upstream.on("error", () => outgoing.destroy());
    outgoing.on("close", () => upstream.destroy());
    incoming.pipe(upstream);
  });

  // HTTPS and WebSockets arrive as tunnels.
  server.on("connect", (incoming, client, head) => {
    client.on("error", () => {});
    if (!allowed || incoming.url !== `${allowed.hostname}:${port}`) {
      client.end("HTTP/1.1 403 Forbidden\r\n\r\n");
      return;
    }
    const upstream = connect({ host, port }, () => {
      client.write("HTTP/1.1 200 Connection Established\r\n\r\n");
      upstream.write(head);
      pipeline(client, upstream, client, () => {});
    });
    upstream.on("error", () => client.destroy());
  });

  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    option: { server: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, bypass: "<-loopback>" },
    setCookies,
    close() {
      server.close();
      server.closeAllConnections();
    },
  };
}

/** Resolves a path against the origin under test, and refuses anything that would leave it. */
export function urlWithin(origin: string, path: string): URL {
  const url = URL.parse(path, origin);
  if (!url?.protocol.startsWith("http") || url.origin !== new URL(origin).origin) {
    throw new Error(`${path} is outside the app under test. Give a path such as /settings.`);
  }
  return url;
}
