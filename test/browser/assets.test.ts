import { once } from "node:events";
import { createServer } from "node:http";
import { expect, onTestFinished, test } from "vitest";
import { openAssets } from "../../src/workspace/browser/assets.ts";
import { openBrowser } from "../../src/workspace/browser/browser.ts";
import { inRun } from "../support/engine.ts";
import { describeWith } from "../support/programs.ts";
import { openTestWorkspace } from "../support/repository.ts";

const FILES = {
  "/site.css?v=1&lang=en": ["text/css", '@import "parts/more.css"; h1 { color: rgb(1, 2, 3) }'],
  "/parts/more.css": ["text/css", "h1 { font-size: 77px }"],
  "/listed.js": ["text/javascript", 'document.title = "scripted"'],
};
const SERVER = `require("node:http").createServer((_, out) =>
  out.writeHead(200, { "content-type": "text/html", "set-cookie": "session=1" }).end(require("node:fs").readFileSync("page.html")),
).listen(process.env.PORT);`;

async function startOtherSite() {
  const requests = [];
  const server = createServer(({ url, headers }, out) => {
    requests.push({ url, cookie: headers.cookie, referer: headers.referer });
    const [type, body] = FILES[url] ?? ["text/css", ""];
    out.writeHead(200, { "content-type": type }).end(body);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  return { host: `127.0.0.1:${server.address().port}`, requests };
}

describeWith(["git", "bwrap", "chromium"], "styles and scripts from another site", () => {
  test("load when the base or the recipe names their exact address, through the guard and once", async () => {
    const { host, requests } = await startOtherSite();
    const link = (path) => `<link rel="stylesheet" href="http://${host}${path}">`;
    const page = `${link("/site.css?v=1&amp;lang=en")}<h1>Notes</h1>`;
    const recipe = {
      test: { command: "true", format: "tap" },
      start: { command: "node server.js" },
      assets: [`http://${host}/listed.js`],
    };
    const { workspace, repo, settings } = await openTestWorkspace({ "server.js": SERVER, "page.html": page }, recipe);
    const changed = `${page}${link("/site.css?secret=1")}<script src="http://${host}/listed.js"></script>`;
    await inRun((run) => workspace.change(run, "edit", () => workspace.files.write("page.html", changed)));
    const commit = await workspace.commit("Change", repo.head);
    const app = await (await workspace.fork(commit)).startApp(commit);
    const browser = await openBrowser(settings);
    onTestFinished(() => browser.close());
    const visit = async (more) => {
      const tab = await browser.newTab({
        origin: app.url,
        assets: openAssets(app.addresses, { ...settings, ...more }),
      });
      await tab.page.goto(app.url);
      return tab;
    };

    expect((await visit({})).traffic.missing.size).toBe(3);
    expect(requests).toEqual([]);

    await visit({ CONDUCTOR_ALLOW_HOSTS: host });
    const { page: shown, traffic } = await visit({ CONDUCTOR_ALLOW_HOSTS: host });
    const style = await shown
      .locator("h1")
      .evaluate((h1) => `${getComputedStyle(h1).color} ${getComputedStyle(h1).fontSize}`);
    expect(style).toBe("rgb(1, 2, 3) 77px");
    expect(await shown.title()).toBe("scripted");
    expect([...traffic.missing.keys()]).toEqual([`http://${host}/site.css?secret=1`]);
    expect(requests.toSorted((a, b) => a.url.localeCompare(b.url))).toEqual(
      Object.keys(FILES)
        .sort()
        .map((url) => ({ url })),
    );
  });
});
