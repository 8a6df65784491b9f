import { type Browser, VIEWPORTS, type Viewport } from "./browser.ts";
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
