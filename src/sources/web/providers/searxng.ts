import { z } from "zod";
import { type ProviderFactory, ProviderFailure, resultsAs } from "./provider.ts";
import { clamp, recentPeriod, withoutCommands } from "./query.ts";
import { cleanLine, isoDay, text } from "./text.ts";

const Results = z.object({
  results: z.array(z.object({ url: text, title: text, content: text, publishedDate: text })),
  unresponsive_engines: z.array(z.unknown()).default([]),
});

export const searxng: ProviderFactory = (settings) => ({
  label: "SearXNG",
  baseUrl: (settings.SEARXNG_URL ?? "").replace(/\/search\/?$/, ""),
  rate: { requests: Number(settings.SEARXNG_RPS ?? 50), perMs: 1000 },

  request: (query, { dateRange }) => ({
    path: "/search",
    parameters: { q: clamp(withoutCommands(query), 400), format: "json", time_range: recentPeriod(dateRange) },
  }),

  parse(reply) {
    if (reply.status === 403) {
      throw new ProviderFailure(
        "it refuses to answer in JSON (HTTP 403); add json to search.formats in its settings.yml",
      );
    }
    const { results, unresponsive_engines: failed } = resultsAs(Results, reply);
    if (results.length === 0 && failed.length > 0) {
      throw new ProviderFailure(`its engines did not respond (${clamp(cleanLine(failed.flat().join(", ")), 200)})`);
    }
    return results.map(({ url, title, content, publishedDate }) => ({
      url: url ?? "",
      title: cleanLine(title),
      snippet: cleanLine(content),
      date: isoDay(publishedDate),
    }));
  },
});
