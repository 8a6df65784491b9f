// The simulated web: a site for each page, and a search engine over them.

import { once } from "node:events";
import { createServer, type RequestListener } from "node:http";
import type { AddressInfo } from "node:net";
import { nth } from "../shared.ts";
import type { Page } from "./pages.ts";
import { padded, shuffled } from "./prose.ts";

export const SEARCH_MS = 800;
const PAGE_MS = { least: 300, most: 2000 };
const HANGING_ONE_IN = 20;
const PAGES_PER_QUESTION = 5;
const RESULTS = 10;
const SNIPPET_LENGTH = 800;

export interface Site extends Page {
  url: string;
  title: string;
  /** Infinite for a page that hangs. */
  delayMs: number;
}

export async function listen(listener: RequestListener) {
  const server = createServer({ keepAliveTimeout: 120_000 }, listener).listen({
    host: "127.0.0.1",
    port: 0,
    backlog: 4096,
  });
  await once(server, "listening");
  return {
    origin: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    close: () => server.close().closeAllConnections(),
  };
}

export type Web = Awaited<ReturnType<typeof openWeb>>;

export async function openWeb(pages: Page[], wait: (ms: number) => Promise<unknown>) {
  const servers = await Promise.all(
    pages.map((page, index) =>
      listen(async ({ url }, response) => {
        const isPage = url !== "/robots.txt";
        await wait(isPage ? nth(sites, index).delayMs : PAGE_MS.least);
        response.writeHead(200, { "content-type": `text/${isPage ? "html" : "plain"}; charset=utf-8` });
        response.end(isPage ? page.html : "User-agent: *\nAllow: /\n");
      }),
    ),
  );
  const sites = pages.map((page, index): Site => {
    const title = padded(`News of ${page.keyword}`, 60);
    return { ...page, title, url: nth(servers, index).origin + page.path, delayMs: 0 };
  });
  let order = sites;

  /** The words that find the pages of the nth question. */
  const keywordsOf = (question: number): string[] =>
    order.slice(question * PAGES_PER_QUESTION, (question + 1) * PAGES_PER_QUESTION).map(({ keyword }) => keyword);

  return {
    sites,
    keywordsOf,

    /** Deals out the pages and their delays. Each twenty in a row hold one that hangs, and an even spread of delays. */
    deal(seed: number): void {
      order = shuffled(sites, "order", seed);
      const step = (PAGE_MS.most - PAGE_MS.least) / (HANGING_ONE_IN - 2);
      const spread = [Infinity, ...Array.from({ length: HANGING_ONE_IN - 1 }, (_, at) => PAGE_MS.least + at * step)];
      for (const [index, site] of order.entries()) {
        site.delayMs = nth(
          shuffled(spread, "delays", seed, Math.floor(index / HANGING_ONE_IN)),
          index % HANGING_ONE_IN,
        );
      }
    },

    /** The pages whose keyword is in the query, then others from the far end. */
    search(query: string, limit = RESULTS) {
      const words = query.toLowerCase().split(/\W+/);
      const found = new Set([...order.filter(({ keyword }) => words.includes(keyword)), ...order.toReversed()]);
      return [...found]
        .slice(0, limit)
        .map(({ url, title, text }) => ({ url, title, content: text.slice(0, SNIPPET_LENGTH) }));
    },

    close(): void {
      for (const server of servers) server.close();
    },
  };
}
