import type { Run } from "../../../engine/types.ts";
import { VIEWPORTS, type Viewport } from "../../../workspace/browser/browser.ts";
import { type LoadResult, runLoad } from "../../../workspace/browser/load.ts";
import {
  type AxeViolation,
  measureOverflow,
  type Overflow,
  readForms,
  runAxe,
  screenshot,
} from "../../../workspace/browser/measure.ts";
import { describePage, pathOf, perform } from "../../checks/actions.ts";
import { type Crawl, crawl, type Stop } from "../../checks/crawl.ts";
import type { TesterSession } from "../../checks/session.ts";
import type { Action } from "../../checks/steps.ts";
import type { Subject } from "../../checks/subject.ts";

/** What code sees and measures before any specialist starts. Plain JSON. */
export interface Survey extends Crawl {
  browser: string;
  pages: SurveyedPage[];
  /** A path of each route that can be put under load. */
  toLoad: string[];
  /** Only the load check has these, since it must wait until nothing else is at work. */
  loads?: { path: string; result: LoadResult }[];
}

export interface SurveyedPage {
  path: string;
  /** How to get there on another instance, once signed in. */
  steps: Action[];
  snapshot: string;
  axe: AxeViolation[];
  overflow: Partial<Record<Viewport, Overflow>>;
  consoleErrors: string[];
  failedRequests: string[];
  /** What the page asked for and Conductor kept from it. */
  blocked: string[];
  /** Stylesheets that did not load. */
  missingStyles?: string[];
  /** Attachment names. */
  screenshots: Partial<Record<Viewport, string>>;
}

const MOST_VISITS = 10;

/** Measures each page of the crawl. Screenshots are attached under `folder`. */
export async function surveyApp(run: Run, session: TesterSession, subject: Subject, folder: string): Promise<Survey> {
  const pages: Survey["pages"] = [];
  const toLoad: string[] = [];
  async function inspect(stop: Stop): Promise<void> {
    const { visit, tab, failure } = stop;
    if (failure) throw new Error(`${visit.path} did not load: ${failure}`);
    if (stop.isOpen && !pages.some(({ path }) => path === pathOf(tab))) {
      pages.push(await surveyPage(run, stop, `${folder}/${pages.length + 1}`));
    }
    const isRefused = visit.access === "walled" || (visit.status >= 300 && visit.status < 500);
    if (stop.isFirst && !isRefused) toLoad.push(visit.path);
  }
  const crawled = await crawl(run, session, subject, { mostVisits: MOST_VISITS, inspect });
  return { ...crawled, browser: (await session.parts.browser()).name, pages, toLoad };
}

export async function measureLoads(run: Run, session: TesterSession, { entry, toLoad }: Survey) {
  const loads: Survey["loads"] = [];
  for (const path of toLoad) {
    run.checkTime();
    const tab = await session.timing.busy(async () => {
      if (!session.openTab) for (const step of entry) await perform(session, step);
      return session.tab();
    });
    loads.push({ path, result: await session.timing.alone(() => runLoad(tab, path)) });
  }
  return loads;
}

async function surveyPage(run: Run, { visit, tab }: Stop, name: string): Promise<SurveyedPage> {
  const { page, traffic } = tab;
  const forms = (await readForms(page)).map(({ method, action, fields }) =>
    `Form: ${method} ${action} (${Object.keys(fields).join(", ")})`.slice(0, 400),
  );
  const snapshot = [await describePage(tab), ...forms].join("\n");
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
    missingStyles: [...traffic.missing].flatMap(([address, kind]) => (kind === "stylesheet" ? address : [])),
  };
}
