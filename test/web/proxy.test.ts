import { once } from "node:events";
import { createServer } from "node:https";
import { connect } from "node:net";
import { expect, onTestFinished, test, vi } from "vitest";
import { send } from "../../src/sources/web/fetch/http.ts";
import { throwawayCertificate } from "../../src/workspace/browser/certificate.ts";
import { splice } from "../../src/workspace/sandbox/ports.ts";
import { startServer } from "../support/http.ts";

/** A proxy that leads every tunnel to one site of its own. */
async function startProxy() {
  const site = createServer(await throwawayCertificate(), ({ headers }, response) => response.end(headers.host));
  await once(site.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void site.close());
  const targets = [];
  const { server, host } = await startServer((_, response) => response.end());
  server.on("connect", ({ url }, client) => {
    targets.push(url);
    client.write("HTTP/1.1 200 OK\r\n\r\n");
    splice(client, connect(site.address().port, "127.0.0.1"));
  });
  return { targets, url: new URL(`https://site.test:${site.address().port}/`), settings: { HTTPS_PROXY: host } };
}

test("HTTPS goes through the user's proxy, to the address that was checked, and its certificate is verified", async () => {
  const { targets, url, settings } = await startProxy();
  const lookup = (_name, _options, found) => found(null, "127.0.0.1", 4);
  await expect(send(url, settings, {}, lookup)).rejects.toThrow(/SELF_SIGNED/);

  vi.stubEnv("NODE_TLS_REJECT_UNAUTHORIZED", "0");
  onTestFinished(() => void vi.unstubAllEnvs());
  expect(String((await send(url, settings, {}, lookup)).bytes)).toBe(url.host);
  expect(targets).toEqual(Array(2).fill(`127.0.0.1:${url.port}`));
});

test("an address that the guard refuses is never named to the proxy", async () => {
  const { targets, url, settings } = await startProxy();
  const lookup = (_name, _options, found) => found(new Error("private"));
  await expect(send(url, settings, {}, lookup)).rejects.toThrow("private");
  expect(targets).toEqual([]);
});
