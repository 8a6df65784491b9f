import type { Tab } from "./browser.ts";
import { urlWithin } from "./proxy.ts";
import { wasServed } from "./traffic.ts";

export interface HttpRequest {
  method: string;
  path: string;
  headers?: Record<string, string>;
  body?: string;
}

export interface HttpReply {
  status: number;
  headers: Headers;
  body: string;
}

const TIMEOUT_MS = 20_000;
const LONGEST_BODY = 1_000_000;

/** Sends one request with the tab's cookies, and keeps those that it sets. A redirect is returned, never followed. */
export async function sendRequest(tab: Tab, { method, path, headers, body }: HttpRequest): Promise<HttpReply> {
  const url = urlWithin(tab.origin, path);
  const sent = new Headers(await cookieHeader(tab));
  if (body) sent.set("content-type", /^\s*[[{]/.test(body) ? "application/json" : "application/x-www-form-urlencoded");
  for (const [name, value] of Object.entries(headers ?? {})) sent.set(name, value);
  const signal = AbortSignal.timeout(TIMEOUT_MS);
  const reply = await fetch(url, { method, headers: sent, body: body || undefined, redirect: "manual", signal });

  const { getSetCookies } = await import("undici");
  for (const { name, value } of getSetCookies(reply.headers as never)) {
    await tab.page.context().addCookies([{ name, value, url: tab.origin }]);
  }
  if (wasServed(method, reply.status)) tab.traffic.served.add(url.pathname);
  if (!["GET", "HEAD", "OPTIONS"].includes(method)) tab.traffic.outdated = true;
  return { status: reply.status, headers: reply.headers, body: await readBody(reply) };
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
