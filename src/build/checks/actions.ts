import type { Locator, Page } from "playwright-core";
import { messageOf } from "../../errors.ts";
import { type Tab, VIEWPORTS } from "../../workspace/browser/browser.ts";
import { describeFocus, readPage, skipValidation } from "../../workspace/browser/measure.ts";
import { allowedUrl, sendRequest } from "../../workspace/browser/request.ts";
import { settle } from "../../workspace/browser/traffic.ts";
import { whyWithheld } from "../../workspace/read-only.ts";
import { isCrash, startOfCrash } from "./error-pages.ts";
import { describeResponse, headerLines } from "./responses.ts";
import { NO_REPLY, type TesterSession } from "./session.ts";
import type { Action, Target } from "./steps.ts";
import { describeTarget, shorten } from "./wording.ts";

type ActionOf<Name> = Extract<Action, { do: Name }>;

export const IS_DOWNLOAD = "That is a download, so the page did not change. Read it with a request step.";
const APPEAR_MS = 4000;
const ACT_MS = 10_000;

/** Does one action, and returns what there is to tell about it. Throws when it cannot be done. */
export async function perform(session: TesterSession, action: Action): Promise<string> {
  switch (action.do) {
    case "command":
      return runCommand(session, action.command);
    case "request":
      return request(session, action);
    case "keep":
      return keep(session, action);
    case "count":
      return count(session, action);
    case "look":
      return describePage(await session.tab());
    default: {
      if (action.do === "sign_in") await session.becomeAccount(action.account);
      const tab = await session.tab();
      const told = await actInBrowser(tab, action);
      await settle(tab.page, tab.traffic);
      if (tab.traffic.showsRefusal) throw new Error(whyWithheld(tab.traffic.withheld.join(", ")));
      await session.notePage(tab);
      return told;
    }
  }
}

async function actInBrowser(tab: Tab, action: Action): Promise<string> {
  const { page, traffic } = tab;
  if (action.do === "open") {
    return page.goto(allowedUrl(tab, { method: "GET", path: action.path }).href).then(
      () => "",
      (error) => (messageOf(error).includes("Download is starting") ? IS_DOWNLOAD : Promise.reject(error)),
    );
  }
  if (action.do === "viewport") await page.setViewportSize(VIEWPORTS[action.size]);
  if (action.do === "use") await use(page, action);
  if (action.do === "skip_validation") await skipValidation(page);
  if (action.do !== "press") return "";
  const stops: string[] = [];
  for (let count = 0; count < (action.times ?? 1); count++) {
    await page.keyboard.press(action.key);
    // A key may load a page or run a script, and the focus that matters is the one after that.
    if (!action.key.endsWith("Tab")) await settle(page, traffic);
    stops.push(await describeFocus(page).catch(() => "a new page"));
  }
  return `Focus: ${stops.join(" > ")}`;
}

export function locate(page: Page, { role, name, css, nth }: Target): Locator {
  const within = css ? page.locator(`css=${css}`) : undefined;
  const byRole = role && page.getByRole(role as Parameters<Page["getByRole"]>[0], { name, exact: true });
  const found = byRole
    ? (within?.and(byRole) ?? byRole)
    : (within?.filter({ hasText: name }) ?? page.getByText(name ?? ""));
  return nth === undefined ? found : found.nth(nth);
}

async function use(page: Page, { how, target, text = "" }: ActionOf<"use">): Promise<void> {
  const matches = locate(page, target).filter({ visible: true });
  const element = matches.first();
  await element
    .waitFor({ timeout: APPEAR_MS })
    .catch(() => Promise.reject(new Error(`The page shows no ${describeTarget(target)}.`)));
  const found = await matches.count();
  if (found > 1) throw new Error(`The page shows ${found} of ${describeTarget(target)}. Choose one with nth.`);
  const options = { timeout: ACT_MS };
  if (how === "fill") await element.fill(text, options);
  else if (how === "select") await element.selectOption(text, options);
  else await element[how](options);
}

