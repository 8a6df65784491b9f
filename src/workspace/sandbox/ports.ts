import { once } from "node:events";
import { type AddressInfo, connect, createServer, type NetConnectOpts, type Server, type Socket } from "node:net";
import type { Duplex } from "node:stream";

export interface Listener {
  port: number;
  server: Server;
}

export const createRelayServer = (): Server => createServer({ allowHalfOpen: true, noDelay: true });

/** Takes a free loopback port and holds it, so that nobody can get there first and nothing need be killed for it. */
export async function listenOnFreePort(server: Server = createRelayServer()): Promise<Listener> {
  await once(server.listen(0, "127.0.0.1"), "listening");
  return { port: (server.address() as AddressInfo).port, server };
}

/** Passes every connection of `server` on to `target`. Returns a function that closes them all. */
export function forward(server: Server, target: NetConnectOpts): () => void {
  server.on("connection", (socket) => splice(socket, connect({ ...target, allowHalfOpen: true, noDelay: true })));
  return closerOf(server);
}

export function closerOf(server: Server): () => void {
  const sockets = new Set<Socket>();
  server.on("connection", (socket) => sockets.add(socket.on("close", () => sockets.delete(socket))));
  return () => {
    server.close();
    for (const socket of sockets) socket.destroy();
  };
}

export function splice(one: Duplex, other: Duplex): void {
  for (const [from, to] of [
    [one, other],
    [other, one],
  ] as const) {
    from.on("error", () => to.destroy()).on("close", () => to.end(() => to.destroy()));
    from.pipe(to);
  }
}
