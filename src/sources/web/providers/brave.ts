import { z } from "zod";
import type { DateRange } from "../types.ts";
import { bodyAs, KeyRefused, type ProviderFactory, RESULTS, resultsAs } from "./provider.ts";
import { clamp } from "./query.ts";
import { isoDay, text, withoutTags } from "./text.ts";

const Results = z.object({
  web: z
    .object({ results: z.array(z.object({ url: z.string(), title: text, description: text, page_age: text })) })
    .optional(),
});
const Failure = z.object({ error: z.object({ code: z.string() }) });

export const brave: ProviderFactory = (settings) => ({
  label: "Brave",
  baseUrl: settings.BRAVE_URL ?? "https://api.search.brave.com",
  // The lowest rate of any plan.
  rate: { requests: 1, perMs: 1000 },
  price: 0.005,
  forbidsStorage: true,

  request: (query, { dateRange }) => ({
    path: "/res/v1/web/search",
    headers: { accept: "application/json", "x-subscription-token": settings.BRAVE_API_KEY ?? "" },
    parameters: {
      q: clamp(query, 400, 50),
      count: String(RESULTS),
      text_decorations: "false",
      freshness: freshness(dateRange),
    },
  }),

  parse(reply) {
    const code = bodyAs(Failure, reply)?.error.code;
    if (code === "SUBSCRIPTION_TOKEN_INVALID" || [401, 403].includes(reply.status)) {
      throw new KeyRefused("Brave refused the key. Check BRAVE_API_KEY.");
    }
    if (code === "QUOTA_LIMITED" || reply.status === 402) {
      throw new KeyRefused("Brave's allowance is used up. Raise the limit of the plan behind BRAVE_API_KEY.");
    }
    return (resultsAs(Results, reply).web?.results ?? []).map(({ url, title, description, page_age }) => ({
      url,
      title: withoutTags(title),
      snippet: withoutTags(description),
      date: isoDay(page_age),
    }));
  },
});

function freshness({ from, to }: DateRange = {}): string | undefined {
  if (!from && !to) return undefined;
  return `${from ?? "1970-01-01"}to${to ?? isoDay(new Date().toISOString())}`;
}
