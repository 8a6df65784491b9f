import { createServer, type IncomingMessage } from "node:http";
import { connect } from "node:net";
import type { Duplex } from "node:stream";
import { relay } from "./relay.ts";
import { closerOf, listenOnFreePort, splice } from "./sandbox/ports.ts";

/** Puts an app's servers behind one origin, so that the browser, requests and scanners reach all of them. */
export async function startFront(routes: { path: string; port: number }[], otherwise: number) {
  const portFor = ({ url = "/" }: IncomingMessage): number => {
    const asked = `${url.split("?")[0]}/`;
    return routes.find(({ path }) => asked.startsWith(path.replace(/\/?$/, "/")))?.port ?? otherwise;
  };
  const server = createServer((incoming, outgoing) => {
    const origin = new URL(`http://127.0.0.1:${portFor(incoming)}`);
    relay(incoming, outgoing, { origin, path: incoming.url ?? "/", headers: incoming.headers, onReply() {} });
  });
  server.on("upgrade", (incoming: IncomingMessage, client: Duplex, head: Buffer) => {
    const headers = Object.entries(incoming.headers).map(([name, value]) => `${name}: ${value}\r\n`);
    const upstream = connect(portFor(incoming), "127.0.0.1");
    upstream.write(`${incoming.method} ${incoming.url} HTTP/1.1\r\n${headers.join("")}\r\n`);
    upstream.write(head);
    splice(client, upstream);
  });
  const close = closerOf(server);
  return { port: (await listenOnFreePort(server)).port, close };
}
