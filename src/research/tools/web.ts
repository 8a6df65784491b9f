import type { Run } from "../../engine/types.ts";
import { uniqueBy } from "../../lists.ts";
import { splitPassages } from "../../sources/passages.ts";
import { holds, literalPattern } from "../../sources/ranking.ts";
import type { Source } from "../../sources/types.ts";
import { entersOwnHost } from "../../sources/web/fetch/guard.ts";
import { rankSources } from "../../sources/web/rank.ts";
import type { Web } from "../../sources/web/types.ts";
import { cleanUrl, isInDomains, isWebUrl } from "../../sources/web/urls.ts";
import type { ResearchContext } from "../context.ts";
import { NO_EVIDENCE } from "../evidence.ts";
import type { Evidence } from "../state.ts";
import { browse, leadOfHit, type Page } from "./browse.ts";
import { bestFirst, leadOf, searchInHand } from "./ranking.ts";
import type { Collection, Lead } from "./types.ts";

const MOST_HOPS = 2;

/** The web, as far as searches and their pages lead. `earlier` is what a follow-up inherits from it. */
export function webCollection(web: Web, earlier: Evidence, context: ResearchContext): Collection {
  const { effort, scout, input, settings, today } = context;

  const open = (run: Run, { hit, url }: Lead) => web.open(run, hit ?? url);

  async function reopen(run: Run, leads: Lead[]): Promise<Page[]> {
    const opened = await Promise.all(leads.map(async (lead) => ({ lead, page: await open(run, lead) })));
    return opened.flatMap(({ lead, page }) => (page.ok ? { lead, document: page.document } : []));
  }

  function match(words: string, pages: Page[], also: Evidence, keep = (_: { text: string }) => true) {
    const distinct = uniqueBy(pages, ({ document }) => document.source.id);
    const sources = uniqueBy([...distinct.map(({ document }) => document.source), ...also.sources], ({ id }) => id);
    const passages = [...distinct.flatMap(({ document }) => splitPassages(document)), ...also.passages];
    const leadTo = (source: Source): Lead =>
      distinct.find(({ document }) => document.source.id === source.id)?.lead ?? leadOf(source);
    return bestFirst(searchInHand(words, uniqueBy(passages, ({ id }) => id).filter(keep), sources), context, leadTo);
  }

  return {
    has: (within) => (typeof within === "string" ? hostOf(within) !== undefined : isWebUrl(within.url)),

    async search(run, words, within) {
      if (typeof within === "object") return { excerpts: match(words, await reopen(run, [within]), NO_EVIDENCE) };
      const { pages, unopened, ...retrieval } = await browse(run, words, siteOf(within), web, effort);
      if (pages.length === 0) await scout.finished();
      const all = within ? pages : [...pages, ...scout.pages];
      const read = all.map(({ document }) => document.source.id);
      return {
        excerpts: match(words, all, within ? NO_EVIDENCE : earlier),
        leads: unopened.map(leadOfHit),
        read,
        ...retrieval,
      };
    },

    searchAtHand: async (run, words, seen) => ({ excerpts: match(words, await reopen(run, seen), earlier) }),

    async find(run, text, within, seen) {
      const site = typeof within === "string" && siteOf(within);
      const leads = typeof within === "object" ? [within] : seen.filter(({ url }) => !site || isInDomains(url, [site]));
      const pattern = literalPattern(text);
      return { excerpts: match(text, await reopen(run, leads), NO_EVIDENCE, (passage) => holds(passage, pattern)) };
    },

    async read(run, lead) {
      const page = await open(run, lead);
      if (!page.ok) return { excerpts: [], missed: [{ url: cleanUrl(lead.url), reason: page.reason }] };
      const { source } = page.document;
      const [rank] = rankSources([{ source, relevance: 1 }], { prefer: input.prefer, today });
      return {
        source: { ...source, reason: rank?.reason ?? "" },
        passages: splitPassages(page.document),
        read: [source.id],
      };
    },

    follow({ url, text }, from) {
      if (!isWebUrl(url) || isInDomains(url, input.exclude)) return undefined;
      if (cleanUrl(url) === from.source.url)
        return { url: `${cleanUrl(from.url)}${new URL(url).hash}`, title: text, hops: from.hops, hit: from.hit };
      const isAllowed = from.hops < MOST_HOPS && !entersOwnHost(from.source.url, url, settings);
      return isAllowed ? { url, title: text, hops: from.hops + 1 } : undefined;
    },
  };
}

const hostOf = (written: string): string | undefined =>
  URL.parse(isWebUrl(written) ? written : `http://${written}`)?.hostname;

export function siteOf(written: string | undefined): string | undefined {
  if (!written) return undefined;
  const site = hostOf(written);
  if (!site) throw new Error("`within` must be a site, such as example.com, or the id of a page.");
  return site.replace(/^www\./, "");
}
