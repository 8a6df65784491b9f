import { onTestFinished } from "vitest";
import { serveWeb } from "./web-site.ts";

/** `serveWeb`, closed when the test ends: {url, host, settings, queries, fetched}. */
export async function startWebServer(pages = {}, options = {}) {
  const web = await serveWeb(pages, options);
  onTestFinished(web.close);
  return web;
}
