import { setTimeout as sleep } from "node:timers/promises";
import type { Locator } from "playwright-core";
import type { Tab } from "../../workspace/browser/browser.ts";
import { describeLoad, type LoadResult, runLoad } from "../../workspace/browser/load.ts";
import { measureOverflow, runAxe } from "../../workspace/browser/measure.ts";
import { whyWithheld } from "../../workspace/read-only.ts";
import { locate, pathOf, showsApp, timesIn } from "./actions.ts";
import { type AppResponse, NO_REPLY, type TesterSession } from "./session.ts";
import type { Expectation } from "./steps.ts";

type ExpectationOf<Name> = Extract<Expectation, { do: Name }>;

interface Observation {
  /** How the expectation was broken, in words that are the same each time. Absent when it was met. */
  symptom?: string;
  /** What may differ between two sightings, such as timings. */
  detail?: string;
}

const SLOWEST_P95_MS = 2000;
const PATIENCE_MS = 1000;
const MOST_TAB_STOPS = 150;

/** Measures the app against one expectation. Throws when it cannot be measured. */
export async function observe(session: TesterSession, written: Expectation): Promise<Observation> {
  const expectation = withWholeCount(written, session.kept);
  if (expectation.do === "expect_reply") return { symptom: replySymptom(session.lastResponse, expectation) };
  const tab = await session.timing.busy(() => session.tab());
  if (expectation.do === "expect_load") {
    const result = await session.timing.alone(() => runLoad(tab, expectation.path));
    const { status } = result.alone;
    if (status >= 300 && status < 500) {
      throw new Error(`${expectation.path} answered ${status}, so no load reached it.`);
    }
    tab.traffic.served.add(new URL(expectation.path, tab.origin).pathname);
    return { symptom: loadSymptom(result), detail: describeLoad(result) };
  }
  // A blank page or a browser's error page lacks every text and breaks no rule.
  if (!showsApp(tab) || tab.traffic.showsRefusal) throw new Error("No page of the app is open.");
  const symptom = await (expectation.do === "expect_clean"
    ? uncleanSymptom(tab, expectation)
    : patiently(() =>
        expectation.do === "expect_page" ? pageSymptom(tab, expectation) : elementSymptom(tab, expectation),
      ));
  const { status, withheld } = tab.traffic;
  const needsReplies = expectation.do !== "expect_clean" || expectation.of === "console";
  if (symptom && needsReplies && withheld[0]) {
    throw new Error(`${whyWithheld(withheld[0])} That may be the cause of this: ${symptom}`);
  }
  if (symptom) return { symptom: `${symptom} (page status ${status})` };
  return { detail: status >= 400 ? `This is an error page, with status ${status}.` : "" };
}

function withWholeCount(expectation: Expectation, kept: Map<string, string>): Expectation {
  if (!("since" in expectation) || !expectation.since) return expectation;
  const before = Number(kept.get(expectation.since));
  if (!Number.isInteger(before)) throw new Error(`No count step is named ${expectation.since}.`);
  return { ...expectation, count: before + (expectation.count ?? 0) };
}

export function loadSymptom({ failures, p95Ms }: LoadResult): string | undefined {
  if (failures > 0) return "Requests fail under load";
  return p95Ms > SLOWEST_P95_MS ? "Replies are slow under load" : undefined;
}

/** Scripts may still be drawing, so a symptom counts only if it lasts. */
async function patiently(look: () => Promise<string | undefined>): Promise<string | undefined> {
  const deadline = Date.now() + PATIENCE_MS;
  let symptom = await look();
  while (symptom && Date.now() < deadline) {
    await sleep(150);
    symptom = await look();
  }
  return symptom;
}

function textSymptom(what: string, text: string, { has, lacks }: { has?: string; lacks?: string }) {
  if (has && !text.includes(has)) return `${what} does not contain ${JSON.stringify(has)}`;
  return lacks && text.includes(lacks) ? `${what} contains ${JSON.stringify(lacks)}` : undefined;
}

