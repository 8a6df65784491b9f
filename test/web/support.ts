import { text } from "node:stream/consumers";
import { memoryPacer } from "../../src/sources/web/pacing.ts";
import { openDirectWeb } from "../../src/sources/web/web.ts";
import { tempFolder } from "../support/folders.ts";
import { startServer } from "../support/http.ts";

export const PROSE = "Tidal turbines turn the steady flow of coastal water into electricity for nearby towns. ".repeat(
  9,
);
export const ARTICLE = { title: "Tidal power", text: PROSE };

/** Keeps cool-downs, but hands out turns at once. */
export const unpaced = (now = undefined) => ({ ...memoryPacer(now), takeTurn: async () => 0 });

export const directWeb = (settings, options = {}, pacer = unpaced()) =>
  openDirectWeb({ providers: [], ...options }, { CONDUCTOR_HOME: tempFolder(), ...settings }, pacer);

/** A search service that gives `replies` ({status?, headers?, body}) in order, repeating the last. */
export async function startProvider(...replies) {
  const requests = [];
  const server = await startServer(async (request, response) => {
    const { pathname, searchParams } = new URL(request.url, server.url);
    const { status = 200, headers = {}, body = "" } = replies[Math.min(requests.length, replies.length - 1)];
    const seen = { path: pathname, query: Object.fromEntries(searchParams), headers: request.headers, body: "" };
    requests.push(seen);
    seen.body = await text(request);
    response.writeHead(status, headers).end(typeof body === "string" ? body : JSON.stringify(body));
  });
  return { ...server, requests };
}

export const results = (...urls) => ({ body: { results: urls.map((url) => ({ url, title: url, content: "text" })) } });
export const urlsOf = ({ hits }) => hits.map(({ url }) => url);
