import type { Tab } from "./browser.ts";
import { allowedUrl, cookieHeader, isEndless } from "./request.ts";

export interface LoadResult {
  /** The reply to one request sent alone, after one to warm up. */
  alone: Sample;
  users: number;
  requests: number;
  /** Server errors and requests with no reply. A rate limit is no failure. */
  failures: number;
  medianMs: number;
  p95Ms: number;
}

interface Sample {
  /** 0 when there was no reply. */
  status: number;
  ms: number;
}

// Enough to show a race or a blocked event loop, and far too little to be a flood.
const USERS = 8;
const MOST_REQUESTS = 80;
const LONGEST_RUN_MS = 5000;
const REQUEST_TIMEOUT_MS = 15_000;

const isFailure = ({ status }: Sample): boolean => status === 0 || status >= 500;

/** A short run of parallel reads of one path, with the tab's cookies. */
export async function runLoad(tab: Tab, path: string): Promise<LoadResult> {
  const url = allowedUrl(tab, { method: "GET", path });
  const headers = await cookieHeader(tab);
  await sample(url, headers);
  const alone = await sample(url, headers);

  const samples: Sample[] = [];
  const deadline = Date.now() + LONGEST_RUN_MS;
  const user = async () => {
    for (let sent = 0; sent < MOST_REQUESTS / USERS && Date.now() < deadline; sent++) {
      samples.push(await sample(url, headers));
    }
  };
  await Promise.all(Array.from({ length: USERS }, user));

  const times = samples.map(({ ms }) => ms).sort((a, b) => a - b);
  const percentile = (share: number) => times[Math.ceil(times.length * share) - 1] ?? 0;
  const failures = samples.filter(isFailure).length;
  return {
    alone,
    users: USERS,
    requests: samples.length,
    failures,
    medianMs: percentile(0.5),
    p95Ms: percentile(0.95),
  };
}

async function sample(url: URL, headers: Record<string, string>): Promise<Sample> {
  const start = performance.now();
  const status = await fetch(url, { headers, redirect: "manual", signal: AbortSignal.timeout(REQUEST_TIMEOUT_MS) })
    .then(async (reply) => {
      await (isEndless(reply.headers) ? reply.body?.cancel() : reply.body?.pipeTo(new WritableStream()));
      return reply.status;
    })
    .catch(() => 0);
  return { status, ms: Math.round(performance.now() - start) };
}

export function describeLoad({ alone, users, requests, failures, medianMs, p95Ms }: LoadResult): string {
  return (
    `alone: status ${alone.status} in ${alone.ms} ms; ${users} at once: ${failures} of ${requests} failed, ` +
    `median ${medianMs} ms, 95th percentile ${p95Ms} ms`
  );
}
