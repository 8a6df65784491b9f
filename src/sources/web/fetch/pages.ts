import pLimit, { type LimitFunction } from "p-limit";
import { messageOf } from "../../../errors.ts";
import type { Settings } from "../../../settings.ts";
import { readDocument } from "../../read/document.ts";
import type { ReadOptions } from "../../read/format.ts";
import { languagesOf } from "../../read/ocr/languages.ts";
import type { Document } from "../../types.ts";
import { type Pacer, waitForTurn } from "../pacing.ts";
import { LONGEST_RETRY_WAIT_MS, retrying } from "../retrying.ts";
import type { Opened } from "../types.ts";
import { cleanUrl, isInDomains } from "../urls.ts";
import { giveUpAt, sharedWork } from "../waiting.ts";
import { checkedUrl, entersOwnHost, guardedFetch, isAllowedHost } from "./guard.ts";
import { FetchFailure, type HttpReply } from "./http.ts";
import { noticeFailure, replyFailure } from "./look-alikes.ts";
import { followRedirects } from "./redirects.ts";
import { fetchRobots, type Robots } from "./robots.ts";

const PUBLIC_HOST = { atOnce: 4, gapMs: 250 };
/** A host in CONDUCTOR_ALLOW_HOSTS is the operator's own, and is slowed only if it asks. */
const OWN_HOST = { atOnce: 8, gapMs: 0 };
/** For the gap that HTTP 429 widens. */
const LONGEST_GAP_MS = 5000;
/** A site that asks for more gets it too, but a page whose turn has not come is then given up at once. */
const LONGEST_AWAITED_DELAY_MS = 30_000;
/** For one page: its turn, retries, redirects and reading. */
const PAGE_SECONDS = 90;

const HEADERS = { accept: "text/html, application/xhtml+xml, application/pdf, text/*;q=0.9, */*;q=0.5" };

interface Site {
  slots: LimitFunction;
  gapMs: number;
  robots?: Robots;
}

type PageReader = (address: string, signal: AbortSignal) => Promise<Opened>;

/** Fetches politely, through the guard, and follows redirects. */
export function pageFetcher(settings: Settings, pacer: Pacer, exclude: string[] = []) {
  const sites = new Map<string, Site>();
  const shareRobots = sharedWork<Robots>();

  function siteOf(url: URL): Site {
    const { atOnce, gapMs } = isAllowedHost(url, settings) ? OWN_HOST : PUBLIC_HOST;
    const site = sites.get(url.origin) ?? { slots: pLimit(atOnce), gapMs };
    sites.set(url.origin, site);
    return site;
  }

  async function visit(address: string, signal: AbortSignal): Promise<HttpReply> {
    const url = checkedUrl(address, settings);
    if (isInDomains(url.href, exclude)) throw new FetchFailure("refused", `${url.hostname} is excluded`);
    const site = siteOf(url);
    site.robots ??= await shareRobots(url.origin, signal, (shared) => fetchRobots(url.origin, settings, shared));
    if (!site.robots.allows(url)) throw new FetchFailure("refused", "the site's robots.txt disallows it");
    return retrying(signal, () => site.slots(() => requestInTurn(url, site, signal)));
  }

  /** Once a public host has had a say in where a request goes, it may not end on one of the operator's own. */
  function visitor(signal: AbortSignal): (address: string) => Promise<HttpReply> {
    let from: string | undefined;
    return async (address) => {
      if (from && entersOwnHost(from, address, settings)) {
        throw new FetchFailure("refused", "a public page redirects to a host in CONDUCTOR_ALLOW_HOSTS");
      }
      from = address;
      return visit(address, signal);
    };
  }

  async function requestInTurn(url: URL, site: Site, signal: AbortSignal): Promise<HttpReply> {
    const gapMs = Math.max(site.gapMs, site.robots?.crawlDelayMs ?? 0);
    const rate = { requests: 1, perMs: gapMs };
    const isAwaited = gapMs <= LONGEST_AWAITED_DELAY_MS;
    if (!isAwaited && (await pacer.takeTurn(url.host, rate)) > 0) {
      throw new FetchFailure("blocked", `the site asks for ${gapMs / 1000} s between requests`);
    }
    const resting = await (isAwaited ? waitForTurn(pacer, url.host, rate, signal) : pacer.coolingDown(url.host));
    if (resting) throw new FetchFailure("blocked", resting);

    const reply = await guardedFetch(url, settings, { headers: HEADERS, signal });
    const failure = replyFailure(reply);
    if (!failure) return reply;
    if (reply.status === 429) {
      // Requests that were in flight together all start from the same gap, so they double it once.
      site.gapMs = Math.min(LONGEST_GAP_MS, Math.max(site.gapMs, gapMs * 2, PUBLIC_HOST.gapMs));
      const askedMs = failure.options.retryAfterMs ?? 0;
      if (askedMs > LONGEST_RETRY_WAIT_MS) {
        await pacer.coolDown(url.host, Math.min(askedMs, 3_600_000), failure.message);
      }
    }
    throw failure;
  }

  return (address: string, signal: AbortSignal) => followRedirects(address, visitor(signal));
}

/** Fetches and reads pages. A page that cannot be had is a `Miss`; only an aborted signal throws. */
export function pageReader(settings: Settings, pacer: Pacer, exclude: string[] = []): PageReader {
  const fetchPage = pageFetcher(settings, pacer, exclude);
  return async (address, signal) => {
    const lateness = () => new FetchFailure("timeout", `not read within ${PAGE_SECONDS} s`);
    try {
      const document = await giveUpAt({ ms: PAGE_SECONDS * 1000, lateness, follows: [signal] }, async (limited) =>
        read(await fetchPage(address, limited), {
          signal: limited,
          languages: languagesOf(settings),
        }),
      );
      return { ok: true, document };
    } catch (error) {
      signal.throwIfAborted();
      if (!(error instanceof FetchFailure)) throw error;
      return { ok: false, url: address, kind: error.kind, reason: error.message };
    }
  };
}

async function read(reply: HttpReply, options: ReadOptions): Promise<Document> {
  if (reply.status >= 300) throw new FetchFailure("failed", `a redirect with no address (HTTP ${reply.status})`);
  const origin = {
    url: cleanUrl(reply.url.href),
    contentType: reply.headers.get("content-type") ?? undefined,
    ...options,
  };
  const document = await readDocument(reply.bytes, origin).catch((error) => {
    throw noticeFailure(reply, undefined) ?? new FetchFailure("unreadable", messageOf(error));
  });
  const notice = noticeFailure(reply, document);
  if (notice) throw notice;
  return document;
}
