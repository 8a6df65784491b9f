import dns from "node:dns";
import { text } from "node:stream/consumers";
import { brotliCompressSync, gzipSync } from "node:zlib";
import { afterEach, expect, test, vi } from "vitest";
import { checkedUrl, guardedFetch } from "../../src/sources/web/fetch/guard.ts";
import { startServer } from "../support/http.ts";
import { startWebServer } from "../support/web-server.ts";
import { ARTICLE, directWeb } from "./support.ts";

afterEach(() => vi.restoreAllMocks());

const allowing = ({ host }) => ({ CONDUCTOR_ALLOW_HOSTS: host });

// `checkedUrl` only reads the text: nothing here opens a socket.
test.each([
  "10.1.2.3",
  "172.16.0.9",
  "192.168.7.7",
  "100.64.0.1",
  "169.254.10.10",
  "0.0.0.0",
  "224.0.0.1",
  "[::1]",
  "[::]",
  "[fd00::1]",
  "[fe80::1]",
  "[::ffff:10.1.2.3]",
  "[::10.1.2.3]",
  "[64:ff9b::a01:203]",
  "[2002:a01:203::]",
])("%s is not a public address", (host) => {
  expect(() => checkedUrl(`http://${host}/`, {})).toThrow("private address");
});

test("only plain http and https URLs pass", () => {
  expect(checkedUrl("https://93.184.215.14/a", {}).pathname).toBe("/a");
  expect(checkedUrl("https://[2606:2800:21f::1]/a", {}).pathname).toBe("/a");
  for (const url of ["file:///notes.txt", "data:text/plain,hi", "ftp://example.com/", "example.com", ""]) {
    expect(() => checkedUrl(url, {})).toThrow("not an http or https URL");
  }
  expect(() => checkedUrl("https://me:secret@example.com/", {})).toThrow("user name or password");
});

test("no spelling of loopback reaches an unlisted server", async () => {
  const { server } = await startServer((_, response) => response.end());
  const connected = vi.fn();
  server.on("connection", connected);
  for (const host of ["127.0.0.1", "localhost", "2130706433", "0x7f.1", "127.1", "[::ffff:127.0.0.1]"]) {
    await expect(guardedFetch(`http://${host}:${server.address().port}/`, {})).rejects.toMatchObject({
      kind: "refused",
    });
  }
  expect(connected).not.toHaveBeenCalled();
});

test("a name is judged by the address that it resolves to when connecting", async () => {
  const site = await startWebServer({ "/a": ARTICLE });
  vi.spyOn(dns, "lookup").mockImplementation((_, __, done) => done(null, [{ address: "127.0.0.1", family: 4 }]));
  const url = `${site.url.replace("127.0.0.1", "innocent.test")}/a`;
  await expect(guardedFetch(url, {})).rejects.toThrow(/innocent.test:\d+ is a private address/);
  expect(site.fetched).toEqual([]);
});

test("a host that does not exist is a dead link, but a failed lookup is not", async () => {
  const lookup = vi.spyOn(dns, "lookup");
  for (const [code, kind] of Object.entries({ ENOTFOUND: "dead", EAI_AGAIN: "failed" })) {
    lookup.mockImplementation((_, __, done) => done(Object.assign(new Error(code), { code })));
    expect(await directWeb({}).open("http://gone.test/a")).toMatchObject({ ok: false, kind });
  }
});

test("a listed host cannot redirect to another private port", async () => {
  const inner = await startWebServer({ "/secret": ARTICLE });
  const outer = await startWebServer({
    "/header": { status: 302, headers: { location: `${inner.url}/secret` } },
    "/refresh": { body: `<meta http-equiv="refresh" content="0; url=${inner.url}/secret">` },
  });
  for (const path of ["/header", "/refresh"]) {
    expect(await directWeb(outer.settings).open(outer.url + path)).toMatchObject({ ok: false, kind: "refused" });
  }
  expect(inner.fetched).toEqual([]);
});

test("a POST carries its body and headers, and its redirect is not followed", async () => {
  const seen = [];
  const hook = await startServer(async (request, response) => {
    seen.push([request.method, request.headers["webhook-id"], await text(request)]);
    response.writeHead(307, { location: "/elsewhere" }).end();
  });
  const reply = await guardedFetch(hook.url, allowing(hook), {
    method: "POST",
    headers: { "webhook-id": "1" },
    body: "{}",
  });
  expect(reply.status).toBe(307);
  expect(seen).toEqual([["POST", "1", "{}"]]);
});

test("requests to a host share a connection, but never one that a stricter request could not have opened", async () => {
  const { server } = await startServer((_, response) => response.end());
  const connected = vi.fn();
  server.on("connection", connected);
  const host = `localhost:${server.address().port}`;
  for (const path of ["robots.txt", "page"]) await guardedFetch(`http://${host}/${path}`, allowing({ host }));
  expect(connected).toHaveBeenCalledOnce();
  await expect(guardedFetch(`http://${host}/page`, {})).rejects.toMatchObject({ kind: "refused" });
});

test.each([
  ["identity", Buffer.from],
  ["gzip", gzipSync],
  ["br", brotliCompressSync],
])("a body in %s is read whole, and half of one is a failure", async (encoding, pack) => {
  const packed = pack(ARTICLE.text);
  const site = await startServer(({ url }, response) => {
    response.writeHead(200, { "content-encoding": encoding });
    if (url === "/whole") response.end(packed);
    else response.write(packed.subarray(0, packed.length / 2), () => response.destroy());
  });
  expect(Buffer.from((await guardedFetch(`${site.url}/whole`, allowing(site))).bytes).toString()).toBe(ARTICLE.text);
  await expect(guardedFetch(`${site.url}/half`, allowing(site))).rejects.toThrow("the connection was dropped");
});

test("the size cap counts decompressed bytes", async () => {
  const packed = gzipSync(Buffer.alloc(5_000_000));
  const site = await startServer((_, response) => response.writeHead(200, { "content-encoding": "gzip" }).end(packed));
  await expect(guardedFetch(site.url, allowing(site), { maxBytes: 1_000_000 })).rejects.toMatchObject({
    kind: "too-large",
    message: "larger than 1 MB",
  });
});

test("the time cap covers a body that trickles in", async () => {
  const site = await startServer((_, response) => {
    const drip = setInterval(() => response.write("."), 20);
    response.on("close", () => clearInterval(drip));
  });
  await expect(guardedFetch(site.url, allowing(site), { timeoutMs: 300 })).rejects.toMatchObject({ kind: "timeout" });
});
