import { once } from "node:events";
import http, { type IncomingMessage } from "node:http";
import https from "node:https";
import type { Socket } from "node:net";
import { urlToHttpOptions } from "node:url";
import { listSetting, type Settings } from "../../../settings.ts";

/** The user's own proxy, unless `url` goes round it. As with curl, its scheme may be left out. */
export function proxyFor(url: URL, settings: Settings): URL | undefined {
  const proxy = settings.HTTPS_PROXY ?? settings.https_proxy;
  const exceptions = ["localhost", "127.0.0.1", ...listSetting(settings.NO_PROXY ?? settings.no_proxy)];
  const isDirect = exceptions.some((name) => name === "*" || `.${url.hostname}`.endsWith(name.replace(/^\.?/, ".")));
  if (!proxy || isDirect) return undefined;
  return new URL(proxy.includes("://") ? proxy : `http://${proxy}`);
}

/** A connection through `proxy` to `target`, which is `host:port`. */
export async function openTunnel(proxy: URL, target: string, signal?: AbortSignal): Promise<Socket> {
  const { hostname, port, auth } = urlToHttpOptions(proxy);
  const headers = {
    host: target,
    ...(auth && { "proxy-authorization": `Basic ${Buffer.from(auth).toString("base64")}` }),
  };
  const client = proxy.protocol === "https:" ? https : http;
  const request = client.request({ hostname, port, headers, signal, method: "CONNECT", path: target }).end();
  const [answer, socket] = (await once(request, "connect")) as [IncomingMessage, Socket];
  if (answer.statusCode === 200) return socket;
  socket.destroy();
  throw new Error(`the proxy answered ${answer.statusCode}`);
}
