import { expect, it, onTestFinished } from "vitest";
import { agentOf, finish } from "../support/agents.ts";
import { runCli } from "../support/cli.ts";
import { describeWith } from "../support/programs.ts";
import { BRANCH, buildScript, edit, IDEA, scriptedBuild, writeTest } from "../support/scripted-build.ts";
import { startServe } from "../support/serve.ts";
import { startWebServer } from "../support/web-server.ts";
import { audit, click, openPage, see } from "./browser.ts";

const usual = buildScript({ web: true });

const finding = {
  title: "The count has no full stop",
  severity: "high",
  detail: "Every other line of the page ends with one.",
  steps: [
    { do: "open", path: "/" },
    { do: "expect_page", has: "2 notes." },
  ],
};
const inRework = (agent, reply) => (request) =>
  request.prompt.includes(finding.title) ? reply(request) : usual[agent];

/** QA finds one fault, and Engineering mends it. Only one specialist opens a tab, which keeps the test short. */
const REWORK = {
  "qa/functional": usual["qa/*"],
  "qa/copy": ({ prompt }) => finish({ summary: "Read it.", findings: prompt.includes("is fixed") ? [] : [finding] }),
  "qa/*": finish({ summary: "Looked at it.", findings: [] }),
  "engineering/test-author": inRework("engineering/test-author", ({ prompt }) =>
    finish(
      { report: "Done.", regressions: [{ finding: /\b[0-9a-f]{8,}\b/.exec(prompt)?.[0], test: "sentence" }] },
      writeTest("sentence", 'assert.equal(notes.sentence([1, 2]), "2 notes.")'),
    ),
  ),
  "engineering/engineer": inRework("engineering/engineer", () =>
    finish(
      { report: "Done." },
      edit(
        "notes.js",
        "export const count",
        'export const sentence = (notes) => count(notes) + ".";\nexport const count',
      ),
      edit("server.js", "notes.count(all)", "notes.sentence(all)"),
    ),
  ),
};

const hostileMockup = (elsewhere) => `<html lang="en"><title>Notes</title>
  <style>h1 { color: rgb(1, 2, 3) }</style><h1>Styled</h1><a href="${elsewhere}/followed">Leave</a>
  <img alt="" src="${elsewhere}/image"><script>document.querySelector("h1").textContent = "Hacked"</script>`;

describeWith(["chromium", "bwrap"], "a build in the page", () => {
  it("is started, steered through each question and a round of rework, and judged, on a server with keys", async () => {
    const elsewhere = await startWebServer();
    let release;
    const held = new Promise((resolve) => {
      release = resolve;
    });
    onTestFinished(release);
    const { repo, settings, asked } = await scriptedBuild({
      web: true,
      agents: {
        ...REWORK,
        "design/designer-two": finish({ html: hostileMockup(elsewhere.url) }),
        "conductor/listener": { json: { changesRequest: false, reply: "It is going well." } },
      },
      intercept: (request) => (agentOf(request) === "engineering/engineer" ? held : undefined),
    });
    const { key } = (await runCli(["keys", "create", "builder", "--build", "--json"], settings)).json();
    const server = await startServe(["--repo", repo.dir, "--docs", repo.dir], settings);
    const page = await openPage(`${server.url}/?job=build`);
    await page.getByLabel("API key").fill(key);
    await click(page, "Sign in");
    await page.getByLabel("Idea").fill(IDEA);
    await click(page, "Start the build");

    await page.getByRole("heading", { name: "Approve the commands" }).waitFor();
    await page.locator(".question .primary").click();
    await click(page, "Accept the recommendations");
    await page.getByRole("heading", { name: "Review the brief" }).waitFor();
    await audit(page, "brief");
    await click(page, "Edit it");
    await page.getByLabel("Left out").fill("Counting words\nCounting pictures");
    await audit(page, "brief-editor");
    await click(page, "Approve with my edits");

    await click(page, "Use this recipe");

    await page.getByRole("heading", { name: "Pick a direction" }).waitFor();
    await audit(page, "directions");
    await click(page, "Full size: Footer");
    const mockup = page.getByRole("dialog").frameLocator("iframe").frameLocator("iframe");
    const heading = mockup.getByRole("heading");
    expect(await heading.evaluate((it) => [it.textContent, getComputedStyle(it).color, origin])).toEqual([
      "Styled",
      "rgb(1, 2, 3)",
      "null",
    ]);
    await mockup.getByRole("link").click();
    await click(page, "Close");
    await page.getByLabel("Changes to the one you pick").fill("but in bold");
    await click(page, "Pick this: Heading");

    await page.getByRole("img", { name: /Engineering: engineer/ }).waitFor();
    await page.getByLabel("Tell the conductor").fill("How is it going?");
    await click(page, "Send");
    await page.locator(".story").getByText("How is it going?").waitFor();
    await audit(page, "working");
    release();

    await page.getByRole("heading", { name: "Merge it" }).waitFor({ timeout: 240_000 });
    await audit(page, "summary");
    await click(page, "Conversation", "link");
    await see(page, "It is going well.");
    await see(page, "rework, round 1");
    await page.getByRole("img", { name: /Engineering: reworked, round 1.*QA: passed/ }).waitFor();
    await audit(page, "built");
    expect(asked("design/builder")[0].prompt).toMatch(/Counting pictures.*but in bold/s);
    expect(elsewhere.fetched).toEqual([]);

    await page.getByRole("link", { name: /^Design v1/ }).click();
    await see(page, "The count is under the heading.");
    await audit(page, "documents");

    await click(page, "Changes", "link");
    await see(page, "+export const sentence");
    expect(await page.locator(".changes .side").innerText()).toMatch(new RegExp(`${BRANCH}.*3 tests passed`, "s"));
    await audit(page, "changes");

    await click(page, "Checks", "link");
    await page.getByRole("radio", { name: "Commit 1: failed" }).check();
    const screenshot = page.getByAltText(`Screenshot: ${finding.title}`).first();
    await expect.poll(() => screenshot.evaluate((image) => image.naturalWidth)).toBeGreaterThan(0);
    await see(page, "Nothing was exploitable.");
    await audit(page, "checks");

    await click(page, "Summary", "link");
    await page.getByLabel("Build on this").fill("Count the words too");
    await click(page, "Start the build");
    await page.getByRole("heading", { level: 1, name: "Count the words too" }).waitFor();
    await click(page, "Cancel");
    await see(page, "This run was cancelled");
  }, 300_000);
});
