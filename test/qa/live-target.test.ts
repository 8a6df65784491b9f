import { createServer as createHttpServer } from "node:http";
import { createServer as createHttpsServer, globalAgent } from "node:https";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { actTool } from "../../src/build/checks/act.ts";
import { TesterSession } from "../../src/build/checks/session.ts";
import { TesterLog } from "../../src/build/checks/tester-log.ts";
import { errorSuspicions } from "../../src/build/teams/qa/measured.ts";
import { surveyApp } from "../../src/build/teams/qa/survey.ts";
import { openBrowser } from "../../src/workspace/browser/browser.ts";
import { throwawayCertificate } from "../../src/workspace/browser/certificate.ts";
import { closerOf, listenOnFreePort } from "../../src/workspace/sandbox/ports.ts";
import { inRun } from "../support/engine.ts";
import { describeWith } from "../support/programs.ts";

const SHOP = `<!doctype html><html lang="en"><title>Shop</title><link rel="stylesheet" href="/reset.css">
  <form method="post" action="/orders"><button>Buy</button></form>
  <form action="/search"><input name="q" aria-label="Search"></form>
  <button onclick="fetch('/likes', { method: 'PUT' }).then(({ ok }) => ok && this.after('Liked'))">Like</button>
  <button onclick="new WebSocket('/chat'); new Worker('/worker.js'); navigator.sendBeacon('/seen')">Chat</button>
  <a href="/items/1/delete">Discard</a> <a href="/tidy">Tidy</a> <a href="/feed">Feed</a>`;
const FILES = {
  "/reset.css": ["text/css", ""],
  "/worker.js": ["text/javascript", "new WebSocket('/chat'); fetch('/jobs', { method: 'POST' })"],
  "/feed": [
    "text/html",
    "<script>fetch('/query', { method: 'POST' }).then((reply) => reply.json())</script><h1>Loading</h1>",
  ],
};

const open = (path) => ({ do: "open", path });
const click = (name) => ({ do: "use", how: "click", target: { name } });
const act = async (session, ...steps) =>
  (await inRun((run) => actTool(new TesterLog(session)).execute({ steps }, run))).text;

describeWith(["chromium"], "on a target whose data is real", () => {
  let browser;
  beforeAll(async () => {
    browser = await openBrowser(process.env);
  });
  afterAll(() => browser.close());

  /** A tester's seat at the shop, and every request that has reached it. */
  async function seatAtShop(scheme, { isTrusted = true } = {}) {
    const received = new Set();
    const certificate = await throwawayCertificate();
    const server = scheme === "https" ? createHttpsServer(certificate) : createHttpServer();
    server.on("request", ({ method, url }, reply) => {
      if (url !== "/favicon.ico") received.add(`${method} ${url}`);
      if (url === "/tidy") return reply.writeHead(302, { location: "/items/2/delete" }).end();
      const [type, body] = FILES[url] ?? ["text/html", SHOP];
      reply.writeHead(200, { "content-type": type }).end(body);
    });
    const closeServer = closerOf(server);
    const url = `${scheme}://localhost:${(await listenOnFreePort(server)).port}`;
    const instance = { url, accounts: [], disposable: false, isRunning: () => true, stop: closeServer };
    const session = new TesterSession({ browser: async () => browser, startApp: async () => instance });
    if (isTrusted) globalAgent.options.ca = certificate.cert;
    onTestFinished(() => {
      delete globalAgent.options.ca;
      return session.close();
    });
    await session.instance();
    return { session, received };
  }

  test.each(["http", "https"])("the browser reads and searches over %s, and sends nothing else", async (scheme) => {
    const { session, received } = await seatAtShop(scheme);
    const onShop = (...steps) => act(session, open("/"), ...steps);
    const search = { do: "use", how: "fill", target: { role: "textbox" }, text: "tea" };

    expect(await onShop(click("Chat"), search)).toMatch(/READ-ONLY.*WebSocket \/chat/);
    expect(await onShop(click("Buy"))).toMatch(/COULD NOT BE DONE.*did not send POST \/orders/s);
    expect(await onShop(click("Discard"))).toMatch(/COULD NOT BE DONE.*did not send GET \/items\/1\/delete/s);
    expect(await onShop(click("Tidy"))).toMatch(/COULD NOT BE DONE.*did not send GET \/items\/2\/delete/s);
    const liked = await onShop(click("Like"), { do: "expect_page", has: "Liked" });
    expect(liked).toMatch(/COULD NOT BE DONE.*did not send PUT \/likes/s);
    expect(liked).not.toContain("Failed request");
    expect(await onShop(search, { do: "press", key: "Enter" })).toContain("Page /search?q=tea (status 200");

    const reads = ["/", "/reset.css", "/search?q=tea", "/tidy", "/worker.js"];
    expect([...received].sort()).toEqual(reads.map((path) => `GET ${path}`));
  });

  test("a certificate that is not trusted still stops the browser", async () => {
    const { session, received } = await seatAtShop("https", { isTrusted: false });
    expect(await act(session, open("/"))).toContain("COULD NOT BE DONE");
    expect(received.size).toBe(0);
  });

  test("requests and load runs only read", async () => {
    const { session, received } = await seatAtShop("http");
    const request = (method, path, headers = undefined) => ({ do: "request", method, path, headers });
    for (const step of [
      request("POST", "/orders"),
      request("DELETE", "/items/1"),
      request("GET", "/items/1/%64elete"),
      request("GET", "/items/1/delete.js"),
      request("GET", "/items/1?_method=PUT"),
      request("GET", "/items/1", ["X-HTTP-Method-Override: PUT"]),
      { do: "expect_load", path: "/items/1/delete" },
    ]) {
      expect(await act(session, step)).toMatch(/COULD NOT BE DONE.*did not send/s);
    }
    expect(received.size).toBe(0);
  });

  test("what a page could not send is not held against it", async () => {
    const { session } = await seatAtShop("http");
    const survey = await inRun((run) => surveyApp(run, session, { routes: ["/tidy", "/feed"] }, "qa"));
    expect(survey.pages.map(({ path }) => path)).toEqual(["/", "/feed"]);
    expect(errorSuspicions(survey)).toMatchObject([
      { severity: "medium", detail: expect.stringContaining("POST /query") },
    ]);
  });
});
