import { isCrash, maskCrash, startOfCrash, visibleText } from "./error-pages.ts";
import type { AppResponse } from "./session.ts";
import { shorten } from "./wording.ts";

const LONGEST_BODY = 4000;
const TELLING_HEADERS = ["content-type", "content-disposition", "location"];

export function headerLines(reply?: AppResponse, isShown: (name: string) => boolean = () => true): string {
  const shown = [...(reply?.headers ?? [])].filter(([name]) => isShown(name));
  return shown.map(([name, value]) => `${name}: ${value}`).join("\n");
}

export function describeResponse(reply: AppResponse): string {
  const head = reply.headers ? `HTTP ${reply.status}\n${headerLines(reply)}\n` : `Exit code ${reply.status}`;
  return `${head}\n${crashIn(reply) ?? shorten(reply.body, LONGEST_BODY)}`;
}

function crashIn({ status, headers, body }: AppResponse): string | undefined {
  if (!headers || !isCrash(status, body)) return undefined;
  return startOfCrash(headers.get("content-type")?.includes("html") ? visibleText(body) : body);
}

/** The part of an HTTP reply that an expectation is about, with `length` characters of its body. */
export function excerptOf(
  reply: AppResponse,
  about: { header?: string; has?: string; lacks?: string },
  length: number,
) {
  if (!reply.headers) return describeResponse(reply);
  const { status, body } = reply;
  const headers = headerLines(reply, (name) => TELLING_HEADERS.includes(name) || name === about.header?.toLowerCase());
  const found = [about.lacks, about.has].map((text) => (text ? body.indexOf(text) : -1)).find((index) => index >= 0);
  const crash = crashIn(reply);
  if (crash !== undefined) {
    const words = [about.lacks, about.has].find((text) => text && body.includes(text) && !crash.includes(text));
    return `HTTP ${status}\n${headers}\n\n${crash}${words ? `\nIt holds ${maskCrash(JSON.stringify(words))}.` : ""}`;
  }
  const wanted = found === undefined ? body.search(/<main[\s>]/i) : found - Math.floor(length / 2);
  const start = Math.max(0, Math.min(wanted, body.length - length));
  const skipped = start > 0 ? `[${start} characters] ` : "";
  return `HTTP ${status}\n${headers}\n\n${skipped}${shorten(body.slice(start), length)}`;
}
