import { UsageError } from "../../errors.ts";
import type { DateRange } from "./types.ts";

/** A lead. Conductor opens its page, and cites only what it reads there. */
export interface SearchListing {
  url: string;
  title: string;
  snippet?: string;
  /** `YYYY-MM-DD`. */
  date?: string;
}

/** A search service that a program brings. Pacing, cost and the journal are handled around it. */
export interface SearchProvider {
  /** Lower-case letters, digits and hyphens. */
  name: string;
  /** Best first. If it throws, the run carries on with a warning. */
  search(query: string, options: { signal: AbortSignal; dateRange?: DateRange }): Promise<SearchListing[]>;
  /** US dollars a search, charged to the run's budget. */
  price?: number;
  /** Default: 600. */
  requestsPerMinute?: number;
}

export type CustomName = `custom:${string}`;

const registered = new Map<string, SearchProvider>();

/**
 * Makes a provider usable in this process, and returns the name to give as a run's `search`.
 * A run stores only that name, so register the provider again before resuming the run in another process.
 */
export function registerSearch(provider: SearchProvider): string {
  const { name, search, price = 0, requestsPerMinute = 1 } = provider;
  if (!/^[a-z0-9-]{1,40}$/.test(name ?? "") || typeof search !== "function") {
    throw new UsageError("A search provider needs a search function, and a name in lower case such as my-wiki.");
  }
  if (!(price >= 0 && requestsPerMinute >= 1)) {
    throw new UsageError("A search provider's price must be 0 or more, and its requestsPerMinute 1 or more.");
  }
  registered.set(`custom:${name}`, provider);
  return `custom:${name}`;
}

export const isCustomName = (name: string): name is CustomName => name.startsWith("custom:");

export const registeredSearch = (name: CustomName): SearchProvider | undefined => registered.get(name);
