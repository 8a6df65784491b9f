import { once } from "node:events";
import { createServer } from "node:http";
import { type AddressInfo, isIPv6 } from "node:net";
import { getRequestListener } from "@hono/node-server";
import type { OpenAPIHono } from "@hono/zod-openapi";
import { UsageError } from "../errors.ts";
import type { Service } from "../service.ts";
import { createApp } from "./app.ts";
import { openOwner } from "./owner.ts";
import { healthRoutes } from "./routes/health.ts";
import type { ServerScope } from "./scope.ts";

interface Listening {
  url: string;
  port: number;
  /** It can be reached from other machines. */
  exposed: boolean;
  serve(app: OpenAPIHono): void;
  close(): void;
}

/** Longer than load balancers keep an idle connection, so that they never reuse one that was just closed. */
const KEEP_ALIVE_MS = 65_000;
const LOOPBACK = "127.0.0.1";

export async function listen(service: Service, scope: ServerScope, port: number, host = LOOPBACK) {
  const { serve, ...server } = await bind(port, host);
  const owner = openOwner(service.settings().CONDUCTOR_HOME, server.port);
  serve(createApp(service, { ...scope, exposed: server.exposed }, owner));
  function close(): void {
    server.close();
    owner.close();
  }
  return { ...server, token: owner.token, close };
}

/** For a worker, which has nothing else to serve. */
export async function listenForHealth(service: Service, port: number): Promise<Listening> {
  const server = await bind(port, LOOPBACK);
  server.serve(healthRoutes(service));
  return server;
}

async function bind(port: number, host: string): Promise<Listening> {
  const server = createServer({ keepAliveTimeout: KEEP_ALIVE_MS }).listen(port, host);
  await once(server, "listening").catch((error: NodeJS.ErrnoException) => {
    if (error.code === "EADDRINUSE") throw new Error(`Port ${port} is in use. Choose another with --port.`);
    const notOurs = error.code === "EADDRNOTAVAIL" || error.syscall === "getaddrinfo";
    throw notOurs ? new UsageError(`${host} is not an address of this machine.`) : error;
  });
  // The address that was really bound decides, however the host was spelled.
  const { address, port: boundPort } = server.address() as AddressInfo;
  const exposed = !address.startsWith("127.") && address !== "::1";
  return {
    url: `http://${isIPv6(address) ? `[${address}]` : address}:${boundPort}`,
    port: boundPort,
    exposed,
    // The adapter would otherwise replace the global Request and Response, which the model SDKs use too.
    serve: (app) => void server.on("request", getRequestListener(app.fetch, { overrideGlobalObjects: false })),
    close() {
      server.close();
      server.closeAllConnections();
    },
  };
}
