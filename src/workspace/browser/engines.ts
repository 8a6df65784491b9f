import { existsSync } from "node:fs";
import { join } from "node:path";
import which from "which";
import type { Settings } from "../../settings.ts";

const ENGINES = ["chromium", "firefox", "webkit"] as const;
export type Engine = (typeof ENGINES)[number];

const CHROMIUM_PROGRAMS = [
  "chromium",
  "chromium-browser",
  "google-chrome",
  "google-chrome-stable",
  "microsoft-edge",
  "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
  "/Applications/Chromium.app/Contents/MacOS/Chromium",
  "/Applications/Microsoft Edge.app/Contents/MacOS/Microsoft Edge",
  join(process.env.PROGRAMFILES ?? "/", "Google/Chrome/Application/chrome.exe"),
  join(process.env["PROGRAMFILES(X86)"] ?? "/", "Microsoft/Edge/Application/msedge.exe"),
];

/** The program that runs an engine. Firefox and WebKit can be driven only in Playwright's own builds. */
export async function findBrowser(engine: Engine, settings: Settings): Promise<string | undefined> {
  if (engine === "chromium") {
    const chosen = settings.CONDUCTOR_BROWSER;
    for (const name of chosen ? [chosen] : CHROMIUM_PROGRAMS) {
      const program = which.sync(name, { nothrow: true });
      if (program) return program;
    }
    if (chosen) return undefined;
  }
  const downloaded = (await import("playwright-core"))[engine].executablePath();
  return existsSync(downloaded) ? downloaded : undefined;
}

export async function installedEngines(settings: Settings): Promise<Engine[]> {
  const programs = await Promise.all(ENGINES.map((engine) => findBrowser(engine, settings)));
  return ENGINES.filter((_, index) => programs[index]);
}

/** Why no browser can start, and how to get one. */
export async function browserRefusal(settings: Settings): Promise<string | undefined> {
  if (await findBrowser("chromium", settings)) return undefined;
  if (settings.CONDUCTOR_BROWSER) {
    return `CONDUCTOR_BROWSER names ${settings.CONDUCTOR_BROWSER}, which is not a program.`;
  }
  return "No Chromium was found. Install Chromium or Chrome (`sudo apt install chromium`, `brew install --cask google-chrome`), or set CONDUCTOR_BROWSER to its path.";
}
