import { unescape as unescapeUrl } from "node:querystring";
import { CallFailure } from "../../../engine/retry.ts";
import { redactKeys, type Settings } from "../../../settings.ts";
import type { BuiltInName, SearchName } from "../choice.ts";
import { isCustomName } from "../custom.ts";
import { FetchFailure, type HttpReply, send } from "../fetch/http.ts";
import { type Pacer, waitForTurn } from "../pacing.ts";
import { retrying } from "../retrying.ts";
import type { WebOptions } from "../types.ts";
import { giveUpAt } from "../waiting.ts";
import { arxiv } from "./arxiv.ts";
import { brave } from "./brave.ts";
import { customSearcher } from "./custom.ts";
import { duckduckgo } from "./duckduckgo.ts";
import { openalex } from "./openalex.ts";
import {
  type BuiltInSearch,
  KeyRefused,
  type Listing,
  MINUTE_MS,
  type ProviderFactory,
  ProviderFailure,
  type Searcher,
} from "./provider.ts";
import { searxng } from "./searxng.ts";
import { tavily } from "./tavily.ts";
import { wikipedia } from "./wikipedia.ts";

const PROVIDERS: Record<BuiltInName, ProviderFactory> = {
  duckduckgo,
  searxng,
  tavily,
  brave,
  wikipedia,
  arxiv,
  openalex,
};

const LIMITS = { timeoutMs: 15_000, maxBytes: 5_000_000 };
/** For one search: its turn, the request and any retries. */
const PATIENCE_MS = 90_000;

export type Answer = { listings: Listing[] } | { failure: string };

export interface Asking {
  settings: Settings;
  options: WebOptions;
  pacer: Pacer;
  signal: AbortSignal;
  /** Given by a run, which keeps the answer and pays for each request. */
  pay?(price: number, request: () => Promise<Listing[]>): Promise<Listing[]>;
}

/** Asks one provider, in its turn. A failure that the search can carry on from is an answer too. */
export async function ask(name: SearchName, query: string, asking: Asking): Promise<Answer> {
  const { settings, options, pacer, pay } = asking;
  const provider = isCustomName(name) ? customSearcher(name, query, options) : httpSearcher(name, query, asking);
  const { lane } = provider;

  async function attempt(signal: AbortSignal): Promise<Listing[]> {
    const resting = await waitForTurn(pacer, lane, provider.rate, signal);
    if (resting) throw new ProviderFailure(resting);
    const request = () => provider.search(signal);
    return pay && provider.price ? pay(provider.price, request) : request();
  }

  try {
    const lateness = () => new ProviderFailure("too many searches were waiting for it");
    const listings = await giveUpAt({ ms: PATIENCE_MS, lateness, follows: [asking.signal] }, (signal) =>
      retrying(signal, () => attempt(signal)),
    );
    const mustForget = pay && provider.forbidsStorage;
    return { listings: mustForget ? listings.map((listing) => ({ ...listing, snippet: "" })) : listings };
  } catch (error) {
    if (!(error instanceof CallFailure) || error instanceof KeyRefused) throw error;
    const reason = redactKeys(error.message, settings);
    const restMs = coolDownMs(error);
    if (restMs > 0) await pacer.coolDown(lane, restMs, reason);
    return { failure: `${provider.label} could not be searched: ${reason}.` };
  }
}

function httpSearcher(name: BuiltInName, query: string, { settings, options }: Asking): Searcher {
  const provider = PROVIDERS[name](settings, query);
  return {
    ...provider,
    // A key has limits of its own: adding one ends a cool-down that keyless use brought about.
    lane: `${name}:${new URL(provider.baseUrl).host}:${provider.price ? "keyed" : "open"}`,
    search: async (signal) => provider.parse(await sendSearch(provider, query, options, settings, signal)),
  };
}

/** A provider that times out gets a cool-down too, or each query would wait for it in vain. */
function coolDownMs(failure: CallFailure): number {
  if (failure instanceof ProviderFailure) return failure.coolDownMs;
  return failure instanceof FetchFailure && failure.kind === "timeout" ? MINUTE_MS : 0;
}

/** The operator chose this address, so it may be private. Redirects are not followed: they would carry the key along. */
function sendSearch(
  provider: BuiltInSearch,
  query: string,
  options: WebOptions,
  settings: Settings,
  signal: AbortSignal,
): Promise<HttpReply> {
  const { path, parameters = {}, ...request } = provider.request(query, options);
  const base = new URL(provider.baseUrl);
  const url = new URL(base.origin + base.pathname.replace(/\/$/, "") + path);
  for (const [name, value] of Object.entries(parameters)) if (value) url.searchParams.set(name, value);
  const headers = { ...basicAuthorization(base), ...request.headers };
  return send(url, settings, { ...request, ...LIMITS, headers, signal });
}

function basicAuthorization({ username, password }: URL): Record<string, string> {
  if (!username) return {};
  return { authorization: `Basic ${Buffer.from(unescapeUrl(`${username}:${password}`)).toString("base64")}` };
}
