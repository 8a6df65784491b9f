import type { Page } from "playwright-core";
import { messageOf, UsageError } from "../../errors.ts";
import type { Settings } from "../../settings.ts";
import type { Assets } from "./assets.ts";
import { browserRefusal, type Engine, findBrowser } from "./engines.ts";
import { startBrowserProxy, type TabScope } from "./proxy.ts";
import { type Traffic, watchTraffic } from "./traffic.ts";

export const VIEWPORTS = {
  phone: { width: 375, height: 667 },
  tablet: { width: 768, height: 1024 },
  desktop: { width: 1280, height: 800 },
};
export type Viewport = keyof typeof VIEWPORTS;

export interface Browser {
  /** Such as `chromium 140.0.7339.16`. */
  name: string;
  /** A page with cookies and storage of its own. By default it can reach nothing. */
  newTab(scope?: TabScope & { assets?: Assets }): Promise<Tab>;
  close(): Promise<void>;
}

export interface Tab {
  page: Page;
  origin: string;
  readOnly: boolean;
  traffic: Traffic;
  /** The Set-Cookie headers that the page was sent. */
  setCookies: string[];
  close(): Promise<void>;
}

const DISABLED_FEATURES = [
  // Chromium would start three more processes for each context, for its address bar and a spare renderer.
  "WebUIOmniboxPopup",
  "WebUIOmniboxAimPopup",
  "WebUIOmniboxFullPopup",
  "SpareRendererForSitePerProcess",
  // Chromium reads only the last such list, so this repeats Playwright's.
  "AvoidUnnecessaryBeforeUnloadCheckSync",
  "DestroyProfileOnBrowserClose",
  "HttpsUpgrades",
  "LensOverlay",
  "HttpsFirstBalancedModeAutoEnable",
  "MediaRouter",
  "PaintHolding",
  "SuppressFullscreenFromUnfocusedView",
  "ThirdPartyStoragePartitioning",
  "AvoidCorsURLLoaderRestartOnRedirect",
  "TcpPortRandomizationWin",
  "OptimizationHints",
  "NetworkTimeServiceQuerying",
  "AimEnabled",
  "PreconnectToSearch",
  "msForceBrowserSignIn",
  "msEdgeUpdateLaunchServicesPreferredVersion",
];
// Playwright's own defaults already turn off background networking, updates, sync and metrics.
export const CHROMIUM_ARGUMENTS = [
  "--webrtc-ip-handling-policy=disable_non_proxied_udp",
  "--dns-prefetch-disable",
  "--no-pings",
  `--disable-features=${DISABLED_FEATURES.join(",")}`,
];
const FIREFOX_PREFERENCES = { "network.proxy.allow_hijacking_localhost": true, "media.peerconnection.enabled": false };
/** The browser runs untrusted pages, so it inherits no keys. */
const INHERITED =
  /^(PATH|HOME|LANG|LC_\w+|TZ|TMPDIR|TEMP|TMP|XDG_\w+|FONTCONFIG_\w+|LD_LIBRARY_PATH|SYSTEMROOT|\w*APPDATA)$/i;
const PAGE_TIMEOUT_MS = 30_000;

export async function openBrowser(settings: Settings, engine: Engine = "chromium"): Promise<Browser> {
  const executablePath = await findBrowser(engine, settings);
  if (!executablePath) throw new UsageError((await browserRefusal(settings)) ?? `${engine} is not installed.`);
  const playwright = await import("playwright-core");
  // The browser's own traffic goes to a proxy that refuses everything. Each tab has another.
  const proxies = [await startBrowserProxy()];
  const closeProxies = () => {
    for (const proxy of proxies) proxy.close();
  };
  const browser = await playwright[engine]
    .launch({
      executablePath,
      proxy: proxies[0]?.option,
      args: engine === "chromium" ? CHROMIUM_ARGUMENTS : [],
      firefoxUserPrefs: FIREFOX_PREFERENCES,
      // Chromium refuses to start its sandbox as root.
      chromiumSandbox: process.getuid?.() !== 0 && settings.CONDUCTOR_BROWSER_SANDBOX !== "off",
      env: Object.fromEntries(Object.entries(process.env).filter(([name]) => INHERITED.test(name))),
      // The worker decides what a signal means.
      handleSIGINT: false,
      handleSIGTERM: false,
      handleSIGHUP: false,
    })
    .catch((error) => {
      closeProxies();
      const hint = /sandboxing failed|No usable sandbox/i.test(messageOf(error))
        ? " Its own sandbox is unavailable here. Inside a container, set CONDUCTOR_BROWSER_SANDBOX=off."
        : "";
      throw new Error(`${executablePath} did not start: ${firstLine(error)}${hint}`);
    });

  return {
    name: `${engine} ${browser.version()}`,
    async newTab({ origin, readOnly = false, assets } = {}) {
      const proxy = await startBrowserProxy({ origin, readOnly });
      proxies.push(proxy);
      const context = await browser.newContext({
        proxy: proxy.option,
        viewport: VIEWPORTS.desktop,
        // The browser meets only the proxy's certificate, and the proxy checks the target's.
        ignoreHTTPSErrors: readOnly,
        acceptDownloads: false,
        serviceWorkers: "block",
        reducedMotion: "reduce",
      });
      context.setDefaultTimeout(PAGE_TIMEOUT_MS);
      const page = await context.newPage();
      const ownOrigin = origin ? new URL(origin).origin : "about:blank";
      await assets?.serveTo(context, ownOrigin);
      const close = () => context.close().finally(proxy.close);
      const traffic = watchTraffic(page, ownOrigin, readOnly);
      return { page, origin: ownOrigin, readOnly, traffic, setCookies: proxy.setCookies, close };
    },
    close: () => browser.close().finally(closeProxies),
  };
}

/** Playwright appends a call log to its errors. */
export function firstLine(error: unknown): string {
  return messageOf(error).split("\n", 1)[0] ?? "";
}
