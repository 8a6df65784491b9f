import { expect, test } from "vitest";
import { isInRange, searchFilters } from "../../src/sources/web/filters.ts";
import { fuse } from "../../src/sources/web/fusion.ts";
import { kindOf } from "../../src/sources/web/kinds.ts";
import { memoryPacer } from "../../src/sources/web/pacing.ts";
import { rankSources } from "../../src/sources/web/rank.ts";
import { isInDomains } from "../../src/sources/web/urls.ts";

const list = (provider, ...listings) => ({
  provider,
  listings: listings.map((item) => ({ title: "Tides", snippet: "", ...(item.url ? item : { url: item }) })),
});
const item = (url, relevance = 1, source = {}) => ({ source: { url, ...source }, relevance });
const order = (items, options = {}) => rankSources(items, options).map(({ source }) => new URL(source.url).hostname);

test("a page that two providers list, however spelled, comes first and once", () => {
  const first = list("one", "https://a.test/", "https://www.both.test/p/?b=2&a=1&utm_source=x#top");
  const second = list("two", "https://b.test/", "http://both.test/p?a=1&b=2", "https://both.test/p?a=9");
  const hits = fuse([first, second], {});
  expect(hits).toHaveLength(4);
  expect(hits[0]).toMatchObject({ url: "https://www.both.test/p/?b=2&a=1", providers: ["one", "two"] });
});

test("one paper under several addresses is one hit, and keeps its retraction", () => {
  const web = list("web", "https://journal.test/doi/10.1234/ABC", "https://arxiv.org/abs/2401.00001");
  const retracted = {
    url: "https://repo.test/1.pdf",
    aliases: ["https://doi.org/10.1234/abc"],
    paper: { retracted: true },
  };
  expect(fuse([web, list("index", retracted, "https://arxiv.org/pdf/2401.00001v3")], {})).toMatchObject([
    { url: "https://arxiv.org/abs/2401.00001" },
    { url: "https://journal.test/doi/10.1234/ABC", paper: { retracted: true } },
  ]);
});

test("hits are filtered by domain and date, and a preferred domain rises", () => {
  const old = { url: "https://old.test/", date: "2001-01-01" };
  const listed = list("one", "https://x.spam.test/", old, "https://notspam.test/", "https://docs.liked.test/");
  const hits = fuse([listed], { exclude: ["spam.test"], prefer: ["liked.test"], dateRange: { from: "2020-01-01" } });
  expect(hits.map(({ url }) => url)).toEqual(["https://docs.liked.test/", "https://notspam.test/"]);
  expect(hits[0].reason).toContain("preferred domain");
});

test("relevance comes first, then kind, then date", () => {
  expect(order([item("https://nasa.gov/", 0.5), item("https://reddit.com/", 1)])).toEqual(["reddit.com", "nasa.gov"]);
  const [blog, official] = [
    item("https://medium.com/", 1, { date: "2026" }),
    item("https://nasa.gov/", 0.95, { date: "2010" }),
  ];
  expect(order([blog, official])).toEqual(["nasa.gov", "medium.com"]);
  const [older, newer] = [
    item("https://old.test/", 1, { date: "2015-03" }),
    item("https://new.test/", 1, { date: "2026-01-05" }),
  ];
  expect(order([older, newer], { today: "2026-06-01" })).toEqual(["new.test", "old.test"]);
});

test("the reason can be read", () => {
  const ranked = rankSources([
    item("https://nature.com/a", 8, { retracted: true }),
    item("https://who.int/", 4, { date: "2025-02-03" }),
  ]);
  expect(ranked.map(({ reason }) => reason)).toEqual([
    "relevant; official source (primary); published 2025-02-03",
    "retracted; highly relevant; research paper (primary); undated",
  ]);
});

test.each([
  ["https://www.ons.gov.uk/economy", "official"],
  ["https://pmc.ncbi.nlm.nih.gov/articles/1", "paper"],
  ["https://www.ox.ac.uk/", "academic"],
  ["https://docs.python.org/3/", "documentation"],
  ["https://de.wikipedia.org/wiki/Tide", "reference"],
  ["https://shop.test/blog/tides", "blog"],
  ["https://nasa.gov.shop.test/", "web"],
  ["https://shop.test/www.gov.uk/", "web"],
  ["file:///notes/tides.md", "local"],
])("%s is of kind %s", (url, kind) => {
  expect(kindOf(url)).toBe(kind);
});

test("filters take domains as people write them, and refuse what cannot match", () => {
  const prefer = ["https://www.Example.com/", ".gov", "*.bücher.de"];
  expect(searchFilters.parse({ prefer }).prefer).toEqual(["example.com", "gov", "xn--bcher-kva.de"]);
  expect(() => searchFilters.parse({ prefer: ["example.com/news"] })).toThrow("not a domain");
  const { exclude } = searchFilters.parse({ exclude: ["www.example.com/News/"] });
  const isExcluded = (path) => isInDomains(`https://example.com${path}`, exclude);
  expect(["/news", "/news/today", "/newsletter", "/"].filter(isExcluded)).toEqual(["/news", "/news/today"]);
  expect(() => searchFilters.parse({ dateRange: { from: "2025-02-30" } })).toThrow("YYYY-MM-DD");
  expect(() => searchFilters.parse({ dateRange: { from: "2025-01-02", to: "2025-01-01" } })).toThrow("ends before");
});

test("a year or month is in the range if any of it is", () => {
  const range = { from: "2024-06-15", to: "2025-03-01" };
  const dates = ["2023", "2024", "2024-05", "2024-06", "2025", "2025-03-01", "2025-03-02"];
  expect(dates.filter((date) => isInRange(date, range))).toEqual(["2024", "2024-06", "2025", "2025-03-01"]);
});

test("the pacer hands out a window's turns, for each name apart", async () => {
  let now = 0;
  const pacer = memoryPacer(() => now);
  const take = (name) => pacer.takeTurn(name, { requests: 2, perMs: 1000 });
  expect([await take("a"), await take("a"), await take("a"), await take("b")]).toEqual([0, 0, 1000, 0]);
  now = 1000;
  expect(await take("a")).toBe(0);
});
