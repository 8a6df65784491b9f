import { setTimeout as sleep } from "node:timers/promises";
import { paragraphs } from "../../text.ts";
import { openAssets, unnamed } from "../../workspace/browser/assets.ts";
import { type Browser, firstLine, openBrowser, type Tab } from "../../workspace/browser/browser.ts";
import { browserRefusal } from "../../workspace/browser/engines.ts";
import { readPage } from "../../workspace/browser/measure.ts";
import { signIn } from "../../workspace/browser/sign-in.ts";
import { settle } from "../../workspace/browser/traffic.ts";
import type { Recipe } from "../../workspace/recipe/schema.ts";
import { AppFailure, type RunningApp } from "../../workspace/types.ts";
import { endOf } from "../gates/objections.ts";
import type { TeamContext } from "../teams/types.ts";

/** A development server compiles each page when it is first asked for. */
const FIRST_LOAD_MS = 120_000;
const DATA_SECONDS = 20;

/** What code saw of a recipe's app. Plain JSON. */
export interface AppVisit {
  /** Why it did not start. */
  failure?: string;
  problems: string[];
  /** Styles and scripts on other sites that its pages ask for, and that the base commit does not name. */
  unnamedAssets: string[];
}

/** Starts the app. With `looks`, it also signs in as each account and looks for the sample, as QA will. */
export async function visitApp(
  { run, workspace, settings }: TeamContext,
  recipe: Recipe,
  looks: boolean,
): Promise<AppVisit> {
  const visit: AppVisit = { problems: [], unnamedAssets: [] };
  const copy = await workspace.fork(workspace.tree);
  let browser: Browser | undefined;
  try {
    // An address that an agent wrote is fetched only once the user has approved it.
    copy.useRecipe({ ...recipe, assets: [] });
    const app = await copy.startApp(workspace.tree);
    const refusal = looks && (await browserRefusal(settings));
    if (refusal) run.warn(`The app starts, but its pages and sign-in were not tried. ${refusal}`);
    if (!looks || refusal) return visit;

    browser = await openBrowser(settings);
    const assets = openAssets(app.addresses, settings);
    const accounts = app.signIn ? app.accounts.slice(0, 2) : [];
    for (const [index, account] of (accounts.length > 0 ? accounts : [undefined]).entries()) {
      const tab = await browser.newTab({ origin: app.url, assets });
      tab.page.setDefaultNavigationTimeout(FIRST_LOAD_MS);
      try {
        if (account && app.signIn) await signIn(tab, app.signIn, account);
        if (index === 0) await findSample(tab, recipe.sample ?? { path: "/", text: "" });
      } catch (error) {
        run.signal.throwIfAborted();
        visit.problems.push(await describeProblem(firstLine(error), tab, app));
        break;
      } finally {
        const foreign = [...tab.traffic.missing.keys()].filter((address) => !address.startsWith("/"));
        visit.unnamedAssets = [...new Set([...visit.unnamedAssets, ...unnamed(foreign, app.addresses)])];
        await tab.close();
      }
    }
    return visit;
  } catch (error) {
    if (error instanceof AppFailure) return { ...visit, failure: endOf(error.message) };
    throw error;
  } finally {
    await Promise.all([browser?.close(), copy.close()]);
  }
}

async function findSample(
  { page, traffic, origin }: Tab,
  { path, text }: { path: string; text: string },
): Promise<void> {
  await page.goto(origin + path);
  await settle(page, traffic);
  if (traffic.status >= 400) throw new Error(`${path} answered ${traffic.status}.`);
  const shows = async () => (await page.locator("body").innerText()).toLowerCase().includes(text.toLowerCase());
  for (let waited = 0; !(await shows()); waited++) {
    if (waited === DATA_SECONDS) throw new Error(`${path} does not show "${text}".`);
    await sleep(1000);
  }
  const own = [...traffic.missing].find(([address, kind]) => kind === "stylesheet" && address.startsWith("/"));
  if (own) throw new Error(`${path} lacks its stylesheet ${own[0]}. Build or serve the app's static files.`);
}

async function describeProblem(problem: string, { page, traffic }: Tab, app: RunningApp): Promise<string> {
  const shown = await readPage(page).catch(() => "");
  const trouble = [
    ...traffic.failedRequests,
    ...traffic.consoleErrors,
    ...traffic.blocked.map((url) => `Not fetched: ${url}`),
  ];
  return paragraphs(
    problem,
    `The browser shows ${page.url().replace(app.url, "")}:\n${shown.slice(0, 1500)}`,
    [...new Set(trouble)].slice(0, 10).join("\n"),
    `The app printed:\n${endOf(app.logs()).slice(-2500)}`,
  );
}
