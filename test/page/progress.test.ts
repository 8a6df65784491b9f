import { expect, it, onTestFinished } from "vitest";
import { resumeRun } from "../../src/engine/lifecycle.ts";
import { changeRun } from "../../src/engine/store/changes.ts";
import { findRun } from "../../src/engine/store/queries.ts";
import { openStore } from "../../src/engine/store/store.ts";
import { loadSettings } from "../../src/settings.ts";
import { describeWith } from "../support/programs.ts";
import { audit, click, openPage, see } from "./browser.ts";
import { serve, TOPIC } from "./tides.ts";

const QUESTION = "What does it cost?";
const SOURCE = { id: "s", url: "https://harbour.test/tender.pdf", title: "Tender", reason: "" };
const PASSAGE = { id: "p", sourceId: "s", text: "Four turbines cost 8 million.", page: 57, location: "p. 57" };

const toolEvent = (tool, subject) => ({
  type: "agent.tool",
  message: "",
  data: { agent: "research/researcher", tool, subject, question: QUESTION },
});

function sectionEvent(position, heading, ...statements) {
  const checked = { passageIds: ["p"], verdict: "supported", evidence: [{ passageId: "p", quote: "8 million" }] };
  const blocks = [{ type: "paragraph", sentences: statements.map((statement) => ({ ...checked, ...statement })) }];
  const data = { position, section: { heading, blocks }, passages: [PASSAGE], sources: [SOURCE] };
  return { type: "section", message: "", data };
}

/** A real server whose runs stay queued, and a way to change one as its worker would. */
async function serveWithoutWorker() {
  const { server, env } = await serve(undefined, undefined, ["--no-worker"]);
  const store = await openStore(loadSettings(env));
  onTestFinished(() => store.close());
  const { run_id: id } = (await server.call("POST", "/runs", { topic: TOPIC })).body;
  return { server, id, change: (change) => changeRun(store, id, { when: (runs) => runs.lit(true), ...change }) };
}

describeWith(["chromium"], "a run at work", () => {
  it("shows what is searched and opened, and the checked sections in the report's order", async () => {
    const { server, id, change } = await serveWithoutWorker();
    const page = await openPage(`${server.url}/runs/${id}`);
    await change({
      set: { status: "running", fields: JSON.stringify({ research_plan: [QUESTION] }) },
      events: [toolEvent("search", "price of <b>turbines</b>"), toolEvent("open", "tender.pdf, p. 57")],
    });
    await see(page, "Open tender.pdf, p. 57");
    expect(await page.locator(".activity").innerText()).toContain("Search price of <b>turbines</b>");

    const events = [
      sectionEvent(1, "Price", { text: "An early draft." }),
      sectionEvent(0, undefined, { text: "**Buy** them.", basis: "reasoned" }),
      sectionEvent(
        1,
        "Price",
        { text: "Each costs 2 million:", basis: "computed", formula: "8 / 4" },
        { text: "order <count>", code: {} },
      ),
    ];
    await change({ events });
    await see(page, "Each costs");
    expect(await page.locator(".report").innerText()).toMatch(
      /Buy them\.\s*1 · p\. 57\s*‡.*Reasoning.*Price\s+Each costs 2 million \(= 8 \/ 4\).*order <count>/s,
    );
    expect(await page.getByText("An early draft").count()).toBe(0);
    await page.locator('[data-claim="2"]').click();
    expect(await page.getByRole("link", { name: "p. 57" }).getAttribute("href")).toBe(`${SOURCE.url}#page=57`);
    await audit(page, "writing");

    await server.call("POST", `/runs/${id}/cancel`);
    const stream = (await server.call("GET", `/runs/${id}/events`)).body;
    const sent = stream.match(/(?<=^data: ).*/gm).map((line) => JSON.parse(line));
    const dataOf = (wanted) => sent.filter(({ type }) => type === wanted).map(({ data }) => data);
    expect(dataOf("section")).toEqual(events.map(({ data }) => data));
    expect(dataOf("agent.tool")[1]).toEqual(toolEvent("open", "tender.pdf, p. 57").data);
  });

  it("keeps its report when a resume for more is cancelled, and can still be followed up", async () => {
    const { server, env } = await serve(undefined);
    const { run_id: id } = (await server.call("POST", "/runs", { topic: "Seals near a turbine", depth: "quick" })).body;
    await server.until(id, "complete");
    const store = await openStore(loadSettings(env));
    onTestFinished(() => store.close());
    const run = await findRun(store, id);
    // `here` holds the run for a caller who never comes, so the cancel cannot lose a race with the worker.
    await resumeRun(store, run, { caps: { ...run.caps, cost_usd: 9 }, here: true });
    await server.call("POST", `/runs/${id}/cancel`);

    const page = await openPage(`${server.url}/runs/${id}`);
    await see(page, "It stays until a new one is ready");
    await see(page, "Seals kept at least 30 metres");
    expect((await server.call("GET", `/runs/${id}/report?format=html`)).body).toContain("Seals kept");

    await page.getByLabel("Ask a follow-up").fill("And the current?");
    await page.getByText("Sources and budget").click();
    await page.getByLabel("Minutes").fill("3");
    await audit(page, "follow-up");
    await click(page, "Research it");
    await page.getByRole("heading", { level: 1, name: "And the current?" }).waitFor();
    expect((await server.call("GET", "/runs")).body[0]).toMatchObject({
      inputs: { depth: "quick" },
      budget: { cost_usd: 9, seconds: 180 },
    });
    await click(page, "Follows up an earlier report", "link");
    expect(page.url()).toContain(id);
  });
});
