import { commandHint } from "../../../package.ts";
import { FREE_KEY_OFFER } from "../choice.ts";
import { isInDomains } from "../urls.ts";
import { checkStatus, type Listing, MINUTE_MS, notResults, type ProviderFactory, ProviderFailure } from "./provider.ts";
import { clamp, recentPeriod, withoutCommands } from "./query.ts";
import { isoDay, parseMarkup, textAt } from "./text.ts";

/** 202 is its usual way to refuse a program, and passes for success. */
const BLOCK_STATUSES = [202, 301, 403, 418, 429];

export const duckduckgo: ProviderFactory = (settings) => ({
  label: "DuckDuckGo",
  baseUrl: settings.DUCKDUCKGO_URL ?? "https://html.duckduckgo.com",
  rate: { requests: 1, perMs: 3000 },

  request(query, { dateRange }) {
    const df = recentPeriod(dateRange)?.charAt(0) ?? "";
    const body = new URLSearchParams({ q: clamp(withoutCommands(query), 499), b: "", kl: "wt-wt", df });
    return { method: "POST", path: "/html/", body };
  },

  async parse(reply) {
    const page = await parseMarkup(new TextDecoder().decode(reply.bytes), "text/html");
    if (BLOCK_STATUSES.includes(reply.status) || page.querySelector("#challenge-form, .anomaly-modal__title")) {
      const remedy = settings.TAVILY_API_KEY ? "" : `. ${FREE_KEY_OFFER}: ${commandHint("setup --search-key")}`;
      const reason = `it refused Conductor with a bot challenge, and is left alone for 15 minutes${remedy}`;
      throw new ProviderFailure(reason, {}, 15 * MINUTE_MS);
    }
    checkStatus(reply);
    const rows = [...page.querySelectorAll("#links .web-result")];
    if (rows.length === 0 && !page.querySelector(".no-results")) throw notResults();
    return rows.filter((row) => !row.classList.contains("result--ad")).flatMap(listingOf);
  },
});

function listingOf(row: Element): Listing[] {
  const href = row.querySelector("a.result__a")?.getAttribute("href");
  const link = URL.parse(href ?? "", "https://duckduckgo.com")?.href ?? "";
  const isOwn = (address: string) => isInDomains(address, ["duckduckgo.com"]);
  const url = isOwn(link) ? new URL(link).searchParams.get("uddg") : link;
  // What still points at DuckDuckGo once unwrapped is an advertisement.
  if (!url || isOwn(url)) return [];
  const date = isoDay(/\d{4}-\d\d-\d\d(?=T)/.exec(textAt(row, ".result__extras__url > span:last-child"))?.[0]);
  return [{ url, title: textAt(row, "a.result__a"), snippet: textAt(row, ".result__snippet"), date }];
}
