import { parseHTML } from "linkedom";
import { getSetCookies } from "undici";
import type { Tab } from "../../../workspace/browser/browser.ts";
import { sendRequest } from "../../../workspace/browser/request.ts";
import { isAboutSigningIn } from "../../../workspace/browser/sign-in.ts";
import { wasServed } from "../../../workspace/browser/traffic.ts";
import { mayAct } from "../../../workspace/read-only.ts";
import type { Account } from "../../../workspace/recipe/schema.ts";
import { perform } from "../../checks/actions.ts";
import { fixedPaths, matchesAny, routePath, shapeOf } from "../../checks/routes.ts";
import type { TesterSession } from "../../checks/session.ts";
import type { Subject } from "../../checks/subject.ts";

/** What reading the app shows, before anything is attacked. */
export interface Recon {
  isHttps: boolean;
  accounts: Account[];
  /** The account that it was read as. 0 is signed out. */
  account: number;
  visits: Visit[];
  cookies: { name: string; httpOnly?: boolean; secure?: boolean; sameSite?: string }[];
  /** Private files that anyone can fetch. */
  exposed: string[];
}

export interface Visit {
  path: string;
  status: number;
  /** `walled`: it asked for a sign-in. */
  access: "served" | "walled" | "other";
  headers: Record<string, string>;
  body: string;
  forms: { method: string; action: string; fields: Record<string, string> }[];
  links: string[];
}

/** Sent as a header, to see whether the app trusts any origin. The name is reserved, and never contacted. */
export const FOREIGN_ORIGIN = "https://other.invalid";
const MOST_VISITS = 15;
const MOST_LINKS = 300;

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

/** Reads the changed routes, the first page and what they link to, with GET only and within the origin. */
export async function reconnoitre(session: TesterSession, { target, routes }: Subject): Promise<Recon> {
  const { url, accounts, signIn } = await session.instance();
  const exposed = await exposedFiles(await session.tab());
  const account = signIn && accounts.length > 0 ? 1 : 0;
  await perform(session, { do: "sign_in", account });
  const tab = await session.tab();
  const cookies = await cookiesOf(tab);

  const start = new URL(target ?? (account ? tab.page.url() : "/"), url);
  const queue = [...fixedPaths(routes), start.pathname + start.search];
  const visits = new Map<string, Visit>();
  for (const path of queue) {
    const shape = shapeOf(path) + [...new URL(path, url).searchParams.keys()].sort();
    if (visits.has(shape) || mayAct(path) || visits.size === MOST_VISITS) continue;
    const { visit, set } = await read(tab, path, account > 0);
    visits.set(shape, visit);
    cookies.push(...set);
    const isChanged = (link: string) => Number(matchesAny(routes, link));
    queue.push(...visit.links.toSorted((a, b) => isChanged(b) - isChanged(a)));
  }
  return {
    isHttps: url.startsWith("https:"),
    accounts,
    account,
    visits: [...visits.values()],
    cookies: cookies.map(({ name, httpOnly, secure, sameSite }) => ({ name, httpOnly, secure, sameSite })),
    exposed,
  };
}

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

async function read(tab: Tab, path: string, signedIn: boolean): Promise<{ visit: Visit; set: Recon["cookies"] }> {
  const asked = { accept: "text/html,*/*", origin: FOREIGN_ORIGIN };
  let reply = await sendRequest(tab, { method: "GET", path, headers: asked });
  // An app may rightly turn a foreign origin away.
  if (reply.status >= 400) reply = await sendRequest(tab, { method: "GET", path, headers: { accept: asked.accept } });
  const { status, headers, body } = reply;
  const { document } = parseHTML(headers.get("content-type")?.includes("html") ? body : "");
  const within = (href: string | null) => {
    const url = href === null ? null : URL.parse(href, tab.origin + path);
    return url?.origin === tab.origin ? [url.pathname + url.search] : [];
  };

  const forms = [...document.querySelectorAll("form")].flatMap((form) => {
    const inputs = [...form.querySelectorAll("input[name], select[name], textarea[name]")];
    const fields = Object.fromEntries(inputs.map((it) => [it.getAttribute("name"), it.getAttribute("value") ?? ""]));
    const method = (form.getAttribute("method") ?? "GET").toUpperCase();
    return within(form.getAttribute("action") ?? "").map((action) => ({ method, action, fields }));
  });
  const hrefs = [...document.querySelectorAll("a[href]")].slice(0, MOST_LINKS).map((link) => link.getAttribute("href"));
  const location = headers.get("location");
  const asksForPassword = !signedIn && document.querySelector("input[type=password]") !== null;
  const sendsToSignIn = status === 401 || asksForPassword || isAboutSigningIn(location ?? "");
  const unwalled = wasServed("GET", status) ? "served" : "other";
  const access = sendsToSignIn && !isAboutSigningIn(path) ? "walled" : unwalled;

  const shown = Object.fromEntries([...headers].filter(([name]) => name !== "set-cookie"));
  const links = [location, ...hrefs].flatMap(within);
  return { visit: { path, status, access, headers: shown, body, forms, links }, set: getSetCookies(headers as never) };
}

export const pathsWith = ({ visits }: Recon, access: Visit["access"]): string[] =>
  visits.filter((visit) => visit.access === access).map(({ path }) => routePath(path));
