import { afterAll, beforeAll, expect, test } from "vitest";
import { loadSettings } from "../../src/settings.ts";
import { openBrowser } from "../../src/workspace/browser/browser.ts";
import { browserRefusal } from "../../src/workspace/browser/engines.ts";
import { renderMockupIn } from "../../src/workspace/browser/mockup.ts";
import { allowedUrl } from "../../src/workspace/browser/request.ts";
import { startServer } from "../support/http.ts";
import { describeWith } from "../support/programs.ts";

const settings = loadSettings({ CONDUCTOR_HOME: "/nonexistent" });

async function startBystander() {
  const bystander = { ...(await startServer((_, reply) => reply.end("hello"))), connections: 0 };
  bystander.server.on("connection", () => bystander.connections++);
  return bystander;
}

describeWith(["chromium"], "the browser", () => {
  let browser;
  beforeAll(async () => {
    browser = await openBrowser(settings);
  }, 60_000);
  afterAll(() => browser.close());

  test("a screenshot is the same whichever token the page shows, but not whichever name", async () => {
    const pictureOf = async (name, letters) => {
      const token = `ghp_${letters.repeat(6)}`;
      const html = `<h1>${name}</h1><table width="100%"><tr><td>${token}</td></tr></table><input value="${token}">`;
      return Buffer.from((await renderMockupIn(browser, html)).screenshots[0].png).toString("base64");
    };
    const picture = await pictureOf("Settings", "a1B2c3");
    expect(await pictureOf("Settings", "c3B2a1")).toBe(picture);
    expect(await pictureOf("Options", "a1B2c3")).not.toBe(picture);
  });

  test("renders and measures a mockup with no network", async () => {
    const bystander = await startBystander();
    const html = `<!doctype html><html lang="en"><title>Mockup</title><h1>Plans</h1>
      <img src="${bystander.url}/a.png"><div class="wide" style="width:900px">Wide</div><script>missing()</script>`;
    const rendered = await renderMockupIn(browser, html);
    expect(rendered.axe.map((each) => each.rule)).toEqual(["image-alt"]);
    expect(rendered.screenshots.map((each) => each.overflow?.elements)).toEqual([undefined, ["div.wide"]]);
    expect(Buffer.from(rendered.screenshots[0].png).subarray(1, 4).toString()).toBe("PNG");
    expect(rendered.snapshot).toContain('heading "Plans"');
    expect(rendered.consoleErrors).toEqual(["Uncaught ReferenceError: missing is not defined"]);
    expect(rendered.blocked).toEqual([`${bystander.url}/a.png`]);
    expect(bystander.connections).toBe(0);
  });

  test("reaches its own origin only, through redirects, workers and sockets too", async () => {
    const bystander = await startBystander();
    const worker = `new WebSocket("ws://${bystander.host}").onclose = () => postMessage("closed")`;
    const app = await startServer((request, reply) => {
      if (request.url === "/away") return reply.writeHead(302, { location: bystander.url }).end();
      if (request.url === "/worker.js") return reply.writeHead(200, { "content-type": "text/javascript" }).end(worker);
      reply.writeHead(200, { "content-type": "text/html" }).end(`<script>
        const closed = new Promise((done) => { new Worker("/worker.js").onmessage = done; });
        Promise.allSettled([fetch("/away"), fetch("${bystander.url}"), closed]).then(() => document.write("Tried all"));
      </script>`);
    });
    const { page } = await browser.newTab({ origin: app.url });
    await page.goto(app.url);
    await page.getByText("Tried all").waitFor();
    expect((await page.goto(`${app.url}/away`)).status()).toBe(403);
    expect(bystander.connections).toBe(0);
  });

  test("keeps each tab's cookies to itself", async () => {
    const app = await startServer((request, reply) => {
      if (request.url === "/in") reply.setHeader("set-cookie", "who=first");
      reply.end(request.headers.cookie ?? "nobody");
    });
    const [first, second] = await Promise.all([1, 2].map(() => browser.newTab({ origin: app.url })));
    await first.page.goto(`${app.url}/in`);
    const seenBy = async ({ page }) => (await page.goto(app.url)).text();
    expect([await seenBy(first), await seenBy(second)]).toEqual(["who=first", "nobody"]);
  });
});

test.each([
  "//other.invalid/",
  "http://127.0.0.1:2/",
  "file:///notes.txt",
  "blob:http://127.0.0.1:1/x",
  "\\\\other.invalid",
])("the path %s is refused as outside the app", (path) =>
  expect(() => allowedUrl({ origin: "http://127.0.0.1:1" }, { method: "GET", path })).toThrow("outside the app"),
);

test("a missing browser is named", async () => {
  expect(await browserRefusal({ ...settings, CONDUCTOR_BROWSER: "/no/such/chrome" })).toContain("/no/such/chrome");
});
