import robotsModule from "robots-parser";
import type { Settings } from "../../../settings.ts";
import { retrying } from "../retrying.ts";
import { guardedFetch } from "./guard.ts";
import { FetchFailure, ROBOT_NAME } from "./http.ts";
import { followRedirects, RedirectLoop } from "./redirects.ts";

// The package exports the function itself, but its types describe a `default` property.
const robotsParser = robotsModule as unknown as typeof robotsModule.default;

export interface Robots {
  allows(url: URL): boolean;
  crawlDelayMs: number;
}

export async function fetchRobots(origin: string, settings: Settings, signal: AbortSignal): Promise<Robots> {
  const address = `${origin}/robots.txt`;
  return readRobots(address, await retrying(signal, () => fetchRules(address, settings, signal)));
}

/** A function of its own, so that the result, which lives as long as the run, holds on to nothing of the request. */
function readRobots(address: string, text: string): Robots {
  const rules = robotsParser(address, text);
  return {
    allows: (url) => !rules.isDisallowed(url.href, ROBOT_NAME),
    crawlDelayMs: (rules.getCrawlDelay(ROBOT_NAME) ?? 0) * 1000,
  };
}

/** As RFC 9309 has it: a site with no usable file allows everything, and one that fails to serve it allows nothing. */
async function fetchRules(address: string, settings: Settings, signal: AbortSignal): Promise<string> {
  try {
    const request = { signal, timeoutMs: 10_000, maxBytes: 2_000_000 };
    const { status, bytes } = await followRedirects(address, (hop) => guardedFetch(hop, settings, request));
    if (status >= 500) {
      throw new FetchFailure("failed", `the site cannot serve its robots.txt (HTTP ${status})`, { retry: true });
    }
    return status < 300 ? new TextDecoder().decode(bytes) : "";
  } catch (error) {
    if (error instanceof RedirectLoop || (error instanceof FetchFailure && error.kind === "too-large")) return "";
    throw error;
  }
}
