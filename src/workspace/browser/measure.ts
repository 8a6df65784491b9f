import { readFile } from "node:fs/promises";
import { createRequire } from "node:module";
import type axe from "axe-core";
import type { Frame, Locator, Page } from "playwright-core";
import { findCredentials } from "../../credentials/find.ts";
import { secretsOf } from "../../credentials/mask.ts";
import { uniqueBy } from "../../lists.ts";

export interface AxeViolation {
  /** The axe rule, such as `color-contrast`. */
  rule: string;
  impact: "minor" | "moderate" | "serious" | "critical";
  help: string;
  /** The first few offenders. */
  elements: { selector: string; html: string; problem: string }[];
}

export interface Overflow {
  /** How far the page scrolls sideways. */
  pixels: number;
  elements: string[];
}

const WCAG_AA = ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa"];
const SCRIPT_TIMEOUT_MS = 45_000;
/** Anthropic refuses a larger side once a conversation holds more than 20 images. */
const TALLEST_SCREENSHOT = 2000;
const LONGEST_SNAPSHOT = 12_000;
const MOST_FORMS = 12;

/** Playwright sets no limit on a script, and a page that spins would hold it for ever. */
function inTime<T>(script: Promise<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => reject(new Error("The page stopped responding.")), SCRIPT_TIMEOUT_MS);
    script.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}

/** Every page gets its own copy, and the minified one is under half the size. */
export function axeScript(): Promise<string> {
  return readFile(createRequire(import.meta.url).resolve("axe-core/axe.min.js"), "utf8");
}

/** Violations of WCAG 2.2 A and AA, as axe finds them. */
export async function runAxe(page: Page): Promise<AxeViolation[]> {
  await inTime(page.evaluate(`${await axeScript()};undefined`));
  const violations = await inTime(
    page.evaluate(async (tags) => {
      const inPage = (window as unknown as { axe: typeof axe }).axe;
      const options = { runOnly: tags, resultTypes: ["violations" as const], iframes: false, preload: false };
      return (await inPage.run(document, options)).violations;
    }, WCAG_AA),
  );
  return violations.map(({ id, impact, help, nodes }) => ({
    rule: id,
    impact: impact ?? "moderate",
    help,
    elements: nodes.slice(0, 10).map((node) => ({
      selector: node.target.join(" "),
      html: node.html.slice(0, 200),
      problem: (node.any[0] ?? node.all[0] ?? node.none[0])?.message ?? help,
    })),
  }));
}

/** Sideways scrolling of the whole page. A table that scrolls inside its own box is fine. */
export function measureOverflow(page: Page): Promise<Overflow | undefined> {
  return inTime(
    page.evaluate(() => {
      const { scrollWidth, clientWidth } = document.documentElement;
      if (scrollWidth <= clientWidth + 1) return undefined;
      const wide = new Set(
        [...document.querySelectorAll("body *")].filter((each) => each.getBoundingClientRect().right > clientWidth + 1),
      );
      const outermost = [...wide].filter((each) => !each.parentElement || !wide.has(each.parentElement));
      const elements = outermost
        .slice(0, 5)
        .map((each) => [each.localName + (each.id ? `#${each.id}` : ""), ...each.classList].join("."));
      return { pixels: scrollWidth - clientWidth, elements };
    }),
  );
}

/** A PNG of the page from its top. It goes to models and pull requests, so a credential in its text is painted over. */
export async function screenshot(page: Page): Promise<Uint8Array> {
  const { width } = page.viewportSize() ?? { width: 1280 };
  const clip = { x: 0, y: 0, width, height: TALLEST_SCREENSHOT };
  // A frame with no address has not loaded, and asking it would wait until it does.
  const frames = page.frames().filter((frame) => frame.url());
  const mask = (await Promise.all(frames.map((frame) => credentialsIn(frame).catch(() => [])))).flat();
  return page.screenshot({ fullPage: true, clip, animations: "disabled", mask, maskColor: "black" });
}

async function credentialsIn(frame: Frame): Promise<Locator[]> {
  const fields = frame.locator("input, textarea");
  const [text, values] = await Promise.all([
    frame.locator(":root").innerText({ timeout: 5_000 }),
    fields.evaluateAll((all) => all.map((field) => (field as HTMLInputElement).value)),
  ]);
  return [
    ...secretsOf(findCredentials(text)).map((secret) => frame.getByText(secret)),
    ...values.flatMap((value, index) => (findCredentials(value).length > 0 ? fields.nth(index) : [])),
  ];
}

/** The page as a screen reader meets it: roles, names and text. */
export async function readPage(page: Page): Promise<string> {
  const snapshot = await page.locator(":root").ariaSnapshot();
  if (snapshot.length <= LONGEST_SNAPSHOT) return snapshot;
  return `${snapshot.slice(0, LONGEST_SNAPSHOT)}\n[${snapshot.length - LONGEST_SNAPSHOT} more characters]`;
}

/** The element that has the keyboard's focus, and whether anything marks it. */
export function describeFocus(page: Page): Promise<string> {
  return inTime(
    page.evaluate(() => {
      const focused = document.activeElement;
      if (!(focused instanceof HTMLElement) || focused === document.body) return "nothing";
      const label = (focused as HTMLInputElement).labels?.[0]?.textContent;
      const name = focused.getAttribute("aria-label") ?? label ?? focused.textContent;
      const { outlineStyle, boxShadow } = getComputedStyle(focused);
      const ring = outlineStyle === "none" && boxShadow === "none" ? " (no outline or shadow)" : "";
      return `${focused.localName} "${name.trim().slice(0, 60)}"${ring}`;
    }),
  );
}

export interface PageForm {
  method: string;
  /** As the page writes it, or the page's own path. */
  action: string;
  /** Each field's name, and the value that the markup gives it. */
  fields: Record<string, string>;
}

/** The page's forms, since a snapshot names neither where they go nor what their fields are called. */
export async function readForms(page: Page): Promise<PageForm[]> {
  const forms = await inTime(
    page.evaluate(() =>
      [...document.querySelectorAll("form")].map((form) => {
        const fields = [...form.querySelectorAll("[name]")];
        return {
          method: (form.getAttribute("method") ?? "GET").toUpperCase(),
          action: form.getAttribute("action") || location.pathname,
          fields: Object.fromEntries(fields.map((it) => [it.getAttribute("name"), it.getAttribute("value") ?? ""])),
        };
      }),
    ),
  );
  return uniqueBy(forms, ({ method, action, fields }) => `${method} ${action} ${Object.keys(fields)}`).slice(
    0,
    MOST_FORMS,
  );
}

/** Lets the page's forms send what the browser would refuse, so that the server's own answer can be seen. */
export function skipValidation(page: Page): Promise<void> {
  return inTime(
    page.evaluate(() => {
      for (const form of document.querySelectorAll("form")) form.setAttribute("novalidate", "");
      for (const field of document.querySelectorAll("[maxlength]")) field.removeAttribute("maxlength");
    }),
  );
}
