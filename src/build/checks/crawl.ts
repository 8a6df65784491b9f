// Code's own walk through the app, before any tester starts. Each team measures what it needs at each stop.
import type { Run } from "../../engine/types.ts";
import type { Tab } from "../../workspace/browser/browser.ts";
import { type HttpResponse, sendRequest } from "../../workspace/browser/request.ts";
import { asksForPassword, isAboutSigningIn } from "../../workspace/browser/sign-in.ts";
import { wasServed } from "../../workspace/browser/traffic.ts";
import { mayAct } from "../../workspace/read-only.ts";
import type { Account } from "../../workspace/recipe/schema.ts";
import { IS_DOWNLOAD, perform, showsApp } from "./actions.ts";
import { play } from "./play.ts";
import { RecordPicker } from "./records.ts";
import { fixedPaths, isJudged, matchesAny, routePath, shapeOf, unreachedRoutes } from "./routes.ts";
import type { TesterSession } from "./session.ts";
import type { Action } from "./steps.ts";
import type { Subject } from "./subject.ts";

/** Plain JSON. */
export interface Crawl {
  accounts: Account[];
  /** The steps that sign in, if the recipe allows it. */
  entry: Action[];
  visits: Visit[];
  /** Every path that the app served, to the pages' scripts too. */
  reached: string[];
}

interface Link {
  path: string;
  /** How to get there on another instance, once signed in. */
  steps: Action[];
}

export interface Visit extends Link {
  status: number;
  /** `walled`: it asked for a sign-in. */
  access: "served" | "walled" | "other";
}

/** A visit while it lasts. */
export interface Stop {
  visit: Visit;
  response: HttpResponse;
  tab: Tab;
  /** Whether the tab now shows this path's page, or the one that it redirects to. */
  isOpen: boolean;
  /** Why the page did not load. */
  failure?: string;
  /** No other record of its route came before it. */
  isFirst: boolean;
  links: string[];
}

interface CrawlOptions {
  mostVisits: number;
  /** Also follows links away from the changed routes, and visits each new set of query parameters. */
  wholeApp?: boolean;
  inspect(stop: Stop): Promise<void>;
}

const MOST_LINKS = 500;
export const ACCEPT_PAGES = { accept: "text/html,*/*" };

const linkTo = (path: string): Link => ({ path, steps: [{ do: "open", path }] });

/** Signs in, then visits the first page, the named and changed routes and what they link to. It only reads, within the origin. */
export function crawl(run: Run, session: TesterSession, subject: Subject, options: CrawlOptions): Promise<Crawl> {
  return session.timing.busy(() => walk(run, session, subject, options));
}

async function walk(run: Run, session: TesterSession, subject: Subject, options: CrawlOptions): Promise<Crawl> {
  const { routes, named = [], target } = subject;
  const { accounts, signIn } = await session.instance();
  const entry: Action[] = signIn && accounts.length > 0 ? [{ do: "sign_in", account: 1 }] : [];
  for (const step of entry) await perform(session, step);
  const tab = await session.tab();
  const start = new URL(target ?? (entry.length > 0 ? tab.page.url() : "/"), tab.origin);
  const queue = [start.pathname + start.search, ...fixedPaths([...named, ...routes])].map(linkTo);

  const visits: Visit[] = [];
  const records = new RecordPicker();
  for (const link of queue) {
    const { path } = link;
    const isFirst = records.isFirst(path);
    const isNewInput = options.wholeApp && !visits.some((visit) => inputsOf(visit.path) === inputsOf(path));
    const isChangedRecord = matchesAny(routes, path) && records.isWorthReading(path);
    if (!(isFirst || isNewInput || isChangedRecord) || mayAct(path) || visits.length === options.mostVisits) continue;
    run.checkTime();
    const response = await sendRequest(tab, { method: "GET", path, headers: ACCEPT_PAGES });
    if (!records.showsMore(path, response.body) && !isNewInput) continue;

    const { isOpen, failure } = await openPage(session, path, response);
    const asksToSignIn =
      isOpen && (entry.length === 0 || response.headers.has("location")) && (await asksForPassword(tab));
    const visit = { ...link, status: response.status, access: accessTo(path, response, asksToSignIn) };
    visits.push(visit);
    const links = isOpen ? await linksOn(tab, link) : [];
    await options.inspect({ visit, response, tab, isOpen, failure, isFirst, links: links.map(({ path }) => path) });

    queue.push(...links.filter((next) => isJudged(routes, next.path)));
    if (options.wholeApp) {
      queue.push(...withinApp(tab, path, response.headers.get("location")).map(linkTo));
      queue.push(...links.filter((next) => !isJudged(routes, next.path)));
    }
  }
  const walled = pathsWith({ visits }, "walled");
  return { accounts, entry, visits, reached: session.reached().filter((path) => !walled.includes(path)) };
}

