import type { z } from "zod";
import { CallFailure, type CallFailureOptions } from "../../../engine/retry.ts";
import type { Settings } from "../../../settings.ts";
import { type HttpReply, type HttpRequest, retryAfterMs } from "../fetch/http.ts";
import type { Rate } from "../pacing.ts";
import type { Hit, WebOptions } from "../types.ts";

export interface Listing extends Pick<Hit, "url" | "title" | "snippet" | "date" | "paper"> {
  /** Other addresses of the same work, such as its DOI. */
  aliases?: string[];
}

/** All that is particular to one search service. Pacing, retries, cost and the journal are handled around it. */
export interface BuiltInSearch {
  label: string;
  baseUrl: string;
  rate: Rate;
  /** US dollars a search. */
  price?: number;
  /** Its terms allow its snippets to be shown, but not kept. */
  forbidsStorage?: boolean;
  request(query: string, options: WebOptions): SearchRequest;
  /** Throws a `ProviderFailure` or a `KeyRefused`, also for a failure that looks like success. */
  parse(reply: HttpReply): Listing[] | Promise<Listing[]>;
}

/** One query, ready to be sent. Searches in the same lane share a rate and a cool-down. */
export interface Searcher extends Pick<BuiltInSearch, "label" | "rate" | "price" | "forbidsStorage"> {
  lane: string;
  search(signal: AbortSignal): Promise<Listing[]>;
}

export type ProviderFactory = (settings: Settings, query: string) => BuiltInSearch;

interface SearchRequest extends Pick<HttpRequest, "method" | "headers" | "body"> {
  path: string;
  parameters?: Record<string, string | undefined>;
}

export const RESULTS = 10;
export const MINUTE_MS = 60_000;

/** The search goes on without this provider. */
export class ProviderFailure extends CallFailure {
  constructor(
    reason: string,
    options: CallFailureOptions = {},
    /** How long to leave the provider alone, once retries are spent. */
    readonly coolDownMs = 0,
  ) {
    super(reason, { unbilled: true, ...options });
  }
}

/** A bad key or a spent allowance. Only the user can mend it, so it ends the run, which can then be resumed. */
export class KeyRefused extends CallFailure {
  constructor(message: string) {
    super(message, { unbilled: true });
  }
}

/** The reply's JSON, if it has this shape. */
export function bodyAs<Shape>(schema: z.ZodType<Shape>, { bytes }: HttpReply): Shape | undefined {
  try {
    return schema.parse(JSON.parse(new TextDecoder().decode(bytes)));
  } catch {
    return undefined;
  }
}

/** The JSON of a successful reply. */
export function resultsAs<Shape>(schema: z.ZodType<Shape>, reply: HttpReply): Shape {
  checkStatus(reply);
  const body = bodyAs(schema, reply);
  if (body === undefined) throw notResults();
  return body;
}

export function notResults(): ProviderFailure {
  return new ProviderFailure("its answer was not a list of results", { unbilled: false });
}

export function checkStatus(reply: HttpReply): void {
  const { status } = reply;
  if (status === 200) return;
  const again = { retry: true, retryAfterMs: retryAfterMs(reply) };
  if (status === 429) throw new ProviderFailure("rate limited (HTTP 429)", again, again.retryAfterMs ?? MINUTE_MS);
  if (status >= 300 && status < 400) throw new ProviderFailure(`its URL redirects (HTTP ${status}); set the final one`);
  throw new ProviderFailure(`it answered HTTP ${status}`, status >= 500 ? again : {});
}
