import { z } from "zod";
import {
  bodyAs,
  KeyRefused,
  MINUTE_MS,
  type ProviderFactory,
  ProviderFailure,
  RESULTS,
  resultsAs,
} from "./provider.ts";
import { clamp } from "./query.ts";
import { cleanLine, isoDay, text } from "./text.ts";

const Results = z.object({
  results: z.array(z.object({ url: z.string(), title: text, content: text, published_date: text })),
});
/** The keyless cap is known by this shape, whatever the status. */
const KeylessCap = z.object({ error: z.object({ code: z.string(), retry_after_seconds: z.number().nullish() }) });

export const tavily: ProviderFactory = ({ TAVILY_URL, TAVILY_API_KEY: key }) => ({
  label: "Tavily",
  baseUrl: TAVILY_URL ?? "https://api.tavily.com",
  rate: key ? { requests: 100, perMs: MINUTE_MS } : { requests: 2, perMs: 1000 },
  price: key ? 0.008 : 0,

  request: (query, { dateRange }) => ({
    method: "POST",
    path: "/search",
    headers: {
      "content-type": "application/json",
      ...(key ? { authorization: `Bearer ${key}` } : { "x-tavily-access-mode": "keyless" }),
    },
    body: JSON.stringify({
      query: clamp(query, 400),
      search_depth: "basic",
      max_results: RESULTS,
      start_date: dateRange?.from,
      end_date: dateRange?.to,
      // Exclusions are applied to the results instead, since they can name the user's files.
    }),
  }),

  parse(reply) {
    if (key && [401, 403].includes(reply.status)) throw new KeyRefused("Tavily refused the key. Check TAVILY_API_KEY.");
    if (key && [432, 433].includes(reply.status)) {
      throw new KeyRefused("Tavily's allowance is used up. Raise the plan's limit, or unset TAVILY_API_KEY.");
    }
    const cap = key ? undefined : bodyAs(KeylessCap, reply);
    if (cap) {
      const waitMs = (cap.error.retry_after_seconds ?? 15 * 60) * 1000;
      const reason = "its keyless allowance is used up; a free key in TAVILY_API_KEY gives more";
      throw new ProviderFailure(reason, { retry: true, retryAfterMs: waitMs }, waitMs);
    }
    return resultsAs(Results, reply).results.map(({ url, title, content, published_date }) => ({
      url,
      title: cleanLine(title),
      snippet: cleanLine(content),
      date: isoDay(published_date),
    }));
  },
});
