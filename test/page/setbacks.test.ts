import { readFileSync } from "node:fs";
import { expect, it } from "vitest";
import { readDocument, textOf } from "../../src/sources/read/document.ts";
import { finish } from "../support/agents.ts";
import { describeWith } from "../support/programs.ts";
import { agentOf } from "../support/research-model.ts";
import { approvedBuild, IDEA } from "../support/scripted-build.ts";
import { startServe } from "../support/serve.ts";
import { audit, click, openPage, see } from "./browser.ts";
import { serve, TOPIC, tidesScript } from "./tides.ts";

async function download(page, format) {
  const saved = page.waitForEvent("download");
  await click(page, format);
  const file = await saved;
  return { name: file.suggestedFilename(), bytes: readFileSync(await file.path()) };
}

describeWith(["chromium"], "research that goes wrong in the page", () => {
  it("says why it failed, resumes, and downloads the report in every format", async () => {
    const script = tidesScript();
    const key = { refused: true };
    const { server } = await serve((request) =>
      key.refused && agentOf(request) === "synthesizer" ? { status: 401 } : script(request),
    );
    const { run_id: id } = (await server.call("POST", "/runs", { topic: TOPIC })).body;
    const page = await openPage(`${server.url}/runs/${id}`);
    await see(page, "Resume carries on from the last finished step");
    await page.getByRole("img", { name: /Synthesizer: stopped/ }).waitFor();
    await audit(page, "failed");
    await click(page, "Report", "link");
    await audit(page, "failed-report");

    key.refused = false;
    await click(page, "Resume");
    await click(page, "Carry on");
    await see(page, "The tide is strong enough");
    expect(await page.locator(".notice.bad").count()).toBe(0);

    const formats = { PDF: "pdf", Word: "docx", HTML: "html", Markdown: "md", JSON: "json" };
    for (const [format, ending] of Object.entries(formats)) {
      const { name, bytes } = await download(page, format);
      expect(name).toBe(`report-${id}.${ending}`);
      expect(textOf(await readDocument(bytes, { url: `upload:${name}` }))).toContain("diving birds");
    }
  });

  it("is cut short by a cap, and written in full once the cap is raised", async () => {
    const { server } = await serve(tidesScript());
    const { run_id: id } = (await server.call("POST", "/runs", { topic: TOPIC, budget: { tokens: 2000 } })).body;
    const page = await openPage(`${server.url}/runs/${id}`);
    await see(page, "The token cap cut this run short");
    await audit(page, "cut-short");
    await click(page, "Resume");
    const dialog = page.getByRole("dialog");
    await dialog.getByLabel("Dollars").fill("5");
    await click(page, "Carry on");
    await see(page, "Raise the token cap");
    await dialog.getByLabel("Tokens", { exact: true }).fill("200000");
    await click(page, "Carry on");
    await see(page, "The tide is strong enough");
  });
});

describeWith(["chromium", "bwrap"], "a build that needs decisions in the page", () => {
  it("asks for more budget, then for a waiver, and its summary can be downloaded", async () => {
    const blocked = finish({ summary: "", findings: [], blockedBy: "The program would not start." });
    const { repo, settings } = await approvedBuild({ agents: { "qa/copy": blocked } });
    const server = await startServe(["--repo", repo.dir], settings);
    const request = { idea: IDEA, yes: true, budget: { tokens: 12_000 } };
    const { run_id: id } = (await server.call("POST", "/runs", request)).body;
    const page = await openPage(`${server.url}/runs/${id}`);

    await page.getByRole("heading", { name: "Decide on the budget" }).waitFor();
    await audit(page, "budget");
    await click(page, "Double that cap and go on");
    await see(page, "of 24K");
    await page.getByRole("heading", { name: "Decide on the budget" }).waitFor();
    await click(page, "Resume");
    await page.getByLabel("Tokens", { exact: true }).fill("1000000");
    await click(page, "Carry on");

    await see(page, "qa/copy: The program would not start.");
    await audit(page, "waiver");
    await page.getByRole("button", { name: /^Go without .*copy/ }).click();
    await see(page, "waived by you");
    expect(String((await download(page, "Markdown")).bytes)).toContain("waived by you");
    await click(page, "Conversation", "link");
    await audit(page, "waived");
    await see(page, "Resumed with up to $10.00, 1M tokens");
    await page.getByRole("img", { name: /QA: waived by you/ }).waitFor();
    expect(await page.locator(".story .you p").allInnerTexts()).toEqual([
      IDEA,
      "Double that cap and go on",
      "Go without qa/copy",
    ]);
    expect(await page.getByRole("link", { name: /^Brief v1/ }).count()).toBe(1);
    await click(page, "Checks", "link");
    await see(page, "The program would not start.");
    expect(await page.locator(".verdicts .badge").allInnerTexts()).not.toContain("Inconclusive");
    await click(page, "Conversation", "link");
    await click(page, "Read the summary", "link");
    await see(page, "Merge it");
  }, 120_000);
});
