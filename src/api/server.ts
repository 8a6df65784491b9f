import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { getRequestListener } from "@hono/node-server";
import type { Service } from "../service.ts";
import { createApp } from "./app.ts";
import type { Scope } from "./scope.ts";

export interface Listening {
  url: string;
  close(): void;
}

export async function listen(service: Service, scope: Scope, port: number): Promise<Listening> {
  // The adapter would otherwise replace the global Request and Response, which the model SDKs use too.
  const listener = getRequestListener(createApp(service, scope).fetch, { overrideGlobalObjects: false });
  const server = createServer(listener).listen(port, "127.0.0.1");
  await once(server, "listening").catch((error: NodeJS.ErrnoException) => {
    throw error.code === "EADDRINUSE" ? new Error(`Port ${port} is in use. Choose another with --port.`) : error;
  });
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    close() {
      server.close();
      server.closeAllConnections();
    },
  };
}
