import { performance } from "node:perf_hooks";
import { BudgetStop } from "../../engine/interruptions.ts";
import type { Run } from "../../engine/types.ts";
import type { Document } from "../../sources/types.ts";
import type { Hit, Opened, Web } from "../../sources/web/types.ts";
import { isInDomains } from "../../sources/web/urls.ts";
import type { Effort } from "../effort.ts";
import type { Retrieval } from "../state.ts";
import type { Lead } from "./types.ts";

/** How long the other pages are awaited once enough have arrived. */
const LAST_CALL_MS = 300;
const SLACK_MS = 50;

/** A page that was read, and how it was reached. */
export interface Page {
  lead: Lead;
  document: Document;
}

type Browsed = Omit<Retrieval, "read"> & { pages: Page[]; unopened: Hit[] };

export const leadOfHit = (hit: Hit): Lead => ({ url: hit.url, title: hit.title, hops: 0, hit });

/** Searches, on one site if it is named, and opens the best results. At a cap it returns what has arrived. */
export async function browse(
  run: Run,
  words: string,
  site: string | undefined,
  web: Web,
  effort: Effort,
): Promise<Browsed> {
  const browsed: Browsed = { pages: [], unopened: [], missed: [], failures: [] };
  const [result] = await settle([web.search(run, "search", site ? `${words} site:${site}` : words)], browsed);
  browsed.failures = result?.failures.map(({ reason }) => reason) ?? [];
  browsed.unopened = result?.hits.filter(({ url }) => !site || isInDomains(url, [site])) ?? [];

  const late: Hit[] = [];
  // Lower results stand in when most of the first cannot be opened.
  for (let batch = 1; batch <= 2 && !browsed.stopped && browsed.pages.length < 2; batch++) {
    const hits = browsed.unopened.splice(0, effort.pages);
    for (const { hit, opened } of await settle(openAll(run, hits, web, effort), browsed)) {
      if (opened.ok) browsed.pages.push({ lead: leadOfHit(hit), document: opened.document });
      else browsed.missed.push({ url: hit.url, reason: opened.reason });
      if (!opened.ok && opened.kind === "abandoned") late.push(hit);
    }
  }
  // A site may ask for a long gap between requests, as arXiv does. A researcher who opens its page waits for it.
  browsed.unopened.unshift(...late);
  return browsed;
}

/** Opens pages together, and gives up on the stragglers. */
function openAll(run: Run, hits: Hit[], web: Web, effort: Effort): Promise<{ hit: Hit; opened: Opened }>[] {
  const giveUp = new AbortController();
  let [arrived, awaited] = [0, hits.length];

  /** Only idle time counts. In a busy worker a page is late because it waits for us, and would be lost for nothing. */
  function giveUpIn(ms: number): void {
    const { idle } = performance.eventLoopUtilization();
    setTimeout(() => {
      const leftMs = ms - (performance.eventLoopUtilization().idle - idle);
      if (awaited > 0 && leftMs > SLACK_MS) giveUpIn(leftMs);
      else giveUp.abort();
    }, ms).unref();
  }

  return hits.map(async (hit) => {
    const opened = await web.open(run, hit, { signal: giveUp.signal }).finally(() => awaited--);
    if (opened.ok) {
      arrived++;
      if (arrived === 1) giveUpIn(effort.patienceMs);
      if (arrived === effort.enoughPages) giveUpIn(LAST_CALL_MS);
    }
    return { hit, opened };
  });
}

/** Waits for all, so that none is left running. A cap is noted; any other failure is thrown. */
async function settle<T>(work: Promise<T>[], browsed: Browsed): Promise<T[]> {
  return (await Promise.allSettled(work)).flatMap((result) => {
    if (result.status === "fulfilled") return [result.value];
    if (!(result.reason instanceof BudgetStop)) throw result.reason;
    browsed.stopped = result.reason.cap;
    return [];
  });
}
