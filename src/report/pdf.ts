import type { Settings } from "../settings.ts";
import { openBrowser } from "../workspace/browser/browser.ts";
import { renderHtml } from "./html.ts";
import type { Report } from "./types.ts";

/** Chromium sets the type, so every script that the system has a font for comes out right. It has no network. */
export async function renderPdf(report: Report, settings: Settings): Promise<Uint8Array> {
  const browser = await openBrowser(settings);
  try {
    const { page } = await browser.newTab();
    await page.setContent(renderHtml(report, { forPrint: true }));
    return await page.pdf({ preferCSSPageSize: true, tagged: true, outline: true });
  } finally {
    await browser.close();
  }
}
