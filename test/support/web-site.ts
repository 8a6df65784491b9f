import { setTimeout as sleep } from "node:timers/promises";
import { listen } from "./loopback.ts";

const escapeHtml = (text) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll('"', "&quot;");
const wordsOf = (text) => new Set(text.toLowerCase().match(/\p{Script=Han}|[\p{L}\p{N}]{3,}/gu));

function articleHtml({ title = "", text = "", date }) {
  const published = date ? `<meta property="article:published_time" content="${date}">` : "";
  const paragraphs = text.split(/\n\n+/).map((paragraph) => `<p>${escapeHtml(paragraph)}</p>`);
  return `<!doctype html><html><head><title>${escapeHtml(title)}</title>${published}</head>
<body><article>${paragraphs.join("\n")}</article></body></html>`;
}

/** The paths whose pages share most words with the query. */
function matchingPaths(pages) {
  const index = Object.entries(pages).map(([path, page]) => ({
    path,
    words: wordsOf(`${page.title ?? ""} ${page.text ?? ""}`),
  }));
  return (query) => {
    const asked = [...wordsOf(query)];
    return index
      .map(({ path, words }) => ({ path, shared: asked.filter((word) => words.has(word)).length }))
      .filter(({ shared }) => shared > 0)
      .sort((a, b) => b.shared - a.shared)
      .slice(0, 10)
      .map(({ path }) => path);
  };
}

/**
 * A small web on loopback: a SearXNG at /search, and `pages` by path. Needs no test runner; call `close`.
 *
 * A page is {title, text, date?}, served as an article. `body`, `status` and `headers` replace that reply,
 * `delayMs` holds it back, and `hang: true` never answers. `search(query)` returns the paths to list instead of
 * those that match. `settings` point Conductor here; `queries` and `fetched` (paths) record what it asked for.
 */
export async function serveWeb(pages = {}, { search = matchingPaths(pages), searchDelayMs = 0 } = {}) {
  const queries = [];
  const fetched = [];

  async function answerSearch(query, response) {
    queries.push(query);
    await sleep(searchDelayMs);
    const results = (await search(query)).map((path) => ({
      url: new URL(path, url).href,
      title: pages[path]?.title ?? path,
      content: pages[path]?.text?.slice(0, 200) ?? "",
      publishedDate: pages[path]?.date ?? null,
    }));
    response.writeHead(200, { "content-type": "application/json" });
    response.end(JSON.stringify({ query, results, unresponsive_engines: [] }));
  }

  async function answerPage(page, response) {
    if (page.hang) return;
    await sleep(page.delayMs ?? 0);
    response.writeHead(page.status ?? 200, { "content-type": "text/html; charset=utf-8", ...page.headers });
    response.end(page.body ?? articleHtml(page));
  }

  const { url, host, close } = await listen((request, response) => {
    const { pathname, searchParams } = new URL(request.url, url);
    if (pathname === "/search") return answerSearch(searchParams.get("q") ?? "", response);
    if (pathname !== "/robots.txt") fetched.push(pathname);
    return answerPage(pages[pathname] ?? { status: 404, body: "Not found" }, response);
  });

  const settings = { CONDUCTOR_SEARCH: "searxng", SEARXNG_URL: url, CONDUCTOR_ALLOW_HOSTS: host };
  return { url, host, settings, queries, fetched, close };
}
