// The web page's first load, and how smooth it stays on a build with 5,000 events.
//   npm run build && npx tsx bench/page.ts
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { chromium, type Page } from "playwright-core";
import { listen } from "../src/api/server.ts";
import { BUILD_BUDGET } from "../src/build/input.ts";
import { readRoster } from "../src/build/teams/load.ts";
import type { Run, Workflow } from "../src/engine/types.ts";
import { openService } from "../src/service.ts";
import { loadSettings } from "../src/settings.ts";
import { findBrowser } from "../src/workspace/browser/engines.ts";

const TURNS = 25;
const STEPS_PER_TURN = 200;
const TEAMS = ["ideation", "design", "engineering", "qa", "security"];

const settings = loadSettings({ CONDUCTOR_HOME: mkdtempSync(join(tmpdir(), "conductor-bench-")) });

async function takeTurn(run: Run, team: string): Promise<void> {
  await run.step("turn", (step) => step.emit("turn", "", { team, reason: `It is time for ${team}.`, rework: false }));
  for (let call = 0; call < STEPS_PER_TURN; call++) {
    const act = (step: Run) => step.emit("agent.tool", `Read file-${call}.ts`, { agent: `${team}/orchestrator` });
    await Promise.all([run.step(`call-${call}`, act, { kind: "tool" }), sleep(2)]);
  }
}

/** Stands in for a build, with the same events and no model. */
const longBuild: Workflow = {
  kind: "build",
  version: 1,
  async run(run) {
    await run.step("start", () => ({ roster: readRoster(settings) }));
    for (let turn = 0; turn < TURNS; turn++) {
      const team = TEAMS[turn % TEAMS.length] ?? "";
      await run.step(`${team}-${turn}`, (step) => takeTurn(step, team), { kind: "node", label: team });
    }
  },
};

/** The gaps between animation frames while `action` runs. */
async function frames(page: Page, action: () => Promise<unknown>): Promise<string> {
  await page.evaluate(`window.gaps = []; window.last = performance.now();
    window.tick ??= (now) => { gaps.push(now - last); last = now; requestAnimationFrame(tick); };
    window.ticking ??= requestAnimationFrame(tick);`);
  await action();
  const gaps = (await page.evaluate<number[]>("gaps")).toSorted((a, b) => a - b);
  const at = (share: number) => gaps[Math.floor((gaps.length - 1) * share)]?.toFixed(0);
  return `${gaps.length} frames: median ${at(0.5)} ms, 99th percentile ${at(0.99)} ms, longest ${at(1)} ms`;
}

/** Opens an address with an empty cache. */
async function coldLoad(path: string, ready: string): Promise<Page> {
  const page = await browser.newPage();
  const began = performance.now();
  await page.goto(server.url + path);
  await page.locator(ready).waitFor();
  const elapsed = performance.now() - began;
  const bytes = await page.evaluate<number>(`document.fonts.ready.then(() => performance.getEntries()
    .filter(({ name }) => !name.includes("/api/")).reduce((sum, { transferSize = 0 }) => sum + transferSize, 0))`);
  console.log(`${path}: ${(bytes / 1000).toFixed(0)} KB of files, shown in ${elapsed.toFixed(0)} ms`);
  return page;
}

const service = await openService({ settings: () => settings, workflows: [longBuild] });
const server = await listen(service, { docs: [], repos: [], worker: false }, 0);
const browser = await chromium.launch({ executablePath: await findBrowser("chromium", settings) });
const { id } = await service.start({ kind: "build", title: "A long build", input: {}, caps: BUILD_BUDGET });
const lastTurn = `.story > .turn >> nth=${TURNS - 1}`;

await (await coldLoad("/", ".runs a")).close();
const live = await coldLoad(`/runs/${id}`, ".story");
console.log(
  "Following it live,",
  await frames(live, () => service.work(id).then(() => live.waitForSelector(lastTurn))),
);
await live.close();
console.log(`The run has ${await service.lastEvent(id)} events and ${(await service.steps(id)).length} steps.`);
await (await coldLoad(`/runs/${id}`, lastTurn)).close();

const timeline = await coldLoad(`/runs/${id}/timeline`, "button.step >> nth=0");
const scrollToEnd = `(async (rows) => {
  while (rows.scrollTop + rows.clientHeight < rows.scrollHeight - 1) {
    rows.scrollTop += 400;
    await new Promise(requestAnimationFrame);
  }
})(document.querySelector(".rows"))`;
console.log("Scrolling the timeline,", await frames(timeline, () => timeline.evaluate(scrollToEnd)));

await browser.close();
server.close();
await service.close();
rmSync(settings.CONDUCTOR_HOME, { recursive: true });
