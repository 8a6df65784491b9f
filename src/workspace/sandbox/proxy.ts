import { once } from "node:events";
import { createServer, type IncomingMessage, request } from "node:http";
import { connect, type Socket } from "node:net";
import { type Duplex, pipeline } from "node:stream";
import { urlToHttpOptions } from "node:url";
import type { Settings } from "../../settings.ts";
import { openTunnel, proxyFor } from "../../sources/web/fetch/tunnel.ts";
import { hostAndPort } from "../../sources/web/urls.ts";
import { closerOf, listenOnFreePort, splice } from "./ports.ts";

interface RegistryProxy {
  port: number;
  /** The variables that send a tool through it. */
  env: Record<string, string>;
  /** Each `host:port` that it turned down. */
  refused: Set<string>;
  close(): void;
}

/** An HTTP proxy that connects only to `hosts`, each given as `host:port`. */
export async function startRegistryProxy(hosts: string[], settings: Settings): Promise<RegistryProxy> {
  const refused = new Set<string>();
  const open = async (address: string): Promise<{ url: URL; socket: Socket }> => {
    const url = new URL(address);
    if (hosts.includes(hostAndPort(url))) return { url, socket: await dial(url, settings) };
    refused.add(hostAndPort(url));
    throw new Error("Not a package registry.");
  };

  const server = createServer((incoming, reply) => {
    const relay = async () => {
      const { url, socket } = await open(incoming.url ?? "");
      const headers = { ...incoming.headers, host: url.host };
      const outgoing = request(url, { method: incoming.method, headers, createConnection: () => socket });
      pipeline(incoming, outgoing, () => {});
      const [answer] = (await once(outgoing, "response")) as [IncomingMessage];
      pipeline(answer, reply.writeHead(answer.statusCode ?? 502, answer.headers), () => {});
    };
    relay().catch((error: Error) => reply.writeHead(statusOf(error)).end());
  });
  server.on("connect", (incoming: IncomingMessage, client: Duplex, head: Buffer) => {
    client.on("error", () => {});
    open(`https://${incoming.url}`).then(
      ({ socket }) => {
        if (client.destroyed) return void socket.destroy();
        client.write("HTTP/1.1 200 Connection established\r\n\r\n");
        socket.write(head);
        splice(client, socket);
      },
      (error: Error) => client.end(`HTTP/1.1 ${statusOf(error)} Not connected\r\n\r\n`),
    );
  });

  const close = closerOf(server);
  const { port } = await listenOnFreePort(server);
  const names = ["HTTP_PROXY", "HTTPS_PROXY", "http_proxy", "https_proxy", "YARN_HTTP_PROXY", "YARN_HTTPS_PROXY"];
  // Java reads none of those, and Maven reads Java's own only when told to.
  const java = ["http", "https"].map((scheme) => `-D${scheme}.proxyHost=127.0.0.1 -D${scheme}.proxyPort=${port}`);
  const env = {
    ...Object.fromEntries(names.map((name) => [name, `http://127.0.0.1:${port}`])),
    JAVA_TOOL_OPTIONS: `${java.join(" ")} -Daether.connector.http.useSystemProperties=true`,
  };
  return { port, env, refused, close };
}

/** A network failure is worth a tool's retry, and a refusal is not. */
const statusOf = (error: Error): number => ("syscall" in error ? 502 : 403);

/** Connects directly, or through the user's own proxy, whose password stays outside the sandbox. */
async function dial(url: URL, settings: Settings): Promise<Socket> {
  const upstream = proxyFor(url, settings);
  if (upstream) return openTunnel(upstream, hostAndPort(url));
  const socket = connect(Number(hostAndPort(url).split(":").at(-1)), urlToHttpOptions(url).hostname ?? "");
  await once(socket, "connect");
  return socket;
}
