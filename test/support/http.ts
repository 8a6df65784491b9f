import { once } from "node:events";
import { createServer } from "node:http";
import { onTestFinished } from "vitest";

/** A server on a free loopback port, closed when the test ends. */
export async function startServer(handler) {
  const server = createServer(handler).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => {
    server.close();
    server.closeAllConnections();
  });
  const host = `127.0.0.1:${server.address().port}`;
  return { server, host, url: `http://${host}` };
}
