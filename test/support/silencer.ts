// Needs no test runner, so the benchmarks use it too.
import { once } from "node:events";
import { type AddressInfo, connect, createServer, type Socket } from "node:net";

/** A relay to a server on loopback. It can go silent as a firewall does, dropping what is sent and closing nothing. */
export async function startSilencer(address: string) {
  const sockets = new Set<Socket>();
  let isShut = false;

  function mute(socket: Socket): void {
    socket.unpipe().removeAllListeners("close").resume();
  }
  const server = createServer({ allowHalfOpen: true, noDelay: true }, (client) => {
    const upstream = connect({ port: Number(new URL(address).port), host: "127.0.0.1", noDelay: true });
    for (const [from, to] of [
      [client, upstream],
      [upstream, client],
    ] as const) {
      sockets.add(from);
      from.on("error", () => {}).on("close", () => sockets.delete(from) && to.destroy());
      from.pipe(to);
      if (isShut) mute(from);
    }
  }).listen(0, "127.0.0.1");
  await once(server, "listening");

  return {
    url: Object.assign(new URL(address), { port: String((server.address() as AddressInfo).port) }).href,
    /** Silences the connections that are open, for good. With `newOnesToo`, also those made from now on. */
    silence({ newOnesToo = false } = {}): void {
      isShut = newOnesToo;
      for (const socket of sockets) mute(socket);
    },
    close(): void {
      server.close();
      for (const socket of sockets) socket.destroy();
    },
  };
}
