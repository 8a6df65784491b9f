import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { providerRefusal, resolveProviders } from "../../src/sources/web/choice.ts";
import { clamp } from "../../src/sources/web/providers/query.ts";
import { directWeb, results, startProvider, unpaced, urlsOf } from "./support.ts";

const KEY = "key-0123456789";
const RANGE = { dateRange: { from: "2020-01-01", to: "2024-12-31" } };
const LONG = "tidal power in Scotland ".repeat(60);

async function provider(name, replies, { settings = {}, options = {} } = {}) {
  const { url, requests } = await startProvider(...replies);
  const web = directWeb({ [`${name.toUpperCase()}_URL`]: url, ...settings }, { providers: [name], ...options });
  return { url, requests, search: (query = "What is tidal power?") => web.search(query) };
}

const failure = (words) => ({ hits: [], failures: [{ reason: expect.stringContaining(words) }] });

const row = (href, extraClass = "") => `<div class="result web-result ${extraClass}">
  <h2><a class="result__a" href="${href}">Tides &amp; <b>power</b></a></h2><a class="result__snippet">About tides</a></div>`;
const wrapped = (url) => `//duckduckgo.com/l/?uddg=${encodeURIComponent(url)}&amp;rut=1`;
const duckPage = (...rows) => ({ body: `<html><body><div id="links">${rows.join("")}</div></body></html>` });
const feed = (entries) => ({
  body: `<?xml version="1.0"?><feed xmlns="http://www.w3.org/2005/Atom">${entries}</feed>`,
});

describe("choosing providers", () => {
  test("the default needs no key, and SearXNG or a Tavily key goes first", () => {
    expect(resolveProviders({})).toEqual(["duckduckgo>tavily>wikipedia"]);
    expect(resolveProviders({ TAVILY_API_KEY: KEY })).toEqual(["tavily>duckduckgo>wikipedia"]);
    expect(resolveProviders({ SEARXNG_URL: "http://s.test" })).toEqual(["searxng>duckduckgo>tavily>wikipedia"]);
    expect(resolveProviders({ CONDUCTOR_SEARCH: "web" }, "arXiv, openalex")).toEqual(["arxiv", "openalex"]);
  });

  test("a choice that cannot work names the cause", () => {
    expect(() => resolveProviders({}, "bing")).toThrow('Unknown search provider "bing"');
    expect(() => resolveProviders({}, " ")).toThrow("at least one");
    expect(() => resolveProviders({ SEARXNG_URL: "localhost:8080" })).toThrow("SEARXNG_URL must be an http");
    expect(() => resolveProviders({ SEARXNG_URL: "http://s.test", SEARXNG_RPS: "0" })).toThrow("SEARXNG_RPS must be");
    expect(providerRefusal(["brave"], {})).toContain("BRAVE_API_KEY");
  });
});

describe("DuckDuckGo", () => {
  test("links are unwrapped once, and advertisements dropped", async () => {
    const rows = [
      row("https://ad.test/", "result--ad"),
      row(wrapped("https://duckduckgo.com/y.js?ad=1")),
      row(wrapped("javascript:alert(1)")),
      row(wrapped("https://a.test/x%20y?q=1&r=2")),
      row("https://b.test/"),
    ];
    const duck = await provider("duckduckgo", [duckPage(...rows)]);
    const found = await duck.search(`!g \\first ${LONG}`);
    expect(urlsOf(found)).toEqual(["https://a.test/x%20y?q=1&r=2", "https://b.test/"]);
    expect(found.hits[0]).toMatchObject({ title: "Tides & power", snippet: "About tides" });
    expect(new URLSearchParams(duck.requests[0].body).get("q")).toMatch(/^g first tidal.{1,486}$/);
  });

  test("no results is an answer, but an unknown page or a challenge is a failure", async () => {
    const pages = [
      duckPage('<div class="no-results"></div>'),
      duckPage(),
      { body: '<form id="challenge-form"></form>' },
    ];
    const duck = await provider("duckduckgo", pages);
    expect(await duck.search()).toEqual({ hits: [], failures: [] });
    expect(await duck.search()).toMatchObject(failure("not a list of results"));
    const { failures } = await duck.search();
    expect(failures[0].reason).toMatch(/refused Conductor with a bot challenge.*free key.*setup --search-key/);
  });

  test("a 202 sends searches down the chain for fifteen minutes", async () => {
    const duck = await startProvider({ status: 202 }, duckPage(row("https://duck.test/")));
    const capped = { error: { code: "daily_cap", retry_after_seconds: 3600 } };
    const tavily = await startProvider(results("https://tavily.test/"), { body: capped });
    const wikipedia = await startProvider({ body: { query: { search: [{ title: "Tide" }] } } });
    const settings = { DUCKDUCKGO_URL: duck.url, TAVILY_URL: tavily.url, WIKIPEDIA_URL: wikipedia.url };
    let now = 0;
    const web = directWeb(
      settings,
      { providers: resolveProviders(settings) },
      unpaced(() => now),
    );

    expect(urlsOf(await web.search("tides"))).toEqual(["https://tavily.test/"]);
    expect(tavily.requests[0].headers).toMatchObject({ "x-tavily-access-mode": "keyless" });
    const second = await web.search("tides");
    expect(urlsOf(second)).toEqual([`${wikipedia.url}/wiki/Tide`]);
    expect(second.failures.map(({ provider }) => provider)).toEqual(["duckduckgo", "tavily"]);
    expect(duck.requests).toHaveLength(1);
    now = 15 * 60_000;
    expect(urlsOf(await web.search("tides"))).toEqual(["https://duck.test/"]);
  });
});

