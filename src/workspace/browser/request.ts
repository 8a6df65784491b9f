import { onlyReads, READ_METHODS, whyWithheld } from "../read-only.ts";
import type { Tab } from "./browser.ts";
import { wasServed } from "./traffic.ts";

export interface TabRequest {
  method: string;
  path: string;
  headers?: Record<string, string>;
  body?: string;
}

export interface HttpResponse {
  status: number;
  headers: Headers;
  body: string;
}

const TIMEOUT_MS = 20_000;
/** In seconds since 1970. */
const LONG_AGO = 1;
const LONGEST_BODY = 1_000_000;

/** The address of a request. Throws if it would leave the app under test, or could change a read-only one. */
export function allowedUrl({ origin, readOnly }: Tab, { method, path, headers }: TabRequest): URL {
  const url = URL.parse(path, origin);
  if (!url?.protocol.startsWith("http") || url.origin !== origin) {
    throw new Error(`${path} is outside the app under test. Give a path such as /settings.`);
  }
  if (readOnly && !onlyReads(method, url.pathname + url.search, headers)) {
    throw new Error(whyWithheld(`${method} ${url.pathname}`));
  }
  return url;
}

/** Sends one request with the tab's cookies, and keeps those that it sets. A redirect is returned, never followed. */
export async function sendRequest(tab: Tab, { method, path, headers, body }: TabRequest): Promise<HttpResponse> {
  const url = allowedUrl(tab, { method, path, headers });
  const sent = new Headers(await cookieHeader(tab));
  if (body) sent.set("content-type", /^\s*[[{]/.test(body) ? "application/json" : "application/x-www-form-urlencoded");
  for (const [name, value] of Object.entries(headers ?? {})) sent.set(name, value);
  const signal = AbortSignal.timeout(TIMEOUT_MS);
  const reply = await fetch(url, { method, headers: sent, body: body || undefined, redirect: "manual", signal });

  await keepCookies(tab, reply.headers);
  if (wasServed(method, reply.status)) tab.traffic.served.add(url.pathname);
  if (!READ_METHODS.includes(method)) tab.traffic.outdated = true;
  return { status: reply.status, headers: reply.headers, body: await readBody(reply) };
}

async function keepCookies({ page, origin }: Tab, headers: Headers): Promise<void> {
  const { getSetCookies } = await import("undici");
  for (const { name, value, secure, httpOnly, maxAge, expires } of getSetCookies(headers as never)) {
    const hasEnded = maxAge === undefined ? Number(expires) < Date.now() : maxAge <= 0;
    const place = { domain: new URL(origin).hostname, path: "/" };
    const cookie = { name, value, secure, httpOnly, ...place, expires: hasEnded ? LONG_AGO : undefined };
    // A browser passes over a cookie that is not valid.
    await page
      .context()
      .addCookies([cookie])
      .catch(() => {});
  }
}

export async function cookieHeader({ page }: Tab): Promise<Record<string, string>> {
  const cookies = await page.context().cookies();
  return cookies.length > 0 ? { cookie: cookies.map(({ name, value }) => `${name}=${value}`).join("; ") } : {};
}

/** A stream of events never ends, so its body is not read. */
export function isEndless(headers: Headers): boolean {
  return headers.get("content-type")?.startsWith("text/event-stream") ?? false;
}

async function readBody(reply: Response): Promise<string> {
  let text = "";
  if (isEndless(reply.headers)) return reply.body?.cancel().then(() => "[a stream of events]") ?? text;
  for await (const part of reply.body?.pipeThrough(new TextDecoderStream()) ?? []) {
    text += part;
    if (text.length > LONGEST_BODY) break;
  }
  return text;
}
