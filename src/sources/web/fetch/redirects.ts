import { FetchFailure, type HttpReply } from "./http.ts";

const MAX_REDIRECTS = 8;
const REDIRECT_STATUSES = [301, 302, 303, 307, 308];
/** A page this small that refreshes to another address only stands in for a redirect. */
const STUB_BYTES = 2000;

export class RedirectLoop extends FetchFailure {
  constructor() {
    super("failed", `more than ${MAX_REDIRECTS} redirects`);
  }
}

/** Calls `request` for the address and for each one that it leads to, so that every check applies to every hop. */
export async function followRedirects(
  first: string,
  request: (address: string) => Promise<HttpReply>,
): Promise<HttpReply> {
  let address = first;
  for (let hops = 0; hops <= MAX_REDIRECTS; hops++) {
    const reply = await request(address);
    const target = REDIRECT_STATUSES.includes(reply.status) ? locationOf(reply) : refreshTarget(reply);
    if (!target) return reply;
    address = URL.parse(target, reply.url.href)?.href ?? target;
  }
  throw new RedirectLoop();
}

/** Headers arrive as Latin-1, but servers write unescaped paths in UTF-8. */
function locationOf({ headers }: HttpReply): string {
  return Buffer.from(headers.get("location") ?? "", "latin1").toString();
}

function refreshTarget({ status, headers, bytes }: HttpReply): string | undefined {
  if (status !== 200 || bytes.length > STUB_BYTES || !headers.get("content-type")?.includes("html")) return undefined;
  const tag = /<meta[^<>]+http-equiv=["']?refresh[^<>]*>/i.exec(Buffer.from(bytes).toString())?.[0] ?? "";
  return /content=["']?\d; ?url='?([^"'>]+)/i.exec(tag)?.[1]?.replaceAll("&amp;", "&");
}