describe("SearXNG", () => {
  test("failed engines and disabled JSON are told from an empty result", async () => {
    const down = { body: { results: [], unresponsive_engines: [["google", "timeout"]] } };
    const searxng = await provider("searxng", [down, { status: 403 }, { body: "<html>" }, results()]);
    expect(await searxng.search()).toMatchObject(failure("google, timeout"));
    expect(await searxng.search()).toMatchObject(failure("search.formats"));
    expect(await searxng.search()).toMatchObject(failure("not a list of results"));
    expect(await searxng.search()).toEqual({ hits: [], failures: [] });
  });

  test("its pace is 50 searches a second, or SEARXNG_RPS", async () => {
    const { url } = await startProvider(results());
    const paces = [];
    const pacer = { ...unpaced(), takeTurn: async (_, { requests }) => paces.push(requests) && 0 };
    for (const settings of [{}, { SEARXNG_RPS: "400" }]) {
      await directWeb({ SEARXNG_URL: url, ...settings }, { providers: ["searxng"] }, pacer).search("tides");
    }
    expect(paces).toEqual([50, 400]);
  });

  test("it may be private and behind a password, but its results may not be private", async () => {
    const { url, host, requests } = await startProvider(results());
    const web = directWeb({ SEARXNG_URL: `http://me:p%40ss@${host}/searx/` }, { providers: ["searxng"] });
    await web.search("tides");
    expect(requests).toMatchObject([{ path: "/searx/search", headers: { authorization: `Basic ${btoa("me:p@ss")}` } }]);
    expect(await web.open(url)).toMatchObject({ kind: "refused" });
  });
});

describe("Tavily", () => {
  test("it gets the key, the filters and a query within its limit", async () => {
    const options = { ...RANGE, exclude: ["spam.test"] };
    const tavily = await provider("tavily", [results("https://a.test/")], {
      settings: { TAVILY_API_KEY: KEY },
      options,
    });
    expect(urlsOf(await tavily.search(LONG))).toEqual(["https://a.test/"]);
    expect(tavily.requests[0].headers.authorization).toBe(`Bearer ${KEY}`);
    expect(JSON.parse(tavily.requests[0].body)).toMatchObject({
      query: expect.stringMatching(/^.{380,400}$/),
      start_date: "2020-01-01",
      end_date: "2024-12-31",
    });
    expect(tavily.requests[0].body, "an exclusion may name a private file").not.toContain("spam.test");
  });
});

test.each([
  ["tavily", { status: 401 }, "refused the key"],
  ["tavily", { status: 432 }, "allowance"],
  ["tavily", { status: 433 }, "allowance"],
  ["brave", { status: 422, body: { error: { code: "SUBSCRIPTION_TOKEN_INVALID" } } }, "refused the key"],
  ["brave", { status: 429, body: { error: { code: "QUOTA_LIMITED" } } }, "allowance"],
  ["openalex", { status: 401 }, "refused the key"],
])("%s stops at once on %j", async (name, reply, words) => {
  const service = await provider(name, [reply], { settings: { [`${name.toUpperCase()}_API_KEY`]: KEY } });
  await expect(service.search()).rejects.toThrow(words);
  expect(service.requests).toHaveLength(1);
});

test("a key that cannot be sent as a header stays out of the failure", async () => {
  const brave = await provider("brave", [results()], { settings: { BRAVE_API_KEY: "secret-start\nsecret-end " } });
  const { failures } = await brave.search();
  expect(failures[0].reason).not.toContain("secret");
});

