import type { DateRange } from "../types.ts";
import { checkStatus, type Listing, notResults, type ProviderFactory, ProviderFailure, RESULTS } from "./provider.ts";
import { clamp, keywords } from "./query.ts";
import { isoDay, parseMarkup, textAt } from "./text.ts";

export const arxiv: ProviderFactory = (settings) => ({
  label: "arXiv",
  baseUrl: settings.ARXIV_URL ?? "https://export.arxiv.org",
  rate: { requests: 1, perMs: 3000 },

  request(query, { dateRange }) {
    const words = keywords(query).map((word) => `all:${word}`);
    const search = `(${words.join(" OR ")})${submittedWithin(dateRange)}`;
    return {
      path: "/api/query",
      parameters: { search_query: search, max_results: String(RESULTS), sortBy: "relevance" },
    };
  },

  async parse(reply) {
    checkStatus(reply);
    const feed = await parseMarkup(new TextDecoder().decode(reply.bytes), "text/xml");
    if (!feed.querySelector("feed")) throw notResults();
    const entries = [...feed.querySelectorAll("entry")];
    // An error arrives as a feed with one entry.
    const error = entries.find((entry) => textAt(entry, "id").includes("/api/errors"));
    if (error) throw new ProviderFailure(`it reported an error (${clamp(textAt(error, "summary"), 200)})`);
    return entries.map(listingOf);
  },
});

function submittedWithin({ from, to }: DateRange = {}): string {
  if (!from && !to) return "";
  const digits = (day: string) => day.replaceAll("-", "");
  return ` AND submittedDate:[${digits(from ?? "1991-01-01")}0000 TO ${digits(to ?? "2999-12-31")}2359]`;
}

function listingOf(entry: Element): Listing {
  const extension = (name: string) => [...entry.children].find(({ tagName }) => tagName === name)?.textContent ?? "";
  const record = textAt(entry, "id").replace("http://arxiv.org", "https://arxiv.org");
  const abstract = textAt(entry, "summary");
  const doi = extension("arxiv:doi").trim();
  const retracted = /\b(paper|article|manuscript|submission) (has been|is|was) withdrawn|^withdrawn\b/i.test(
    `${extension("arxiv:comment")} ${abstract}`,
  );
  return {
    url:
      entry
        .querySelector('link[title="pdf"]')
        ?.getAttribute("href")
        ?.replace("http://arxiv.org", "https://arxiv.org") ?? record,
    aliases: doi ? [`https://doi.org/${doi}`] : [],
    title: textAt(entry, "title"),
    snippet: abstract,
    date: isoDay(textAt(entry, "published")),
    paper: { retracted, preprint: !doi, record, abstract },
  };
}
