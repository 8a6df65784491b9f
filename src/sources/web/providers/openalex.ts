import { z } from "zod";
import { KeyRefused, type Listing, type ProviderFactory, ProviderFailure, RESULTS, resultsAs } from "./provider.ts";
import { keywords } from "./query.ts";
import { cleanLine, isoDay, text } from "./text.ts";

const location = z.object({ landing_page_url: text, pdf_url: text }).nullish();
const Work = z.object({
  id: z.string(),
  doi: text,
  display_name: text,
  publication_date: text,
  type: text,
  is_retracted: z.boolean().nullish(),
  primary_location: location,
  best_oa_location: location,
  abstract_inverted_index: z.record(z.string(), z.array(z.number())).nullish(),
});
const Results = z.object({ results: z.array(Work) });

export const openalex: ProviderFactory = ({ OPENALEX_URL, OPENALEX_API_KEY: key }) => ({
  label: "OpenAlex",
  baseUrl: OPENALEX_URL ?? "https://api.openalex.org",
  rate: { requests: 10, perMs: 1000 },
  price: key ? 0.001 : 0,

  request(query, { dateRange: { from, to } = {} }) {
    const filters = [from && `from_publication_date:${from}`, to && `to_publication_date:${to}`];
    const parameters = {
      search: keywords(query).join(" "),
      filter: filters.filter(Boolean).join(","),
      select: Object.keys(Work.shape).join(","),
      per_page: String(RESULTS),
      api_key: key,
    };
    return { path: "/works", parameters };
  },

  parse(reply) {
    const { status, headers } = reply;
    if (key && [401, 403].includes(status)) throw new KeyRefused("OpenAlex refused the key. Check OPENALEX_API_KEY.");
    // The same status also means "too fast", which a retry cures.
    if (status === 429 && headers.get("x-ratelimit-remaining") === "0") {
      const advice = key ? "" : "; a free key in OPENALEX_API_KEY gives more";
      const untilResetMs = (Number(headers.get("x-ratelimit-reset")) || 3600) * 1000;
      throw new ProviderFailure(`its daily allowance is used up until midnight UTC${advice}`, {}, untilResetMs);
    }
    return resultsAs(Results, reply).results.map(listingOf);
  },
});

function listingOf(work: z.infer<typeof Work>): Listing {
  const { best_oa_location: open, primary_location: primary } = work;
  const addresses = [open?.pdf_url, open?.landing_page_url, work.doi, primary?.landing_page_url];
  const [url = work.id, ...aliases] = addresses.filter((address) => typeof address === "string");
  const abstract = rebuildAbstract(work.abstract_inverted_index ?? {});
  return {
    url,
    aliases,
    title: cleanLine(work.display_name),
    snippet: abstract,
    date: isoDay(work.publication_date),
    paper: { retracted: work.is_retracted === true, preprint: work.type === "preprint", record: work.id, abstract },
  };
}

function rebuildAbstract(positionsOfWords: Record<string, number[]>): string {
  const placed = Object.entries(positionsOfWords).flatMap(([word, positions]) => positions.map((at) => ({ word, at })));
  return cleanLine(
    placed
      .sort((a, b) => a.at - b.at)
      .map(({ word }) => word)
      .join(" "),
  );
}
