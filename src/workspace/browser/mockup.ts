import type { Settings } from "../../settings.ts";
import { type Browser, openBrowser, VIEWPORTS, type Viewport } from "./browser.ts";
import { type AxeViolation, measureOverflow, type Overflow, readPage, runAxe, screenshot } from "./measure.ts";

export interface RenderedMockup {
  screenshots: { viewport: Viewport; png: Uint8Array; overflow?: Overflow }[];
  axe: AxeViolation[];
  /** Roles, names and text. */
  snapshot: string;
  consoleErrors: string[];
  /** Addresses that the page asked for. It has no network, so none was fetched. */
  blocked: string[];
}

/** Renders a self-contained page with no network, at desktop and phone size. */
export async function renderMockup(html: string, settings: Settings): Promise<RenderedMockup> {
  const browser = await openBrowser(settings);
  return renderMockupIn(browser, html).finally(browser.close);
}

/** The same in a browser that is already open, which saves its start when there are several mockups. */
export async function renderMockupIn(browser: Browser, html: string): Promise<RenderedMockup> {
  const { page, traffic, close } = await browser.newTab();
  try {
    await page.setContent(html);
    const axe = await runAxe(page);
    const snapshot = await readPage(page);
    const screenshots: RenderedMockup["screenshots"] = [];
    for (const viewport of ["desktop", "phone"] as const) {
      await page.setViewportSize(VIEWPORTS[viewport]);
      screenshots.push({ viewport, png: await screenshot(page), overflow: await measureOverflow(page) });
    }
    return { screenshots, axe, snapshot, consoleErrors: traffic.consoleErrors, blocked: traffic.blocked };
  } finally {
    await close();
  }
}
