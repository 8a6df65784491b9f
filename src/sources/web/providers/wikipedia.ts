import { z } from "zod";
import { bodyAs, MINUTE_MS, type ProviderFactory, ProviderFailure, RESULTS, resultsAs } from "./provider.ts";
import { keywords } from "./query.ts";
import { cleanLine, text, withoutTags } from "./text.ts";

const Results = z.object({
  query: z.object({ search: z.array(z.object({ title: z.string(), snippet: text })) }),
});
/** Sent with status 200. */
const Failure = z.object({ error: z.object({ code: z.string() }) });

/** The edition to ask about a query in each script. Kana comes before Han, which Japanese uses too. */
const EDITIONS = {
  ja: /[\p{sc=Hiragana}\p{sc=Katakana}]/u,
  ko: /\p{sc=Hangul}/u,
  zh: /\p{sc=Han}/u,
  uk: /[їєґі]/i,
  ru: /\p{sc=Cyrillic}/u,
  fa: /[پچژگی]/,
  ar: /\p{sc=Arabic}/u,
  he: /\p{sc=Hebrew}/u,
  hi: /\p{sc=Devanagari}/u,
  th: /\p{sc=Thai}/u,
};

export const wikipedia: ProviderFactory = (settings, query) => {
  const edition = Object.entries(EDITIONS).find(([, script]) => script.test(query))?.[0] ?? "en";
  return {
    label: "Wikipedia",
    baseUrl: settings.WIKIPEDIA_URL ?? `https://${edition}.wikipedia.org`,
    rate: settings.CONDUCTOR_CONTACT ? { requests: 3, perMs: 1000 } : { requests: 10, perMs: MINUTE_MS },

    request: () => ({
      path: "/w/api.php",
      parameters: {
        action: "query",
        list: "search",
        // By default an article must hold every word, and for a whole question few do.
        srsearch: keywords(query).join(" OR "),
        srlimit: String(RESULTS),
        format: "json",
        formatversion: "2",
      },
    }),

    parse(reply) {
      const failure = bodyAs(Failure, reply);
      if (failure) throw new ProviderFailure(`it reported the error ${cleanLine(failure.error.code).slice(0, 100)}`);
      return resultsAs(Results, reply).query.search.map(({ title, snippet }) => ({
        url: new URL(`../wiki/${articlePath(title)}`, reply.url).href,
        title,
        snippet: withoutTags(snippet),
      }));
    },
  };
};

function articlePath(title: string): string {
  return title.replaceAll(" ", "_").replace(/[%?#]/g, encodeURIComponent);
}
