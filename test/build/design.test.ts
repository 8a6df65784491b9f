import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";
import { expect, it, onTestFinished } from "vitest";
import { withoutNetwork } from "../../src/build/rendered-pages.ts";
import { finish } from "../support/agents.ts";
import { tempFolder } from "../support/folders.ts";
import { startServer } from "../support/http.ts";
import { describeWith, findProgram } from "../support/programs.ts";
import { approvedBuild, buildScript } from "../support/scripted-build.ts";

describeWith(["git", "bwrap", "chromium"], "the Design team", () => {
  it("redraws on request, applies changes to the pick, and mends what Chromium finds", async () => {
    const mended = buildScript()["design/builder"];
    const unlabelled = finish({
      html: '<html lang="en"><title>Notes</title><main><input></main></html>',
      summary: "A field.",
    });
    const { cli, asked } = await approvedBuild({
      web: true,
      agents: { "design/builder": ({ prompt }) => (prompt.includes("axe, label") ? mended : unlabelled) },
    });
    const { run: first } = await cli("team", "design", "Show a count of notes on the page");
    expect(first.question.attachments).toHaveLength(3);
    expect(asked("design/designer")[0].prompt).toContain("The images show the app as it runs today: /.");
    expect(first.question.data.directions[0].screenshots).toHaveLength(2);

    await cli("answer", first.id, "1. A dark one\n2. With photos");
    expect(asked("design/designer")).toHaveLength(6);
    const { run } = await cli("answer", first.id, "2, but make it bold");
    expect(asked("design/builder")).toHaveLength(2);
    expect(asked("design/builder")[0].prompt).toMatch(/make it bold.*designer-two/s);
    expect(run.final_report).toMatch(/^# Design: Footer/);
    expect(run.final_report).not.toContain("Open points");
  });

  it("keeps a saved mockup off the network in an ordinary browser", async () => {
    const hits = [];
    const { url } = await startServer((request, response) => response.end(String(hits.push(request.url))));
    const html = `<html><head><meta HTTP-EQUIV="refresh" content="0;url=${url}/refresh"><link rel="stylesheet" href="${url}/css">
      </head><body><h1>Notes</h1><img src="${url}/image"><script>location = "${url}/script"</script></body></html>`;
    const file = join(tempFolder(), "mockup.html");
    writeFileSync(file, withoutNetwork(html));

    const args = ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"];
    const browser = await chromium.launch({ executablePath: findProgram("chromium"), args });
    onTestFinished(() => browser.close());
    const page = await browser.newPage();
    await page.goto(pathToFileURL(file).href, { waitUntil: "networkidle" });
    expect([await page.textContent("h1"), hits]).toEqual(["Notes", []]);
  });
});