function replySymptom(reply: AppResponse | undefined, expected: ExpectationOf<"expect_reply">): string | undefined {
  if (!reply) throw new Error("No request or command came before this expectation.");
  if (reply.status === NO_REPLY) return "There was no reply";
  const what = `The reply (status ${reply.status})`;
  if (expected.status && !expected.status.includes(reply.status)) return `The status is ${reply.status}`;
  if (!expected.header) {
    const { has, lacks, count } = expected;
    if (!has || count === undefined) return textSymptom(what, reply.body, expected);
    const found = timesIn(reply.body, has);
    if (found === count) return textSymptom(what, reply.body, { lacks });
    return `${what} contains ${JSON.stringify(has)} ${found} times, not ${count}`;
  }
  const value = reply.headers?.get(expected.header) ?? undefined;
  if (value === undefined) {
    return expected.lacks && !expected.has ? undefined : `${what} has no ${expected.header} header`;
  }
  const [has, lacks] = [expected.has?.toLowerCase(), expected.lacks?.toLowerCase()];
  return textSymptom(`Its ${expected.header} header`, value.toLowerCase(), { has, lacks });
}

async function pageSymptom(tab: Tab, { path, has, lacks }: ExpectationOf<"expect_page">) {
  const at = pathOf(tab);
  if (path && path !== at && path !== new URL(tab.page.url()).pathname) return `The browser is at ${at}`;
  const squeeze = (text?: string) => text?.replace(/\s+/g, " ");
  const text = squeeze(await tab.page.locator("body").innerText()) ?? "";
  return textSymptom("The page", text, { has: squeeze(has), lacks: squeeze(lacks) });
}

async function elementSymptom({ page }: Tab, { target, is, count, value, style }: ExpectationOf<"expect_element">) {
  const matches = locate(page, target).filter({ visible: true });
  const found = await matches.count();
  const wanted = is === "absent" ? 0 : count;
  if (wanted !== undefined && found !== wanted) return `The page shows ${found} of them`;
  if (wanted === 0) return undefined;
  if (found === 0) return "The page does not show it";

  const element = matches.first();
  if (is && !(await isInState(element, is))) return `It is not ${is.replaceAll("_", " ")}`;
  const held = value === undefined ? undefined : await element.inputValue();
  if (held !== value) return `It holds ${JSON.stringify(held)}`;
  return style ? styleSymptom(element, style) : undefined;
}

async function isInState(element: Locator, state: NonNullable<ExpectationOf<"expect_element">["is"]>) {
  const hasFocus = () => element.evaluate((node) => node.contains(document.activeElement) || !!node.closest(":focus"));
  if (state === "enabled") return element.isEnabled();
  if (state === "disabled") return element.isDisabled();
  if (state === "checked") return element.isChecked();
  if (state === "focused") return hasFocus();
  if (state !== "reached_by_tab") return true;
  const stops = await element.page().locator("a, button, input, select, textarea, summary, [tabindex]").count();
  // Twice round, since the focus may start anywhere and some controls have several stops.
  for (let presses = 0; presses < Math.min(2 * stops + 2, MOST_TAB_STOPS); presses++) {
    await element.page().keyboard.press("Tab");
    if (await hasFocus()) return true;
  }
  return false;
}

async function styleSymptom(element: Locator, declaration: string): Promise<string | undefined> {
  const [property = "", wanted = ""] = declaration.split(/:(.*)/s).map((part) => part.replace(/;$/, "").trim());
  const { actual, expected } = await element.evaluate(
    (node, [name = "", value = ""]) => {
      if (!CSS.supports(name, value)) throw new Error(`${name}: ${value} is not a CSS declaration.`);
      // The browser spells the wanted value, so that #fff equals rgb(255, 255, 255).
      const probe = document.createElement("div");
      probe.style.setProperty(name, value);
      return { actual: getComputedStyle(node).getPropertyValue(name), expected: probe.style.getPropertyValue(name) };
    },
    [property, wanted],
  );
  return actual === expected ? undefined : `It has ${property}: ${actual}`;
}

async function uncleanSymptom(tab: Tab, { of, matching = "" }: ExpectationOf<"expect_clean">) {
  const problems = (await listProblems(tab, of)).filter((problem) => problem.includes(matching));
  return [...new Set(problems)].join("\n") || undefined;
}

/** What code measures on a page, a line for each problem. */
async function listProblems({ page, traffic }: Tab, of: ExpectationOf<"expect_clean">["of"]): Promise<string[]> {
  if (of === "axe") {
    return (await runAxe(page)).flatMap(({ rule, impact, elements }) =>
      elements.map(({ selector, problem }) => `${rule} (${impact}) at ${selector}: ${problem}`),
    );
  }
  if (of === "overflow") {
    const overflow = await measureOverflow(page);
    return overflow
      ? [`The page scrolls ${overflow.pixels} px sideways, because of ${overflow.elements.join(", ")}`]
      : [];
  }
  return { console: traffic.consoleErrors, requests: traffic.failedRequests, dialogs: traffic.dialogs }[of];
}