test("Brave is retried when rate limited, and an invalid query is no bad key", async () => {
  const result = {
    url: "https://a.test/",
    title: "Q&amp;A",
    description: "It&#x27;s",
    page_age: "2022-05-06T23:30:00",
  };
  const replies = [
    { status: 429, body: { error: { code: "RATE_LIMITED" } } },
    { body: { web: { results: [result] } } },
    { status: 422, body: { error: { code: "VALIDATION" } } },
    { body: { query: {} } },
  ];
  const brave = await provider("brave", replies, { settings: { BRAVE_API_KEY: KEY }, options: RANGE });
  expect((await brave.search(LONG)).hits).toMatchObject([{ title: "Q&A", snippet: "It's", date: "2022-05-06" }]);
  expect(brave.requests[1].query.q.split(" ")).toHaveLength(50);
  expect(brave.requests[1].query.freshness).toBe("2020-01-01to2024-12-31");
  expect(await brave.search()).toMatchObject(failure("HTTP 422"));
  expect(await brave.search()).toEqual({ hits: [], failures: [] });
});

test("Wikipedia gets keywords and the operator's contact, and its errors come with status 200", async () => {
  const search = [{ title: "Why tides? 100%", snippet: '<span class="searchmatch">Tidal</span> power' }];
  const replies = [{ body: { query: { search } } }, { body: { error: { code: "maxlag" } } }];
  const wikipedia = await provider("wikipedia", replies, { settings: { CONDUCTOR_CONTACT: "ops@example.com" } });
  expect((await wikipedia.search()).hits).toMatchObject([
    { url: `${wikipedia.url}/wiki/Why_tides%3F_100%25`, snippet: "Tidal power" },
  ]);
  expect(wikipedia.requests[0].query.srsearch).toBe("tidal OR power");
  expect(wikipedia.requests[0].headers["user-agent"]).toMatch(/^Conductor\/\S+ \(ops@example.com\)$/);
  expect(await wikipedia.search()).toMatchObject(failure("maxlag"));
});

test("arXiv lists papers, flags withdrawn ones, and its error entry is no paper", async () => {
  const entry = (id, extra = "") => `<entry><id>http://arxiv.org/abs/${id}v1</id><title>Tides
    at sea</title><summary> A &lt; B. </summary><published>2023-02-01T10:00:00Z</published>${extra}</entry>`;
  const withdrawn = entry("2302.1", "<arxiv:comment>This paper has been withdrawn by the author</arxiv:comment>");
  const sound = entry("2302.2", '<link title="pdf" href="http://arxiv.org/pdf/2302.2v1"/>');
  const error = "<entry><id>http://arxiv.org/api/errors#bad</id><summary>malformed query</summary></entry>";
  const arxiv = await provider("arxiv", [feed(withdrawn + sound), feed(error), feed("")], { options: RANGE });
  expect((await arxiv.search()).hits).toMatchObject([
    { url: "https://arxiv.org/pdf/2302.2v1", title: "Tides at sea", snippet: "A < B.", date: "2023-02-01" },
    { url: "https://arxiv.org/abs/2302.1v1", paper: { retracted: true } },
  ]);
  expect(arxiv.requests[0].query.search_query).toBe(
    "(all:tidal OR all:power) AND submittedDate:[202001010000 TO 202412312359]",
  );
  expect(await arxiv.search()).toMatchObject(failure("malformed query"));
  expect(await arxiv.search()).toEqual({ hits: [], failures: [] });
});

test("OpenAlex rebuilds abstracts, flags retractions, and rests once its day's allowance is spent", async () => {
  const work = {
    id: "https://openalex.org/W1",
    doi: "https://doi.org/10.1234/tide",
    is_retracted: true,
    best_oa_location: null,
    abstract_inverted_index: { tide: [1, 4], The: [0], follows: [2], the: [3] },
  };
  const spent = { status: 429, headers: { "x-ratelimit-remaining": "0", "x-ratelimit-reset": "7200" } };
  const openalex = await provider("openalex", [{ body: { results: [work] } }, spent], { options: RANGE });
  expect((await openalex.search()).hits).toMatchObject([
    { url: work.doi, snippet: "The tide follows the tide", reason: expect.stringMatching(/^retracted/) },
  ]);
  expect(openalex.requests[0].query.filter).toBe("from_publication_date:2020-01-01,to_publication_date:2024-12-31");
  expect(await openalex.search()).toMatchObject(failure("daily allowance"));
  expect(await openalex.search()).toMatchObject(failure("daily allowance"));
  expect(openalex.requests).toHaveLength(2);
});

test("a clamped query fits, and ends on a whole character", () => {
  const fits = (query, limit) => {
    const clamped = clamp(query, limit);
    expect(clamped.length).toBeLessThanOrEqual(limit);
    expect(clamped.isWellFormed()).toBe(true);
  };
  fc.assert(fc.property(fc.string({ unit: "grapheme", maxLength: 80 }), fc.integer({ min: 1, max: 40 }), fits), {
    seed: 1,
  });
});
