import { isInRange } from "./filters.ts";
import { hasRetractionNotice, kindOf } from "./kinds.ts";
import type { Listing } from "./providers/provider.ts";
import { rankSources } from "./rank.ts";
import type { Hit, WebOptions } from "./types.ts";
import { canonicalUrl, cleanUrl, isInDomains, isWebUrl } from "./urls.ts";

/** The usual 60 suits lists of a thousand. On lists of ten it would leave first and last nearly level. */
const RANK_OFFSET = 10;
const LONGEST_URL = 4096;

interface Merged {
  listing: Listing;
  providers: string[];
  relevance: number;
}

/** Merges the providers' lists by reciprocal rank fusion, drops what the options rule out, and ranks the rest. */
export function fuse(lists: { provider: string; listings: Listing[] }[], options: WebOptions): Hit[] {
  const byName = new Map<string, Merged>();
  for (const { provider, listings } of lists) {
    const usable = listings.filter(({ url }) => isUsable(url) && !isInDomains(url, options.exclude));
    for (const [index, listing] of usable.entries()) {
      const names = [listing.url, ...(listing.aliases ?? []).filter(isUsable)].map(canonicalUrl);
      const merged = names.map((name) => byName.get(name)).find(Boolean) ?? { listing, providers: [], relevance: 0 };
      for (const name of names) if (!byName.has(name)) byName.set(name, merged);
      merged.listing = combine(merged.listing, listing);
      if (merged.providers.includes(provider)) continue;
      merged.providers.push(provider);
      merged.relevance += 1 / (RANK_OFFSET + index + 1);
    }
  }

  const candidates = [...new Set(byName.values())]
    .filter(({ listing }) => isInRange(listing.date, options.dateRange))
    .map((merged) => {
      const { url, title, date, paper } = merged.listing;
      const retracted = paper?.retracted || hasRetractionNotice(title);
      return { ...merged, source: { url, date, retracted, kind: kindOf(url, paper) } };
    });
  return rankSources(candidates, { prefer: options.prefer }).map(({ listing, providers, score, reason }) => {
    const { url, title, snippet, date, paper } = listing;
    return { url: cleanUrl(url), title, snippet, date, paper, providers, score, reason };
  });
}

function isUsable(url: string): boolean {
  return url.length <= LONGEST_URL && isWebUrl(url);
}

function combine(first: Listing, other: Listing): Listing {
  return {
    ...first,
    snippet: first.snippet || other.snippet,
    date: first.date ?? other.date,
    paper: other.paper?.retracted ? other.paper : (first.paper ?? other.paper),
  };
}
