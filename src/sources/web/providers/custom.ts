import { once } from "node:events";
import { z } from "zod";
import { messageOf } from "../../../errors.ts";
import { type CustomName, registeredSearch } from "../custom.ts";
import type { WebOptions } from "../types.ts";
import { MINUTE_MS, notResults, ProviderFailure, RESULTS, type Searcher } from "./provider.ts";

const Listings = z.array(
  z.object({ url: z.string(), title: z.string(), snippet: z.string().default(""), date: z.string().optional() }),
);

export function customSearcher(name: CustomName, query: string, { dateRange }: WebOptions): Searcher {
  const provider = registeredSearch(name);
  if (!provider) throw new Error(`${name} is not registered in this process.`);
  return {
    label: provider.name,
    lane: name,
    rate: { requests: provider.requestsPerMinute ?? 600, perMs: MINUTE_MS },
    price: provider.price,
    async search(signal) {
      let found: unknown;
      try {
        // A provider that ignores the signal must not hold up the run.
        found = await Promise.race([provider.search(query, { signal, dateRange }), once(signal, "abort")]);
      } catch (error) {
        signal.throwIfAborted();
        throw new ProviderFailure(messageOf(error));
      }
      signal.throwIfAborted();
      const listings = Listings.safeParse(found);
      if (!listings.success) throw notResults();
      return listings.data.slice(0, RESULTS);
    },
  };
}