async function request(
  session: TesterSession,
  { method, path, headers = [], body }: ActionOf<"request">,
): Promise<string> {
  const instance = await session.instance();
  const pairs = headers.map((line) => [line.slice(0, line.indexOf(":")), line.slice(line.indexOf(":") + 1).trim()]);
  const tab = await session.tab();
  const wasUp = instance.disposable && instance.isRunning();
  session.lastResponse = await sendRequest(tab, { method, path, body, headers: Object.fromEntries(pairs) }).catch(
    (error) => {
      // A request that crashes or hangs the app shows a fault, so it must not count as a step that could not be done.
      const isUnanswered =
        error.name === "TimeoutError" || ["UND_ERR_SOCKET", "ECONNRESET"].includes(error.cause?.code);
      if (wasUp && isUnanswered) return { status: NO_REPLY, headers: new Headers(), body: "[the app gave no reply]" };
      throw error;
    },
  );
  return describeResponse(session.lastResponse);
}

async function runCommand(session: TesterSession, command: string): Promise<string> {
  const { exitCode, output, timedOut } = await session.parts.exec(command);

  session.lastResponse = { status: exitCode ?? NO_REPLY, body: timedOut ? `${output}\n[timed out]` : output };
  return describeResponse(session.lastResponse);
}

async function keep(session: TesterSession, action: ActionOf<"keep">): Promise<string> {
  const { name, after, before, from = "reply", last } = action;
  const text = await textOf(session, from);
  const at = last ? text.lastIndexOf(after) : text.indexOf(after);
  const rest = at < 0 ? "" : text.slice(at + after.length);
  const end = before ? rest.indexOf(before) : rest.search(/[^\w-]|$/);
  if (at < 0 || end < (before ? 0 : 1)) throw new Error(`The ${from} holds no text between those markers.`);
  session.kept.set(name, rest.slice(0, end));
  return shorten(rest.slice(0, end), 200);
}

async function textOf(session: TesterSession, from: NonNullable<ActionOf<"keep">["from"]>): Promise<string> {
  if (from === "reply") return `${headerLines(session.lastResponse)}\n${session.lastResponse?.body ?? ""}`;
  const tab = await session.tab();
  return from === "address" ? pathOf(tab) : tab.page.content();
}

async function count(session: TesterSession, { name, target, text = "" }: ActionOf<"count">): Promise<string> {
  const { lastResponse, openTab } = session;
  if (target ? !openTab || !showsApp(openTab) : !lastResponse) throw new Error("There is nothing to count in yet.");
  const found =
    target && openTab
      ? await locate(openTab.page, target).filter({ visible: true }).count()
      : timesIn(lastResponse?.body ?? "", text);
  session.kept.set(name, String(found));
  return String(found);
}

export const timesIn = (text: string, part: string): number => text.split(part).length - 1;

export function pathOf({ page, origin }: Tab): string {
  return page.url().replace(origin, "");
}

/** False for the blank page of a new tab, and for a browser's error page. */
export const showsApp = ({ page, origin }: Tab): boolean => URL.parse(page.url())?.origin === origin;

export async function describePage(tab: Tab): Promise<string> {
  if (tab.page.url() === "about:blank") return "No page is open.";
  const title = JSON.stringify(await tab.page.title());
  const { status, outdated, overdue, withheld } = tab.traffic;
  const snapshot = await readPage(tab.page);
  const awaited = [...overdue].slice(0, 3).map((request) => new URL(request.url()).pathname);
  const lines = [
    outdated && "STALE: this page loaded before your last request that sent data. Open it again to see the effect.",
    withheld.length > 0 && `READ-ONLY: ${whyWithheld([...new Set(withheld)].slice(0, 3).join(", "))}`,
    awaited.length > 0 && `UNFINISHED: this page is still waiting for ${awaited.join(", ")}.`,
    `Page ${pathOf(tab)} (status ${status}, title ${title}):`,
    isCrash(status, snapshot) ? startOfCrash(snapshot) : snapshot,
  ];
  return lines.filter(Boolean).join("\n");
}
