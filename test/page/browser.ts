import { join } from "node:path";
import { chromium } from "playwright-core";
import { afterAll, expect, onTestFinished } from "vitest";
import { CHROMIUM_ARGUMENTS } from "../../src/workspace/browser/browser.ts";
import { axeScript } from "../../src/workspace/browser/measure.ts";
import { findProgram } from "../support/programs.ts";

const DESKTOP = { width: 1280, height: 860 };
const PHONE = { width: 375, height: 760 };

let launched;
afterAll(async () => (await launched)?.close());

/** A tab at `url`. The test fails if the page throws, breaks its own policy or asks another origin for anything. */
export async function openPage(url) {
  launched ??= chromium.launch({ executablePath: findProgram("chromium"), args: CHROMIUM_ARGUMENTS });
  const context = await (await launched).newContext({ viewport: DESKTOP, reducedMotion: "reduce" });
  context.setDefaultTimeout(60_000);
  const page = await context.newPage();
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("console", (message) => {
    // A mockup that is stopped from loading something is the policy at work.
    const fromPage =
      message.location().url.startsWith(new URL("/assets/", url).href) || message.location().url === page.url();
    if (fromPage && /Content Security Policy|Trusted/.test(message.text())) faults.push(message.text());
  });
  page.on("response", (response) => {
    if (new URL(response.url()).origin !== new URL(url).origin) faults.push(`Fetched ${response.url()}`);
  });
  onTestFinished(async () => {
    await context.close();
    expect(faults).toEqual([]);
  });
  await page.goto(url);
  return page;
}

export const click = (page, name, role = "button") => page.getByRole(role, { name, exact: true }).click();
export const heading = (page, name) => page.getByRole("heading", { name }).first().waitFor();
export const see = (page, text) => page.getByText(text).filter({ visible: true }).first().waitFor();

/**
 * Runs axe on the view in light at desktop size and in dark at phone size, where it must not scroll sideways.
 * With PAGE_SCREENSHOTS set to a folder, it saves a picture of each.
 */
export async function audit(page, name) {
  await expect.poll(() => page.getByText("Loading…").count()).toBe(0);
  if (!(await page.evaluate("'axe' in window"))) await page.evaluate(await axeScript());
  for (const [colorScheme, size] of [
    ["dark", PHONE],
    ["light", DESKTOP],
  ]) {
    await page.setViewportSize(size);
    await page.emulateMedia({ colorScheme });
    // What is inside a frame is a model's mockup, which Design checks.
    const { violations } = await page.evaluate("axe.run({ iframes: false, resultTypes: ['violations'] })");
    const found = violations.map(({ id, nodes }) => `${id}: ${nodes.map((node) => node.html).join(" ")}`);
    expect.soft(found, `${name}, ${colorScheme}`).toEqual([]);
    expect.soft(await page.evaluate("document.documentElement.scrollWidth"), name).toBeLessThanOrEqual(size.width);
    const folder = process.env.PAGE_SCREENSHOTS;
    if (folder) await page.screenshot({ path: join(folder, `${name}-${colorScheme}.png`), fullPage: true });
  }
}

/** Presses Tab until the control has the focus, which fails if a keyboard cannot reach it. */
export async function tabTo(page, control) {
  await control.waitFor();
  for (let presses = 0; presses < 60; presses++) {
    if (await control.evaluate((element) => element === document.activeElement)) return;
    await page.keyboard.press("Tab");
  }
  throw new Error(`Tab never reached ${control}`);
}
