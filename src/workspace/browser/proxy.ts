import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import { createServer as createTlsServer } from "node:https";
import { connect } from "node:net";
import type { Duplex } from "node:stream";
import { urlToHttpOptions } from "node:url";
import { onlyReads, whyWithheld } from "../read-only.ts";
import { refuse, relay } from "../relay.ts";
import { closerOf, listenOnFreePort, splice } from "../sandbox/ports.ts";
import { throwawayCertificate } from "./certificate.ts";

/** What one browser context may reach. */
export interface TabScope {
  /** Without one, nothing. */
  origin?: string;
  /** For a target whose data is real: whatever could change it is withheld. */
  readOnly?: boolean;
}

interface BrowserProxy {
  /** Playwright's `proxy` option. Without the bypass rule, Chromium would reach loopback directly. */
  option: { server: string; bypass: string };
  /** The Set-Cookie headers of the replies, as they were sent. */
  setCookies: string[];
  close(): void;
}

/** Marks the proxy's own answer to a request that it withheld. */
export const WITHHELD_HEADER = "x-conductor-withheld";
const TUNNEL_OPEN = "HTTP/1.1 200 Connection Established\r\n\r\n";

/**
 * A proxy that keeps a browser within its scope. Intercepting requests in the page is not enough: redirects and
 * workers' WebSockets get past it.
 */
export async function startBrowserProxy({ origin, readOnly }: TabScope = {}): Promise<BrowserProxy> {
  const allowed = origin ? new URL(origin) : undefined;
  const isHttps = allowed?.protocol === "https:";
  const port = Number(allowed?.port || (isHttps ? 443 : 80));
  const setCookies: string[] = [];

  function passOn(incoming: IncomingMessage, outgoing: ServerResponse): void {
    const url = URL.parse(incoming.url ?? "", origin);
    if (!url || url.origin !== allowed?.origin) {
      refuse(outgoing, 403, "Conductor keeps this browser on the app under test.");
      return;
    }
    const { "proxy-connection": _, ...headers } = incoming.headers;
    const path = url.pathname + url.search;
    if (readOnly && !onlyReads(incoming.method ?? "", path, headers)) {
      refuse(outgoing.setHeader(WITHHELD_HEADER, "true"), 403, whyWithheld("this request"));
      return;
    }
    const onReply = (reply: IncomingMessage) => setCookies.push(...(reply.headers["set-cookie"] ?? []));
    relay(incoming, outgoing, { origin: allowed, path, headers, onReply });
  }

  // To see the requests inside a tunnel, the proxy ends the browser's TLS. `relay` checks the target's certificate.
  const decrypting = readOnly && isHttps ? createTlsServer(await throwawayCertificate(), passOn) : undefined;

  /** HTTPS and WebSockets arrive as tunnels. */
  function openTunnel({ url }: IncomingMessage, client: Duplex): void {
    client.on("error", () => {});
    if (!allowed || url !== `${allowed.hostname}:${port}` || (readOnly && !decrypting)) {
      client.end("HTTP/1.1 403 Forbidden\r\n\r\n");
      return;
    }
    client.write(TUNNEL_OPEN);
    if (decrypting) decrypting.emit("connection", client);
    else splice(client, connect(port, urlToHttpOptions(allowed).hostname ?? ""));
  }

  const server = createServer(passOn).on("connect", openTunnel);
  const close = closerOf(server);
  const listener = await listenOnFreePort(server);
  return { option: { server: `http://127.0.0.1:${listener.port}`, bypass: "<-loopback>" }, setCookies, close };
}
