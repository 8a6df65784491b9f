import { expect, test } from "vitest";
import { splitPassages } from "../../src/sources/passages.ts";
import { memoryPacer } from "../../src/sources/web/pacing.ts";
import { openWeb } from "../../src/sources/web/web.ts";
import { inRun, openTestEngine } from "../support/engine.ts";
import { startServer } from "../support/http.ts";
import { startWebServer } from "../support/web-server.ts";
import { ARTICLE, PROSE, results, startProvider, unpaced } from "./support.ts";

const KEY = "key-0123456789";

function engineFor(settings, providers, body, pacer = unpaced()) {
  const run = (handle, _input, current) => body(handle, openWeb({ providers }, current, pacer));
  return openTestEngine([{ kind: "test", version: 1, run }], { settings });
}

test("no search or page is asked for twice, by another researcher or after a resume", async () => {
  const site = await startWebServer({ "/a": ARTICLE, "/gone": { ...ARTICLE, status: 404 } });
  const engine = await engineFor(site.settings, ["searxng"], async (run, web) => {
    const [, { hits }] = await Promise.all(["first", "second"].map((key) => web.search(run, key, "tidal power")));
    const pages = [...hits, `${site.url}/a?utm_source=feed#top`];
    const opened = await Promise.all(pages.map((page, index) => web.open(run.child(`researcher-${index}`), page)));
    await run.ask("pause", { kind: "plan", text: "Go on?" });
    return opened.map(({ kind = "read" }) => kind);
  });
  const { id } = await engine.start();
  expect((await engine.answer(id, "yes")).output).toEqual(["read", "dead", "read"]);
  expect(site.queries).toEqual(["tidal power"]);
  expect(site.fetched.sort()).toEqual(["/a", "/gone"]);
});

test("a page that is opened again is not cut into passages again", async () => {
  const site = await startWebServer({ "/a": ARTICLE });
  const engine = await engineFor(site.settings, [], async (run, web) => {
    const passages = async () => splitPassages((await web.open(run, `${site.url}/a`)).document);
    const [first, second] = [await passages(), await passages()];
    return { count: first.length, areShared: first === second };
  });
  expect((await engine.start()).output).toEqual({ count: 1, areShared: true });
});

test("an abandoned page stays abandoned on replay, even if another researcher got it", async () => {
  const held = [];
  const site = await startServer((request, response) =>
    request.url === "/robots.txt" ? response.writeHead(404).end() : held.push(response),
  );
  const attempts = [];
  const engine = await engineFor({ CONDUCTOR_ALLOW_HOSTS: site.host }, [], async (run, web) => {
    const stop = new AbortController();
    const hasty = web.open(run.child("hasty"), site.url, { signal: stop.signal });
    const patient = web.open(run.child("patient"), site.url);
    if (attempts.length === 0) {
      await expect.poll(() => held.length).toBe(1);
      stop.abort();
      await hasty;
      held[0].writeHead(200, { "content-type": "text/plain" }).end(PROSE);
    }
    attempts.push([(await hasty).kind, (await patient).ok]);
    return run.ask("pause", { kind: "plan", text: "Go on?" });
  });
  await engine.answer((await engine.start()).id, "yes");
  expect(attempts).toEqual(Array(2).fill(["abandoned", true]));
  expect(held).toHaveLength(1);
});

test("a page that nobody waits for is hung up on, and may be asked for again", async () => {
  const stop = new AbortController();
  let hungUp = false;
  const site = await startServer((request, response) => {
    if (request.url === "/robots.txt") return response.writeHead(404).end();
    if (stop.signal.aborted) return response.writeHead(200, { "content-type": "text/plain" }).end(PROSE);
    response.on("close", () => {
      hungUp = true;
    });
    stop.abort();
  });
  const engine = await engineFor({ CONDUCTOR_ALLOW_HOSTS: site.host }, [], async (run, web) => {
    const first = await web.open(run.child("round-1"), site.url, { signal: stop.signal });
    await expect.poll(() => hungUp).toBe(true);
    return [first.kind, (await web.open(run.child("round-2"), site.url)).ok];
  });
  expect((await engine.start()).output).toEqual(["abandoned", true]);
});

test("the time cap stops a fetch, and is not recorded as the page's fault", async () => {
  const page = { ...ARTICLE, hang: true };
  const site = await startWebServer({ "/slow": page });
  const engine = await engineFor(site.settings, [], (run, web) => web.open(run, `${site.url}/slow`));
  const stopped = await engine.start({}, { budget: { seconds: 0.3 } });
  expect(stopped.stoppedBy).toBe("time");
  page.hang = false;
  expect((await engine.resume(stopped.id, { budget: { seconds: 600 } })).output).toMatchObject({ ok: true });
});

test("paid searches are charged, failed attempts are not, and a cap is never passed", async () => {
  const tavily = await startProvider({ status: 500 }, results("https://a.test/"));
  const engine = await engineFor({ TAVILY_URL: tavily.url, TAVILY_API_KEY: KEY }, ["tavily"], (run, web) =>
    Promise.allSettled(["a", "b", "c", "d"].map((key) => web.search(run, key, `tides ${key}`))),
  );
  const { usage, stoppedBy } = await engine.start({}, { budget: { cost_usd: 0.02 } });
  expect(usage).toMatchObject({ model_calls: 0, cost_usd: 0.016 });
  expect(stoppedBy).toBe("cost");
  expect(tavily.requests).toHaveLength(3);
});

test("a provider's failure is a warning, and Brave's snippets are not kept", async () => {
  const duck = await startProvider({ status: 202 });
  const brave = await startProvider({
    body: { web: { results: [{ url: "https://a.test/", description: "Licensed" }] } },
  });
  const settings = { DUCKDUCKGO_URL: duck.url, BRAVE_URL: brave.url, BRAVE_API_KEY: KEY };
  const engine = await engineFor(settings, ["duckduckgo", "brave"], async (run, web) => [
    await web.search(run, "a", "tides"),
    await web.search(run, "b", "waves"),
  ]);
  const { output, warnings } = await engine.start();
  expect(output[0].hits).toMatchObject([{ url: "https://a.test/", snippet: "" }]);
  expect(warnings).toMatchObject([{ text: expect.stringMatching(/^DuckDuckGo could not be searched: it refused/) }]);
});

test("a bad key stops the searches that are waiting their turn", async () => {
  const brave = await startProvider({ status: 422, body: { error: { code: "SUBSCRIPTION_TOKEN_INVALID" } } });
  const oneTurn = memoryPacer(() => 0);
  const searches = (run, settings) => {
    const web = openWeb({ providers: ["brave"] }, settings, oneTurn);
    return Promise.allSettled(["a", "b", "c"].map((key) => web.search(run, key, "tides")));
  };
  const outcomes = await inRun(searches, { settings: { BRAVE_URL: brave.url, BRAVE_API_KEY: KEY } });
  expect(outcomes.map(({ reason }) => reason.message)).toEqual(
    Array(3).fill("Brave refused the key. Check BRAVE_API_KEY."),
  );
  expect(brave.requests).toHaveLength(1);
});
