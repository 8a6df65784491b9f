import { getSetCookies } from "undici";
import { maskStrings } from "../../../credentials/mask.ts";
import type { Run } from "../../../engine/types.ts";
import { uniqueBy } from "../../../lists.ts";
import type { Tab } from "../../../workspace/browser/browser.ts";
import { type PageForm, readForms } from "../../../workspace/browser/measure.ts";
import { sendRequest } from "../../../workspace/browser/request.ts";
import { ACCEPT_PAGES, type Crawl, crawl, type Stop, type Visit, withinApp } from "../../checks/crawl.ts";
import type { TesterSession } from "../../checks/session.ts";
import type { Subject } from "../../checks/subject.ts";

/** What reading the app shows, before anything is attacked. Plain JSON. */
export interface Recon extends Crawl {
  isHttps: boolean;
  visits: InspectedVisit[];
  cookies: { name: string; httpOnly?: boolean; secure?: boolean; sameSite?: string }[];
  /** Private files that anyone can fetch. */
  exposed: string[];
}

export interface InspectedVisit extends Visit {
  headers: Record<string, string>;
  /** The page states a Content-Security-Policy in its markup. */
  hasMetaPolicy: boolean;
  forms: PageForm[];
  links: string[];
}

/** Sent as a header, to see whether the app trusts any origin. The name is reserved, and never contacted. */
export const FOREIGN_ORIGIN = "https://other.invalid";
const MOST_VISITS = 15;
const MOST_LINKS_KEPT = 20;

// Many apps answer every path with 200, so each file is known by its content.
const PRIVATE_FILES: Record<string, RegExp> = {
  "/.env": /^[A-Z][A-Z_0-9]{2,60}=/m,
  "/.git/HEAD": /^ref: refs\/|^[\da-f]{40}$/,
  "/.npmrc": /_authToken=/,
  "/package.json": /"(scripts|dependencies)"\s*:/,
  "/docker-compose.yml": /^services:/m,
  "/backup.sql": /^(CREATE TABLE|INSERT INTO)/m,
  "/db.sqlite3": /^SQLite format 3/,
  "/actuator/env": /"propertySources"/,
  "/debug/vars": /"memstats"/,
};

/** Looks for private files while signed out, then reads the headers, cookies and forms of each stop of the crawl. */
export async function reconnoitre(run: Run, session: TesterSession, subject: Subject): Promise<Recon> {
  const exposed = await exposedFiles(await session.tab());
  const visits: InspectedVisit[] = [];
  const cookies: Recon["cookies"] = [];
  async function inspect(stop: Stop): Promise<void> {
    cookies.push(...getSetCookies(stop.response.headers as never));
    visits.push(await inspectVisit(stop));
  }
  const crawled = await crawl(run, session, subject, { mostVisits: MOST_VISITS, wholeApp: true, inspect });
  const tab = await session.tab();
  cookies.push(...(await cookiesOf(tab)));
  const flags = cookies.map(({ name, httpOnly, secure, sameSite }) => ({ name, httpOnly, secure, sameSite }));
  const isHttps = tab.origin.startsWith("https:");
  return {
    ...crawled,
    isHttps,
    visits: maskStrings(visits),
    cookies: uniqueBy(flags, (each) => JSON.stringify(each)),
    exposed,
  };
}

/** The seeded account that the app was read as. 0 is signed out. */
export const accountOf = ({ entry }: Recon): number => (entry.length > 0 ? 1 : 0);

/** Chromium reports Lax for a cookie with no SameSite, though other browsers send it anywhere. The header decides. */
async function cookiesOf({ page, setCookies }: Tab): Promise<Recon["cookies"]> {
  const sent = getSetCookies(new Headers(setCookies.map((line) => ["set-cookie", line])) as never);
  const held = await page.context().cookies();
  return held.map((cookie) => sent.findLast(({ name }) => name === cookie.name) ?? cookie);
}

async function exposedFiles(tab: Tab): Promise<string[]> {
  const exposed: string[] = [];
  for (const [path, content] of Object.entries(PRIVATE_FILES)) {
    const { status, headers, body } = await sendRequest(tab, { method: "GET", path });
    if (status === 200 && !headers.get("content-type")?.includes("html") && content.test(body)) exposed.push(path);
  }
  return exposed;
}

async function inspectVisit({ visit, response, tab, isOpen, links }: Stop): Promise<InspectedVisit> {
  const { path } = visit;
  const foreign = await sendRequest(tab, { method: "GET", path, headers: { ...ACCEPT_PAGES, origin: FOREIGN_ORIGIN } });
  // An app may rightly turn a foreign origin away.
  const { headers } = foreign.status >= 400 ? response : foreign;
  const forms = isOpen ? await readForms(tab.page) : [];
  return {
    ...visit,
    headers: Object.fromEntries([...headers].filter(([name]) => name !== "set-cookie")),
    hasMetaPolicy: /http-equiv=.?content-security-policy/i.test(response.body),
    forms: forms.flatMap((form) => withinApp(tab, tab.page.url(), form.action).map((action) => ({ ...form, action }))),
    links: [...new Set(links)].slice(0, MOST_LINKS_KEPT),
  };
}
