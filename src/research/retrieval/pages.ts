import { performance } from "node:perf_hooks";
import { BudgetStop } from "../../engine/interruptions.ts";
import type { Run } from "../../engine/types.ts";
import { interleave, uniqueBy } from "../../lists.ts";
import type { Document } from "../../sources/types.ts";
import type { Hit, Opened, Web } from "../../sources/web/types.ts";
import type { Effort } from "../effort.ts";
import type { Retrieval } from "../state.ts";

/** How long the other pages are awaited once enough have arrived. */
const LAST_CALL_MS = 300;
const SLACK_MS = 50;

type Browsed = Omit<Retrieval, "read"> & { documents: Document[] };

/** Searches and opens the best results. At a cap it returns what has arrived. */
export async function browse(run: Run, queries: string[], web: Web, effort: Effort): Promise<Browsed> {
  const browsed: Browsed = { documents: [], missed: [], failures: [] };
  const searches = queries.map((query, index) => web.search(run, `search-${index + 1}`, query));
  const results = await settle(searches, browsed);
  browsed.failures = [...new Set(results.flatMap(({ failures }) => failures.map(({ reason }) => reason)))];

  const hits = uniqueBy(interleave(results.map((result) => result.hits)), ({ url }) => url);
  // Lower results stand in when most of the first cannot be opened.
  for (const batch of [hits.slice(0, effort.pages), hits.slice(effort.pages, 2 * effort.pages)]) {
    if (browsed.stopped || browsed.documents.length >= 2) break;
    for (const { hit, opened } of await settle(openAll(run, batch, web, effort), browsed)) {
      if (opened.ok) browsed.documents.push(opened.document);
      else browsed.missed.push({ url: hit.url, reason: opened.reason });
    }
  }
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
