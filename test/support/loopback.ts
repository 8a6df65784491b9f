// Needs no test runner, so the benchmarks use it too.
import { once } from "node:events";
import { createServer, type RequestListener } from "node:http";
import type { AddressInfo } from "node:net";

/** An HTTP server on a free loopback port: {server, port, host, url, close}. */
export async function listen(handler?: RequestListener) {
  const server = createServer(handler).listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  const host = `127.0.0.1:${port}`;
  return { server, port, host, url: `http://${host}`, close: () => void server.close().closeAllConnections() };
}

export async function freePort() {
  const { server, port } = await listen();
  await once(server.close(), "close");
  return port;
}
