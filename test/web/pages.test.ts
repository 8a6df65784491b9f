import { spawn } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:net";
import { expect, onTestFinished, test, vi } from "vitest";
import { packagePath } from "../../src/package.ts";
import { memoryPacer } from "../../src/sources/web/pacing.ts";
import { startServer } from "../support/http.ts";
import { startWebServer } from "../support/web-server.ts";
import { ARTICLE, directWeb, PROSE, unpaced } from "./support.ts";

async function openOne(page, options = {}, hit = undefined) {
  const site = await startWebServer({ "/page": page });
  const url = `${site.url}/page`;
  return directWeb(site.settings, options).open(hit ? { url, title: "A study", ...hit } : url);
}

test("a source takes its address, title and date from the page that was reached", async () => {
  const site = await startWebServer({
    "/old": { status: 301, headers: { location: "/new?id=7&utm_source=feed#top" } },
    "/new": { ...ARTICLE, date: "2025-04-02" },
  });
  const hit = { url: `${site.url}/old`, title: "Another title", date: "2019-01-01" };
  const { document } = await directWeb(site.settings).open(hit);
  expect(document.source).toMatchObject({
    url: `${site.url}/new?id=7`,
    title: "Tidal power",
    date: "2025-04-02",
    kind: "web",
  });
  expect(document.blocks[0].text).toContain("Tidal turbines");
});

test.each([
  ["a 404", { status: 404 }, "dead"],
  ["a 410", { status: 410 }, "dead"],
  ["a not-found page with status 200", { title: "Page not found | Shop", text: "Try our home page." }, "dead"],
  ["a 403", { status: 403 }, "blocked"],
  ["a challenge with status 200", { title: "Just a moment...", text: "Hold on." }, "blocked"],
  ["a challenge under the site's own title", { title: "Shop", text: "Please verify you are a human." }, "blocked"],
  ["a puzzle", { title: "Shop", text: "Please complete the following challenge." }, "blocked"],
  ["a challenge with no text", { body: "<html><script>window._cf_chl_opt={}</script></html>" }, "blocked"],
  ["a challenge with status 503", { status: 503, body: "<script>_cf_chl_opt={}</script>" }, "blocked"],
  ["a challenge named in a header", { status: 202, headers: { "x-amzn-waf-action": "challenge" } }, "blocked"],
  ["a redirect loop", { status: 302, headers: { location: "/page" } }, "failed"],
  [
    "a broken PDF at an address with no extension",
    { body: "%PDF-1.7 cut off", headers: { "content-type": "application/pdf" } },
    "unreadable",
  ],
  ["an empty page", { body: "" }, "unreadable"],
])("%s is never taken for content", async (_, page, kind) => {
  expect(await openOne(page)).toMatchObject({ ok: false, kind, reason: expect.any(String) });
});

test("an article about bot checks or error codes is read", async () => {
  for (const title of ["Access denied: how bot checks work", "404 Media reports on tides"]) {
    expect(await openOne({ title, text: `Sites ask you to verify you are human. ${PROSE}` })).toMatchObject({
      ok: true,
    });
  }
});

test("robots.txt is fetched once, and obeyed after a redirect too", async () => {
  const robots = vi.fn(() => "User-agent: *\nDisallow: /\n\nUser-agent: Conductor\nDisallow: /private");
  const site = await startWebServer({
    "/robots.txt": Object.defineProperty({}, "body", { get: robots }),
    "/open": ARTICLE,
    "/private": ARTICLE,
    "/hop": { status: 302, headers: { location: "/private" } },
  });
  const web = directWeb(site.settings);
  const opened = await Promise.all(["/open", "/private", "/hop"].map((path) => web.open(site.url + path)));
  expect(opened.map(({ kind }) => kind)).toEqual([undefined, "refused", "refused"]);
  expect(site.fetched).not.toContain("/private");
  expect(robots).toHaveBeenCalledOnce();
});

test("a crawl delay sets the host's pace", async () => {
  const site = await startWebServer({ "/robots.txt": { body: "User-agent: *\nCrawl-delay: 15" }, "/a": ARTICLE });
  const takeTurn = vi.fn(async () => 0);
  await directWeb(site.settings, {}, { ...unpaced(), takeTurn }).open(`${site.url}/a`);
  expect(takeTurn).toHaveBeenCalledWith(site.host, { requests: 1, perMs: 15_000 });
});

test("a crawl delay too long to wait for is kept, and named", async () => {
  const site = await startWebServer({ "/robots.txt": { body: "User-agent: *\nCrawl-delay: 600" }, "/a": ARTICLE });
  const web = directWeb(site.settings, {}, memoryPacer());
  expect(await web.open(`${site.url}/a`)).toMatchObject({ ok: true });
  expect(await web.open(`${site.url}/b`)).toMatchObject({ kind: "blocked", reason: expect.stringContaining("600 s") });
});

