import { setTimeout as sleep } from "node:timers/promises";
import type { Page, Request } from "playwright-core";
import { WITHHELD_HEADER } from "./proxy.ts";

/** What a page did besides showing itself. */
export interface Traffic {
  consoleErrors: string[];
  /** Requests to the app that failed or got a status of 400 or more, such as `404 GET /logo.png`. */
  failedRequests: string[];
  /** Other origins that the page asked for. The proxy refused them, which is no fault of the app's. */
  blocked: string[];
  /** Styles and scripts that the page that is showing asked for and did not get, by path or foreign address. */
  missing: Map<string, "stylesheet" | "script">;
  /** What the page that is showing tried to send to a read-only target, such as `POST /orders`. */
  withheld: string[];
  /** Whether the page itself was withheld, so that the browser shows Conductor's refusal. */
  showsRefusal: boolean;
  /** Messages of `alert`, `confirm` and `prompt` dialogs, which are all accepted. */
  dialogs: string[];
  /** Paths that the app served to scripts and forms, as opposed to refusing them. */
  served: Set<string>;
  /** The status of the page that is showing. */
  status: number;
  /** Whether data was sent to the app from outside the page since it loaded. */
  outdated: boolean;
  pending: Set<Request>;
  /** Unanswered requests that are no longer waited for. */
  overdue: Set<Request>;
}

const MOST_ENTRIES = 500;
const SETTLE_MS = 3000;
const NEXT_PAGE_MS = 20_000;
const REDIRECTS = new Set([301, 302, 303, 307, 308]);

/** Whether a reply came from the route itself. A redirect of a read, or a refusal, may be a login wall. */
export function wasServed(method: string, status: number): boolean {
  if (REDIRECTS.has(status)) return method !== "GET";
  return ![401, 403, 404, 405].includes(status);
}

export function watchTraffic(page: Page, origin: string, readOnly: boolean): Traffic {
  const traffic: Traffic = {
    consoleErrors: [],
    failedRequests: [],
    blocked: [],
    missing: new Map(),
    withheld: [],
    showsRefusal: false,
    dialogs: [],
    served: new Set(),
    status: 0,
    outdated: false,
    pending: new Set(),
    overdue: new Set(),
  };
  const note = (list: string[], text: string) => {
    // The port differs between instances of one app.
    if (list.length < MOST_ENTRIES) list.push(text.replaceAll(origin, "").slice(0, 300));
  };
  const isOwn = (request: Request) => new URL(request.url()).origin === origin;
  const noteMissing = (request: Request) => {
    const kind = request.resourceType();
    if (kind === "stylesheet" || kind === "script") traffic.missing.set(request.url().replace(origin, ""), kind);
  };

  page.on("pageerror", (error) => note(traffic.consoleErrors, `Uncaught ${error.name}: ${error.message}`));
  page.on("console", (message) => {
    // A failed load is listed with the requests, and a withheld WebSocket is no fault of the app's.
    const text = message.text();
    const isListedElsewhere =
      text.startsWith("Failed to load resource") || (readOnly && text.startsWith("WebSocket connection"));
    if (message.type() === "error" && !isListedElsewhere) note(traffic.consoleErrors, text);
  });
  page.on("websocket", (socket) => {
    if (readOnly) note(traffic.withheld, `WebSocket ${new URL(socket.url()).pathname}`);
  });
  page.on("dialog", (dialog) => {
    note(traffic.dialogs, dialog.message());
    dialog.accept().catch(() => {});
  });
  page.on("request", (request) => {
    const kind = request.resourceType();
    if (!isOwn(request)) note(traffic.blocked, request.url());
    if (isOwn(request) ? kind !== "eventsource" : kind === "stylesheet") traffic.pending.add(request);
  });
  page.on("response", (response) => {
    const request = response.request();
    const isPage = loadsPage(page, request);
    const isWithheld = readOnly && WITHHELD_HEADER in response.headers();
    if (isPage) {
      const fresh = { outdated: false, overdue: new Set(), withheld: [], missing: new Map() };
      Object.assign(traffic, fresh, { status: response.status(), showsRefusal: isWithheld });
    }
    if (response.status() >= 400) noteMissing(request);
    else if (!isOwn(request)) traffic.blocked = traffic.blocked.filter((url) => url !== request.url().slice(0, 300));
    if (!isOwn(request)) return;
    const { pathname } = new URL(request.url());
    if (isWithheld) {
      // No page waits for the answer to a beacon.
      if (request.resourceType() !== "ping") note(traffic.withheld, `${request.method()} ${pathname}`);
      return;
    }
    // A page may be a sign-in form served in place, which only its content shows.
    const isPageRead = isPage && request.method() === "GET";
    if (!isPageRead && wasServed(request.method(), response.status())) traffic.served.add(pathname);
    if (response.status() >= 400 && pathname !== "/favicon.ico") {
      note(traffic.failedRequests, `${response.status()} ${request.method()} ${pathname}`);
    }
  });
  const forget = (request: Request) => traffic.pending.delete(request) || traffic.overdue.delete(request);
  page.on("requestfinished", forget);
  page.on("requestfailed", (request) => {
    forget(request);
    const cause = request.failure()?.errorText ?? "failed";
    // Leaving a page aborts what it was still loading.
    if (/abort|cancel/i.test(cause)) return;
    noteMissing(request);
    if (isOwn(request)) note(traffic.failedRequests, `${cause} ${request.method()} ${new URL(request.url()).pathname}`);
  });
  return traffic;
}

/**
 * Waits until the page has loaded and the app has answered it. A page that polls for ever gets three seconds. The next
 * page gets longer, since until it arrives the browser still shows the last one. So do styles, without which
 * every measurement is wrong.
 */
export async function settle(page: Page, traffic: Traffic): Promise<void> {
  const start = Date.now();
  // On a busy machine, the page may not yet have acted on the last key or click.
  const caughtUp = page.evaluate(() => new Promise((resolve) => setTimeout(resolve))).catch(() => {});
  await Promise.race([caughtUp, sleep(SETTLE_MS, undefined, { ref: false })]);
  const isNeeded = (request: Request) => loadsPage(page, request) || request.resourceType() === "stylesheet";
  const patience = () => ([...traffic.pending].some(isNeeded) ? NEXT_PAGE_MS : SETTLE_MS);
  for (let quietTurns = 0; quietTurns < 2 && Date.now() - start < patience(); ) {
    await sleep(20);
    quietTurns = traffic.pending.size === 0 ? quietTurns + 1 : 0;
  }
  for (const request of traffic.pending) traffic.overdue.add(request);
  traffic.pending.clear();
  await page.waitForLoadState("domcontentloaded");
}

function loadsPage(page: Page, request: Request): boolean {
  return request.isNavigationRequest() && request.frame() === page.mainFrame();
}
