import type { Run } from "../../../engine/types.ts";
import { type Tab, VIEWPORTS, type Viewport } from "../../../workspace/browser/browser.ts";
import { type LoadResult, runLoad } from "../../../workspace/browser/load.ts";
import {
  type AxeViolation,
  describeForms,
  measureOverflow,
  type Overflow,
  runAxe,
  screenshot,
} from "../../../workspace/browser/measure.ts";
import { sendRequest } from "../../../workspace/browser/request.ts";
import { asksForPassword, showsLoginWall } from "../../../workspace/browser/sign-in.ts";
import { mayAct } from "../../../workspace/read-only.ts";
import type { Account } from "../../../workspace/recipe/schema.ts";
import { describePage, IS_DOWNLOAD, pathOf, perform, showsApp } from "../../checks/actions.ts";
import { play } from "../../checks/play.ts";
import { fixedPaths, isJudged, routePath } from "../../checks/routes.ts";
import type { TesterSession } from "../../checks/session.ts";
import type { Action } from "../../checks/steps.ts";
import type { Subject } from "../../checks/subject.ts";
import { RecordPicker } from "./records.ts";

/** What code sees and measures before any specialist starts. Plain JSON. */
export interface Survey {
  browser: string;
  accounts: Account[];
  /** The steps that sign in, if the recipe allows it. */
  entry: Action[];
  pages: SurveyedPage[];
  loads: { path: string; result: LoadResult }[];
  /** Paths that answered with a refusal or a sign-in form. */
  walled: string[];
  reached: string[];
}

export interface SurveyedPage extends Visit {
  snapshot: string;
  axe: AxeViolation[];
  overflow: Partial<Record<Viewport, Overflow>>;
  consoleErrors: string[];
  failedRequests: string[];
  /** What the page asked for and Conductor kept from it. */
  blocked: string[];
  /** Attachment names. */
  screenshots: Partial<Record<Viewport, string>>;
}

interface Visit {
  path: string;
  /** How to get there on another instance, once signed in. */
  steps: Action[];
}

const MOST_VISITS = 10;
const MOST_LINKS = 500;

const visitTo = (path: string): Visit => ({ path, steps: [{ do: "open", path }] });

/** Visits the first page and the changed routes; with no routes given, it follows links. `folder` holds screenshots. */
export async function surveyApp(run: Run, session: TesterSession, subject: Subject, folder: string): Promise<Survey> {
  const { accounts, signIn } = await session.instance();
  const entry: Action[] = signIn && accounts.length > 0 ? [{ do: "sign_in", account: 1 }] : [];
  for (const step of entry) await perform(session, step);
  const tab = await session.tab();
  const start = new URL(subject.target ?? (entry.length > 0 ? tab.page.url() : "/"), tab.origin);
  const queue = [start.pathname + start.search, ...fixedPaths(subject.routes)].map(visitTo);

  const { name: browser } = await session.parts.browser();
  const survey: Survey = { browser, accounts, entry, pages: [], loads: [], walled: [], reached: [] };
  const records = new RecordPicker();
  let visits = 0;
  for (const visit of queue) {
    const isFirst = records.isFirst(visit.path);
    // With no changed routes, the visits are better spent on other pages.
    const isWanted = isFirst || (subject.routes.length > 0 && records.isWorthReading(visit.path));
    if (!isWanted || mayAct(visit.path) || visits === MOST_VISITS) continue;
    run.checkTime();
    const { status, headers, body } = await sendRequest(tab, {
      method: "GET",
      path: visit.path,
      headers: { accept: "text/html,*/*" },
    });
    if (!records.showsMore(visit.path, body)) continue;
    visits++;
    const isRedirect = headers.has("location");
    if (status === 401) survey.walled.push(visit.path);
    if (status >= 400 && status < 500) continue;

    if (isRedirect || headers.get("content-type")?.includes("html")) {
      const page = await surveyPage(run, session, visit, `${folder}/${visits}`);
      const asksToSignIn = isRedirect && (await asksForPassword(tab));
      if (asksToSignIn || (entry.length === 0 && (await showsLoginWall(tab)))) survey.walled.push(visit.path);
      if (page && !survey.pages.some(({ path }) => path === page.path)) {
        survey.pages.push(page);
        queue.push(...(await linkedVisits(tab, visit, subject.routes)));
      }
    }
    if (isFirst && !isRedirect && !survey.walled.includes(visit.path)) {
      survey.loads.push({ path: visit.path, result: await runLoad(tab, visit.path) });
    }
  }
  const isWalled = (path: string) => survey.walled.some((walled) => routePath(walled) === path);
  return { ...survey, reached: session.reached().filter((path) => !isWalled(path)) };
}

async function surveyPage(
  run: Run,
  session: TesterSession,
  visit: Visit,
  name: string,
): Promise<SurveyedPage | undefined> {
  const tab = await session.tab();
  const { page, traffic } = tab;
  for (const list of [traffic.consoleErrors, traffic.failedRequests, traffic.blocked]) list.length = 0;
  const { outcome, detail } = await play(session, { do: "open", path: visit.path });
  if (detail === IS_DOWNLOAD || traffic.showsRefusal) return undefined;
  if (outcome === "stuck") throw new Error(`${visit.path} did not load: ${detail}`);
  if (!showsApp(tab)) return undefined;

  const snapshot = [await describePage(tab), ...(await describeForms(page))].join("\n");
  const axe = await runAxe(page);
  const overflow: SurveyedPage["overflow"] = {};
  const screenshots: SurveyedPage["screenshots"] = {};
  for (const viewport of ["phone", "tablet", "desktop"] as const) {
    await page.setViewportSize(VIEWPORTS[viewport]);
    overflow[viewport] = await measureOverflow(page);
    if (viewport === "tablet") continue;
    screenshots[viewport] = `${name}-${viewport}.png`;
    run.attach({ name: screenshots[viewport], mediaType: "image/png", content: await screenshot(page) });
  }
  const distinct = (list: string[]) => [...new Set(list)];
  return {
    path: pathOf(tab),
    steps: visit.steps,
    snapshot,
    axe,
    overflow,
    screenshots,
    consoleErrors: distinct(traffic.consoleErrors),
    failedRequests: distinct(traffic.failedRequests),
    blocked: distinct([...traffic.blocked, ...traffic.withheld]),
  };
}

async function linkedVisits({ page, origin }: Tab, from: Visit, routes: string[]): Promise<Visit[]> {
  const links = await page.locator("a[href]").evaluateAll((all) => all.map((link) => link.getAttribute("href") ?? ""));
  return links.slice(0, MOST_LINKS).flatMap((href) => {
    const url = URL.parse(href, page.url());
    if (url?.origin !== origin) return [];
    if (!isJudged(routes, url.pathname)) return [];
    const path = url.pathname + url.search;
    // A random id differs on the next instance, so such a page is reached by its link.
    const randomId = href.search(/[\da-f-]{16}/i);
    if (randomId < 1) return [visitTo(path)];
    const prefix = href.slice(0, randomId);
    const nth = links.filter((other) => other.startsWith(prefix)).indexOf(href);
    const click: Action = { do: "use", how: "click", target: { css: `a[href^=${JSON.stringify(prefix)}]`, nth } };
    return [{ path, steps: [...from.steps, click] }];
  });
}