test("a host that throttles parallel requests still yields every page", async () => {
  let busy = 0;
  let throttled = 0;
  const site = await startServer((request, response) => {
    if (request.url === "/robots.txt") return response.writeHead(404).end();
    if (busy >= 2 && throttled++ < 8) return response.writeHead(429).end();
    busy++;
    setTimeout(() => {
      busy--;
      response.writeHead(200, { "content-type": "text/plain" }).end(PROSE);
    }, 100);
  });
  const web = directWeb({ CONDUCTOR_ALLOW_HOSTS: site.host }, {}, memoryPacer());
  const opened = await Promise.all([1, 2, 3, 4].map((number) => web.open(`${site.url}/${number}`)));
  expect(opened.map(({ ok }) => ok)).toEqual([true, true, true, true]);
});

test("a dropped connection and a server error are tried again", async () => {
  let attempts = 0;
  const site = await startServer((request, response) => {
    if (request.url === "/robots.txt") return response.writeHead(404).end();
    if (++attempts === 1) return request.socket.destroy();
    response.writeHead(attempts === 2 ? 502 : 200, { "content-type": "text/plain" }).end(PROSE);
  });
  expect(await directWeb({ CONDUCTOR_ALLOW_HOSTS: site.host }).open(site.url)).toMatchObject({ ok: true });
  expect(attempts).toBe(3);
});

test("a host that asks for a long wait is left alone", async () => {
  const site = await startWebServer({ "/a": { status: 429, headers: { "retry-after": "600" } }, "/b": ARTICLE });
  const web = directWeb(site.settings);
  expect(await web.open(`${site.url}/a`)).toMatchObject({ kind: "blocked" });
  expect(await web.open(`${site.url}/b`)).toMatchObject({ kind: "blocked" });
  expect(site.fetched).toEqual(["/a"]);
});

test("an excluded domain is not reached through a redirect", async () => {
  const excluded = await startWebServer({ "/a": ARTICLE });
  const host = excluded.host.replace("127.0.0.1", "localhost");
  const site = await startWebServer({ "/hop": { status: 302, headers: { location: `http://${host}/a` } } });
  const web = directWeb({ CONDUCTOR_ALLOW_HOSTS: `${site.host},${host}` }, { exclude: ["localhost"] });
  expect(await web.open(`${site.url}/hop`)).toMatchObject({ kind: "refused", reason: "localhost is excluded" });
  expect(excluded.fetched).toEqual([]);
});

test("a page dated outside the range is missed, and an undated one is kept", async () => {
  const options = { dateRange: { from: "2024-01-01" } };
  expect(await openOne({ ...ARTICLE, date: "2023-12-31" }, options)).toMatchObject({ kind: "out-of-range" });
  expect(await openOne(ARTICLE, options)).toMatchObject({ ok: true });
});

test("a retraction reaches the source, from the index or from the title", async () => {
  const fromIndex = await openOne(ARTICLE, {}, { paper: { retracted: true, preprint: false } });
  expect(fromIndex.document.source).toMatchObject({ retracted: true, kind: "paper" });
  const fromTitle = await openOne({ ...ARTICLE, title: "RETRACTED: Tides cure colds" });
  expect(fromTitle.document.source.retracted).toBe(true);
});

test("a paper behind a paywall is cited as its abstract, at the index", async () => {
  const paper = { retracted: false, preprint: false, record: "https://index.test/W1", abstract: "Tides are regular." };
  const { document } = await openOne({ status: 403 }, {}, { paper });
  expect(document).toMatchObject({
    source: { url: paper.record, title: "A study (abstract)" },
    blocks: [{ type: "text", text: paper.abstract }],
  });
});

test("a fetch abandoned in its handshake closes the socket and lets the process end", async () => {
  const silent = createServer((socket) => socket.resume()).listen(0, "127.0.0.1");
  onTestFinished(() => void silent.close());
  await once(silent, "listening");
  const host = `127.0.0.1:${silent.address().port}`;
  const script = `
    import { openDirectWeb } from "./src/sources/web/web.ts";
    const stop = new AbortController();
    process.stdin.resume().on("end", () => stop.abort());
    const web = openDirectWeb({ providers: [] }, { CONDUCTOR_ALLOW_HOSTS: "${host}" });
    const { kind } = await web.open("https://${host}/", { signal: stop.signal });
    await new Promise((resolve) => setTimeout(resolve, 100));
    console.log(kind, process.getActiveResourcesInfo().filter((name) => name.startsWith("TCP")).length);`;
  const child = spawn(process.execPath, ["--import", "tsx", "--input-type=module", "-e", script], {
    cwd: packagePath(""),
  });
  await once(silent, "connection");
  child.stdin.end();
  const [output] = await once(child.stdout, "data");
  expect(String(output)).toBe("abandoned 0\n");
  expect(await once(child, "close")).toEqual([0, null]);
});