const inputsOf = (path: string) => shapeOf(path) + [...new URLSearchParams(path.split("?")[1]).keys()].sort();

/** The path that a link leads to, unless it leaves the app. */
export function withinApp({ origin }: Tab, from: string, href: string | null): string[] {
  const url = href === null ? null : URL.parse(href, new URL(from, origin).href);
  return url?.origin === origin ? [url.pathname + url.search] : [];
}

async function openPage(session: TesterSession, path: string, { status, headers }: HttpResponse) {
  const tab = await session.tab();
  const location = headers.get("location");
  const isPage = location ? withinApp(tab, path, location).length > 0 : headers.get("content-type")?.includes("html");
  if (!isPage || (status >= 400 && status < 500)) return { isOpen: false };

  const { traffic } = tab;
  for (const list of [traffic.consoleErrors, traffic.failedRequests, traffic.blocked]) list.length = 0;
  const { outcome, detail } = await play(session, { do: "open", path });
  if (detail === IS_DOWNLOAD || traffic.showsRefusal) return { isOpen: false };
  return outcome === "stuck" ? { isOpen: false, failure: detail } : { isOpen: showsApp(tab) };
}

function accessTo(path: string, { status, headers }: HttpResponse, asksToSignIn: boolean): Visit["access"] {
  const isWall = status === 401 || asksToSignIn || isAboutSigningIn(headers.get("location") ?? "");
  if (isWall && !isAboutSigningIn(path)) return "walled";
  return wasServed("GET", status) ? "served" : "other";
}

async function linksOn(tab: Tab, from: Link): Promise<Link[]> {
  const { page } = tab;
  const hrefs = await page.locator("a[href]").evaluateAll((all) => all.map((link) => link.getAttribute("href") ?? ""));
  return hrefs.slice(0, MOST_LINKS).flatMap((href) =>
    withinApp(tab, page.url(), href).map((path) => {
      // A random id differs on the next instance, so such a page is reached by its link.
      const randomId = href.search(/[\da-f-]{16}/i);
      if (randomId < 1) return linkTo(path);
      const prefix = href.slice(0, randomId);
      const nth = hrefs.filter((other) => other.startsWith(prefix)).indexOf(href);
      const click: Action = { do: "use", how: "click", target: { css: `a[href^=${JSON.stringify(prefix)}]`, nth } };
      return { path, steps: [...from.steps, click] };
    }),
  );
}

export const pathsWith = ({ visits }: Pick<Crawl, "visits">, access: Visit["access"]): string[] =>
  visits.filter((visit) => visit.access === access).map(({ path }) => routePath(path));

/** Why a check that was served the `reached` paths proves nothing about the change, if so. */
export function whyUnreached(routes: string[], { entry, visits }: Crawl, reached: string[]): string | undefined {
  // A signed-in visitor who is asked for a password again has met a feature, not a wall.
  const walls =
    entry.length > 0 ? [] : visits.filter(({ access, path }) => access === "walled" && isJudged(routes, path));
  // A sign-in form that is served in place has status 200, so no request for that path shows that anyone got past it.
  const closed = walls.filter(({ path, status }) => status === 200 || unreachedRoutes([path], reached).length > 0);
  if (closed.length > 0) {
    const paths = new Set(closed.map(({ path }) => routePath(path)));
    return `A login wall kept it from ${[...paths].join(", ")}. Seed an account in the recipe.`;
  }
  if (reached.length === 0) return "It reached no page or endpoint of the app.";
  if (routes.length === 0 || unreachedRoutes(routes, reached).length < routes.length) return undefined;
  return `It never reached the changed routes (${routes.join(", ")}). If they need an account, seed one in the recipe.`;
}
