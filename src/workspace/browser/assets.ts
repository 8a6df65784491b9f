// Styles, scripts and fonts that an app's pages load from other sites. The browser stays offline: code fetches them,
// and only from addresses that no agent can have chosen, so that none can carry anything out.

import { randomUUID } from "node:crypto";
import { mkdir, readFile, rename, stat, writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { BrowserContext } from "playwright-core";
import { hashOf } from "../../engine/store/hash.ts";
import type { Settings } from "../../settings.ts";
import { entersOwnHost, guardedFetch } from "../../sources/web/fetch/guard.ts";
import { followRedirects } from "../../sources/web/fetch/redirects.ts";
import { gitLookUp } from "../git/run.ts";

const KEPT_MS = 7 * 24 * 60 * 60 * 1000;
const PAGE_PARTS = ["stylesheet", "script", "font"];
const ADDRESS = String.raw`//[[:alnum:]-]+\.[[:alnum:].-]+(:[0-9]+)?/[^[:space:]"'\`<>()\\]*`;
const IN_STYLES = /url\(\s*["']?([^"')]+?)["']?\s*\)|@import\s*["']([^"']+)/g;

interface Asset {
  type: string;
  base64: string;
  /** Where it was found, after redirects. */
  url: string;
}

export interface Assets {
  /** Answers a browser context's requests for them. */
  serveTo(context: BrowserContext, ownOrigin: string): Promise<void>;
}

/** An address without its scheme, since a page may leave that out. */
const keyOf = (url: URL): string => `//${url.host}${url.pathname}${url.search}`;
const keysOf = (addresses: string[], base = "https://x"): string[] =>
  addresses.flatMap((address) => URL.parse(address, base) ?? []).map(keyOf);

/** The addresses that a commit spells out. */
export async function addressesIn(repo: string, commit: string | null): Promise<string[]> {
  const found =
    commit &&
    (await gitLookUp(repo, [
      "grep",
      "-hoIE",
      "--no-color",
      "--no-line-number",
      "--no-column",
      ADDRESS,
      commit,
      "--",
      ":!*.lock",
      ":!*-lock.*",
    ]));
  return found ? [...new Set(found.replaceAll("&amp;", "&").split("\n"))] : [];
}

/** Those of `wanted` that are not among `addresses`. */
export function unnamed(wanted: string[], addresses: string[]): string[] {
  const named = new Set(keysOf(addresses));
  return wanted.filter((address) => !keysOf([address]).every((key) => named.has(key)));
}

export function openAssets(addresses: string[], settings: Settings): Assets {
  const named = new Set(keysOf(addresses));
  const namedByStyles = new Map<string, string>();

  async function load(url: URL, kind: string): Promise<Asset | undefined> {
    const isNamed = PAGE_PARTS.includes(kind) && named.has(keyOf(url));
    const address = isNamed ? url.href : namedByStyles.get(keyOf(url));
    const asset = address && (await cached(address, settings));
    if (!asset || kind !== "stylesheet") return asset || undefined;
    for (const [, one, other] of Buffer.from(asset.base64, "base64").toString().matchAll(IN_STYLES)) {
      // The browser, which saw no redirect, resolves a relative address against the one that it asked for.
      const [asked, real] = [url.href, asset.url].map((base) => URL.parse(one ?? other ?? "", base));
      if (asked && real && !entersOwnHost(asset.url, real.href, settings)) namedByStyles.set(keyOf(asked), real.href);
    }
    return asset;
  }

  return {
    async serveTo(context, ownOrigin) {
      if (named.size === 0 || settings.CONDUCTOR_PAGE_ASSETS === "off") return;
      await context.route(
        (url) => url.origin !== ownOrigin,
        async (route, request) => {
          const asset =
            request.method() === "GET" &&
            (await load(new URL(request.url()), request.resourceType()).catch(() => undefined));
          const headers = { "access-control-allow-origin": "*" };
          const answer = asset
            ? route.fulfill({ contentType: asset.type, headers, body: Buffer.from(asset.base64, "base64") })
            : route.fallback();
          // The tab may have closed meanwhile.
          await answer.catch(() => {});
        },
      );
    },
  };
}

async function cached(address: string, settings: Settings): Promise<Asset | undefined> {
  const folder = join(settings.CONDUCTOR_HOME, "assets");
  const file = join(folder, `${hashOf(address)}.json`);
  const saved = await stat(file).catch(() => undefined);
  if (saved && Date.now() - saved.mtimeMs < KEPT_MS) return JSON.parse(await readFile(file, "utf8"));

  const { status, headers, bytes, url } = await followRedirects(address, (next) =>
    entersOwnHost(address, next, settings)
      ? Promise.reject(new Error("It leads to a private host."))
      : guardedFetch(next, settings),
  );
  if (status !== 200) return undefined;
  const type = headers.get("content-type") ?? "application/octet-stream";
  const asset = { type, base64: Buffer.from(bytes).toString("base64"), url: url.href };
  const draft = `${file}.${randomUUID()}`;
  await mkdir(folder, { recursive: true, mode: 0o700 });
  await writeFile(draft, JSON.stringify(asset));
  await rename(draft, file);
  return asset;
}
